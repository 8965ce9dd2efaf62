#include <cstddef>
#include <latch>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using SoftCacheTest = UnderStress;
using QuietSoftCacheTest = OnQuietHeap;

using ItemCache = SoftCache<int, Item>;
using Bytes = Array<char>;

constexpr std::size_t mib = 1 << 20;

void clear_soft_and_wait() {
  collect_clearing_soft();
  await_cleanup();
}

TEST_F(SoftCacheTest, IsAMapWhileThereIsMemory) {
  const Root cache = make<ItemCache>();
  EXPECT_FALSE(cache->remove(0));
  for (int key = 0; key < 40; ++key) EXPECT_FALSE(cache->put(key, item(key)));
  EXPECT_EQ(cache->put(1, item(100))->value, 1);
  EXPECT_EQ(cache->remove(2)->value, 2);
  collect();
  EXPECT_EQ(cache->get(1)->value, 100);
  EXPECT_FALSE(cache->get(2));
  EXPECT_EQ(cache->get(39)->value, 39);
  EXPECT_EQ(cache->size(), 39U);
  cache->clear();
  EXPECT_FALSE(cache->get(1));
  EXPECT_EQ(cache->size(), 0U);
}

TEST_F(SoftCacheTest, RejectsNulls) {
  const Root cache = make<SoftCache<Field<String>, Item>>();
  EXPECT_THROW(cache->put("key", nullptr), std::invalid_argument);
  EXPECT_THROW(cache->put(nullptr, item(1)), std::invalid_argument);
  EXPECT_EQ(cache->size(), 0U);
}

TEST_F(SoftCacheTest, FirstCreatedValueWins) {
  const Root cache = make<ItemCache>();
  EXPECT_FALSE(cache->get_or_create(1, [] { return nullptr; }));
  const auto lose_the_race = [&] {
    EXPECT_EQ(cache->get_or_create(1, [] { return item(10); })->value, 10);
    return item(11);
  };
  EXPECT_EQ(cache->get_or_create(1, lose_the_race)->value, 10);
  EXPECT_EQ(cache->get_or_create(1, []() -> Root<Item> { throw std::logic_error("a hit"); })->value, 10);
  EXPECT_EQ(cache->size(), 1U);
}

TEST_F(SoftCacheTest, DeadEntryLetsGoOfItsKeyWithNoCallFromTheUser) {
  const Root cache = make<SoftCache<Field<Counted>, Item>>();
  const Root in_use = item(1);
  cache->put(make<Counted>(), in_use);
  cache->put(make<Counted>(), item(2));
  EXPECT_EQ(alive_after(collect), 2);
  clear_soft_and_wait();
  EXPECT_EQ(alive_after(collect), 1);
  EXPECT_EQ(cache->size(), 1U);
}

TEST_F(SoftCacheTest, DroppedCacheDiesWithItsValues) {
  Root cache = make<SoftCache<int, Counted>>();
  cache->put(1, make<Counted>());
  const WeakRoot watch = cache;
  cache = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
  EXPECT_TRUE(watch.expired());
}

TEST_F(QuietSoftCacheTest, LateRemovalSparesTheNewEntryOfItsKey) {
  const Root cache = make<ItemCache>();
  const Root emptied = make<ItemCache>();
  for (const int key : {1, 2, 3}) cache->put(key, item(key));
  emptied->put(1, item(1));

  std::latch replaced(1);
  Cleaner::create(item(0), [&] { replaced.wait(); });
  collect();  // the cleanup thread now has this to do first
  collect_clearing_soft();
  EXPECT_FALSE(cache->get(1));
  EXPECT_FALSE(cache->put(1, item(10)));
  EXPECT_EQ(cache->get_or_create(2, [] { return item(20); })->value, 20);
  emptied->clear();
  replaced.count_down();
  await_cleanup();

  EXPECT_EQ(cache->size(), 2U);
  EXPECT_EQ(cache->get(1)->value, 10);
  EXPECT_EQ(cache->get(2)->value, 20);
  EXPECT_EQ(emptied->size(), 0U);
}

TEST(SmallHeapSoftCacheTest, GivesUpTheLeastRecentlyUsedFirstAndAllBeforeOutOfMemory) {
  Options options = Options::parse("-Xmx32m -XX:+VerifyHeap");
  options.soft_policy = soft_policy::only_under_pressure();
  const Heap heap(options);
  const Root cache = make<SoftCache<int, Bytes>>();
  for (int key = 0; key < 100; ++key) {
    cache->put(key, make_array<char>(mib));
    for (int read = key; read >= 0; --read) cache->get(read);
  }
  await_cleanup();
  EXPECT_TRUE(cache->get(0));
  EXPECT_LT(cache->size(), 32U);

  std::vector<Root<Bytes>> strong;
  EXPECT_THROW(while (true) strong.push_back(make_array<char>(mib)), OutOfMemory);
  await_cleanup();
  EXPECT_EQ(cache->size(), 0U);
}

// Clearing these values frees next to nothing: the room comes from the entries that then remove themselves.
TEST(SmallHeapSoftCacheTest, EntriesLargerThanTheirValuesNeverExhaustTheHeap) {
  const auto overfill = [](const auto& cache, const auto& key_of) {
    constexpr int count = 100'000;
    for (int number = 0; number < count; ++number) cache->put(key_of(number), item(number));
    EXPECT_EQ(cache->get(key_of(count - 1))->value, count - 1);
    EXPECT_LT(cache->size(), std::size_t{count});
  };
  const Heap heap(Options::parse("-Xmx4m"));
  overfill(make<ItemCache>(), [](int number) { return number; });
  overfill(make<SoftCache<std::string, Item>>(), long_text);
}

TEST(SmallHeapSoftCacheTest, ThreadsShareItWithTheCleanupThread) {
  const Heap heap(Options::parse("-Xmx16m -XX:+VerifyHeap -XX:SuspendSignal=0"));
  const Root cache = make<ItemCache>();
  std::vector<std::jthread> threads;
  for (const int stride : {1, 7, 13, 29}) {
    threads.emplace_back([&cache, stride] {
      for (int step = 0; step < 5000; ++step) {
        const int key = step * stride % 500;
        EXPECT_EQ(cache->get_or_create(key, [&] { return item(key); })->value, key);
        if (step % 7 == 0) cache->remove(key);
        if (step % 500 == 0) collect_clearing_soft();
      }
    });
  }
  {
    const BlockingScope blocking;
    threads.clear();
  }
  clear_soft_and_wait();
  EXPECT_EQ(cache->size(), 0U);
}

}  // namespace
}  // namespace tenure::container_tests
