#include <atomic>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using LruCacheTest = UnderStress;

using Cache = LruCache<int, Item>;
using Keys = std::vector<int>;
using Log = std::vector<std::string>;

// An entry's size is its value. Removals are logged, as "evicted KEY OLD" or "removed KEY OLD [NEW]".
struct Hooked final : Cache {
  using Cache::Cache;

  Size size_of(const int& /*key*/, const Root<Item>& value) const override {
    return item(value->value)->value;  // collects under stress
  }

  Root<Item> create(const int& key) override { return on_create ? on_create(key) : nullptr; }

  void entry_removed(bool evicted, const int& key, const Root<Item>& old_value,
                     const Root<Item>& new_value) override {
    log.push_back((evicted ? "evicted " : "removed ") + std::to_string(key) + " " +
                  std::to_string(old_value->value) +
                  (new_value ? " " + std::to_string(new_value->value) : ""));
    if (on_removed) on_removed(key);
  }

  std::function<Root<Item>(int)> on_create;
  std::function<void(int)> on_removed;
  Log log;
};

Keys keys_of(const Root<Cache>& cache) {
  Keys keys;
  for (const auto& entry : cache->snapshot()) keys.push_back(entry.first);
  return keys;
}

TEST_F(LruCacheTest, HoldsEntriesStronglyInOrderOfUse) {
  const Root cache = make<Cache>(3);
  for (const int key : {1, 2, 3}) cache->put(key, item(10 * key));
  collect_clearing_soft();
  EXPECT_EQ(cache->get(1)->value, 10);
  EXPECT_EQ(keys_of(cache), (Keys{2, 3, 1}));
  cache->put(4, item(40));
  EXPECT_EQ(keys_of(cache), (Keys{3, 1, 4}));
  EXPECT_FALSE(cache->get(2));
  EXPECT_EQ(cache->size(), 3);
  EXPECT_EQ(cache->counts(), (LruCounts{.hits = 1, .misses = 1, .puts = 4, .evictions = 1}));
}

TEST_F(LruCacheTest, RejectsNullsAndLimitsThatAreNotPositive) {
  EXPECT_THROW(make<Cache>(0), std::invalid_argument);
  const Root cache = make<LruCache<Field<Item>, Item>>(1);
  EXPECT_THROW(cache->resize(-1), std::invalid_argument);
  EXPECT_THROW(cache->put(item(1), nullptr), std::invalid_argument);
  EXPECT_THROW(cache->put(nullptr, item(1)), std::invalid_argument);
  EXPECT_THROW(cache->get(Root<Item>()), std::invalid_argument);
  EXPECT_THROW(cache->remove(nullptr), std::invalid_argument);
  EXPECT_EQ(cache->max_size(), 1);
  EXPECT_EQ(cache->counts(), LruCounts{});
}

TEST_F(LruCacheTest, NegativeSizeIsAnErrorThatChangesNothing) {
  const Root cache = make<Hooked>(10);
  cache->put(1, item(4));
  EXPECT_THROW(cache->put(1, item(-1)), std::logic_error);
  EXPECT_EQ(cache->get(1)->value, 4);
  EXPECT_EQ(cache->size(), 4);
}

TEST_F(LruCacheTest, SizeThatChangesWhileCachedIsAnError) {
  for (const int changed : {1, 3}) {
    const Root cache = make<Hooked>(10);
    cache->put(1, item(2));
    cache->get(1)->value = changed;
    EXPECT_THROW(cache->evict_all(), std::logic_error);
  }
}

TEST_F(LruCacheTest, MissCachesWhatCreateReturnsUnlessItIsNull) {
  const Root cache = make<Hooked>(5);
  cache->on_create = [](int key) { return key != 0 ? item(key) : nullptr; };
  EXPECT_FALSE(cache->get(0));
  EXPECT_EQ(cache->get(2)->value, 2);
  EXPECT_EQ(cache->get(4)->value, 4);
  EXPECT_EQ(keys_of(cache), Keys{4});
  EXPECT_EQ(cache->log, Log{"evicted 2 2"});
  EXPECT_EQ(cache->counts(), (LruCounts{.misses = 3, .creates = 2, .evictions = 1}));
}

TEST_F(LruCacheTest, ValuePutDuringCreateWins) {
  const Root cache = make<Hooked>(10);
  cache->on_create = [&](int key) {
    std::jthread([&] { cache->put(key, item(3)); }).join();
    return item(7);
  };
  EXPECT_EQ(cache->get(1)->value, 3);
  EXPECT_EQ(cache->log, Log{"removed 1 7 3"});
  EXPECT_EQ(cache->size(), 3);
  EXPECT_EQ(cache->counts(), (LruCounts{.misses = 1, .puts = 1, .creates = 1}));
}

TEST_F(LruCacheTest, PutAndRemoveReportAndReturnTheOldValue) {
  const Root cache = make<Hooked>(6);
  EXPECT_FALSE(cache->put(1, item(1)));
  cache->put(2, item(2));
  EXPECT_EQ(cache->put(1, item(5))->value, 1);
  EXPECT_EQ(cache->size(), 5);
  EXPECT_EQ(cache->remove(1)->value, 5);
  EXPECT_FALSE(cache->remove(1));
  EXPECT_EQ(cache->log, (Log{"removed 1 1 5", "evicted 2 2", "removed 1 5"}));
  EXPECT_EQ(cache->size(), 0);
}

TEST_F(LruCacheTest, OversizedEntryEvictsTheOthersAndThenItself) {
  const Root cache = make<Hooked>(5);
  for (const int key : {1, 2, 6}) cache->put(key, item(key));
  EXPECT_EQ(cache->log, (Log{"evicted 1 1", "evicted 2 2", "evicted 6 6"}));
  EXPECT_EQ(cache->counts().evictions, 3U);
}

TEST_F(LruCacheTest, OnlyResizeChangesTheLimitAndOnlyEvictAllTakesEmptyEntries) {
  const Root cache = make<Hooked>(10);
  for (const int key : {3, 2, 1, 0}) cache->put(key, item(key));
  cache->resize(3);
  EXPECT_EQ(keys_of(cache), (Keys{2, 1, 0}));
  cache->trim_to_size(0);
  EXPECT_EQ(keys_of(cache), Keys{0});
  EXPECT_EQ(cache->max_size(), 3);
  cache->evict_all();
  EXPECT_EQ(keys_of(cache), Keys{});
  EXPECT_EQ(cache->counts().evictions, 4U);
}

TEST_F(LruCacheTest, EntryRemovedMayUseTheCache) {
  const Root cache = make<Hooked>(1);
  cache->on_removed = [&](int key) {
    if (key < 3) cache->put(key + 1, item(1));
  };
  cache->put(1, item(1));
  cache->remove(1);
  cache->put(9, item(1));
  EXPECT_EQ(cache->log, (Log{"removed 1 1", "evicted 2 1", "evicted 9 1"}));
  EXPECT_EQ(keys_of(cache), Keys{3});
}

TEST_F(LruCacheTest, SnapshotIsACopyAndTheTextGivesTheHitRate) {
  const Root cache = make<Cache>(3);
  EXPECT_EQ(cache->to_string(), "LruCache[maxSize=3,hits=0,misses=0,hitRate=0%]");
  cache->put(1, item(10));
  for (const int key : {1, 1, 2}) cache->get(key);
  const std::vector snapshot = cache->snapshot();
  cache->evict_all();
  collect();
  EXPECT_EQ(snapshot.at(0).second->value, 10);
  EXPECT_EQ(cache->to_string(), "LruCache[maxSize=3,hits=2,misses=1,hitRate=66%]");
}

TEST_F(LruCacheTest, TakesTextForEitherKindOfStringKey) {
  const auto check = [](const auto& cache) {
    for (int number = 0; number < 40; ++number) cache->put(long_text(number), item(number));
    EXPECT_EQ(cache->get(std::string_view(long_text(10)))->value, 10);
    EXPECT_FALSE(cache->get(long_text(9)));
    EXPECT_FALSE(cache->get("absent"));
    EXPECT_EQ(cache->snapshot().back().second->value, 10);
  };
  check(make<LruCache<std::string, Item>>(30));
  check(make<LruCache<Field<String>, Item>>(30));
}

TEST_F(LruCacheTest, SubclassWithFieldsCanBePartOfACycle) {
  struct Cyclic final : LruCache<int, Cyclic> {
    Cyclic() : LruCache(1), self(this) {}
    Root<Cyclic> create(const int& /*key*/) override { return self; }

    Field<Cyclic> self;
    TENURE_FIELDS(base<LruCache>(this), self)
  };
  Root cache = make<Cyclic>();
  EXPECT_TRUE(cache->get(1) == cache);
  const WeakRoot watch = cache;
  cache = nullptr;
  collect();
  EXPECT_TRUE(watch.expired());
}

// Without the signal, a thread that waited for the lock outside a BlockingScope would hang this.
TEST(SharedLruCacheTest, ThreadsAgreeWhileTheHolderOfTheLockCollects) {
  struct Shared final : Cache {
    using Cache::Cache;
    Size size_of(const int& /*key*/, const Root<Item>& /*value*/) const override { return item(1)->value; }
    Root<Item> create(const int& key) override { return item(key); }
    void entry_removed(bool, const int&, const Root<Item>&, const Root<Item>&) override { ++removals; }

    std::atomic<unsigned> removals = 0;
  };
  const Heap heap(Options::parse("-Xmx16m -XX:+VerifyHeap -XX:StressInterval=200 -XX:SuspendSignal=0"));
  const Root cache = make<Shared>(50);
  std::vector<std::jthread> threads;
  for (const int stride : {1, 7, 13, 29}) {
    threads.emplace_back([&cache, stride] {
      for (int step = 0; step < 2000; ++step) {
        const int key = step * stride % 100;
        EXPECT_EQ(cache->get(key)->value, key);
        if (step % 5 == 0) cache->put(key, item(key));
      }
    });
  }
  {
    const BlockingScope blocking;
    threads.clear();
  }
  const LruCounts counts = cache->counts();
  EXPECT_EQ(counts.hits + counts.misses, 8000U);
  EXPECT_EQ(counts.puts + counts.creates - cache->removals, 50U);
  EXPECT_EQ(keys_of(cache).size(), 50U);
}

}  // namespace
}  // namespace tenure::container_tests
