// Section S: soft references by age, and under pressure.
#include <algorithm>
#include <chrono>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "references/fixtures.hpp"

namespace tenure::test {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

class SoftAgeing : public testing::Test {
 protected:
  void start_heap(const std::string& flags, SoftPolicy policy = nullptr) {
    Options options = Options::parse("-Xmx64m -XX:+VerifyHeap " + flags);
    options.soft_clock = [this] { return now; };
    options.soft_policy = std::move(policy);
    heap_.emplace(std::move(options));
  }

  // The first collection moves the clock, and the second judges by it.
  void collect_twice_after(milliseconds idle, void (*collection)() = collect) {
    now += idle;
    collection();
    collection();
  }

  milliseconds now = 1h;

 private:
  std::optional<Heap> heap_;
};

TEST_F(SoftAgeing, OnlyGetCountsAsAUse) {
  start_heap("-XX:SoftRefLRUPolicyMSPerMB=10");
  const Root read = make<SoftNode>(make<Node>());
  const Root unread = make<SoftNode>(make<Node>());
  now += 900ms;
  collect();
  EXPECT_NE(read->get(), nullptr);
  EXPECT_FALSE(unread->refers_to(nullptr));
  collect();
  EXPECT_FALSE(is_cleared(read));
  EXPECT_TRUE(is_cleared(unread));
}

TEST_F(SoftAgeing, TheClockStandsStillBetweenCollections) {
  start_heap("", soft_policy::older_than(100ms));
  now += 101ms;
  const Root soft = make<SoftNode>(make<Node>());
  collect_twice_after(0ms);
  EXPECT_TRUE(is_cleared(soft));
}

TEST_F(SoftAgeing, ByDefaultItLastsASecondForEachFreeMiB) {
  start_heap("");
  const Root ballast = make_array<char>(20 * mib);  // leaves 43 whole MiB
  const Root soft = make<SoftNode>(make<Node>());
  collect_twice_after(43s);
  EXPECT_FALSE(is_cleared(soft));
  collect_twice_after(1ms);
  EXPECT_TRUE(is_cleared(soft));
}

TEST_F(SoftAgeing, APolicySeesWhatTheLastFullCollectionLeftFree) {
  SoftPolicyInput seen{};
  start_heap("", [&](const SoftPolicyInput& heap) {
    seen = heap;
    return 1h;
  });
  const Root ballast = make_array<char>(20 * mib);
  collect_twice_after(0ms, collect_young);
  EXPECT_EQ(seen.max_bytes, 64 * mib);
  EXPECT_EQ(seen.free_bytes, 64 * mib);
  collect_twice_after(0ms);
  EXPECT_EQ(seen.free_bytes / mib, 43U);
}

TEST_F(SoftAgeing, OlderThanADuration) {
  start_heap("", soft_policy::older_than(5min));
  const Root soft = make<SoftNode>(make<Node>());
  collect_twice_after(5min);
  EXPECT_FALSE(is_cleared(soft));
  collect_twice_after(1ms);
  EXPECT_TRUE(is_cleared(soft));
}

TEST_F(SoftAgeing, OnlyUnderPressure) {
  start_heap("", soft_policy::only_under_pressure());
  const Root soft = make<SoftNode>(make<Node>());
  collect_twice_after(1'000'000h);
  EXPECT_FALSE(is_cleared(soft));
  EXPECT_THROW(make_array<char>(64 * mib), OutOfMemory);
  EXPECT_TRUE(is_cleared(soft));
}

TEST_F(SoftAgeing, AUseLastsThroughOneCollectionOfEitherKind) {
  start_heap("-XX:SoftRefLRUPolicyMSPerMB=0");
  const Root queue = make<ReferenceQueue>();
  for (const auto collection : {collect_young, collect}) {
    const Root soft = make<SoftNode>(make_list(3), queue);
    for (int round = 0; round < 3; ++round) {
      now += 1h;
      collection();
      EXPECT_TRUE(is_intact_list(soft->get().get(), 3));
    }
    collect_twice_after(1ms, collection);
    await_cleanup();
    EXPECT_EQ(queue->poll(), soft);
  }
}

TEST_F(SoftAgeing, AStronglyReachableReferentNeverGoes) {
  start_heap("-XX:SoftRefLRUPolicyMSPerMB=0");
  const Root referent = make<Node>();
  const Root soft = make<SoftNode>(referent);
  collect_twice_after(1h, collect_young);
  collect_twice_after(1h, collect_clearing_soft);
  EXPECT_EQ(soft->get(), referent);
}

TEST_F(SoftAgeing, AFreshReferenceSavesAStaleOneToTheSameObject) {
  start_heap("", soft_policy::older_than(1s));
  const Root stale = make<SoftNode>(make<Node>());
  const Root fresh = make<SoftNode>(stale->get());
  now += 1h;
  collect();
  fresh->get();
  collect();
  EXPECT_TRUE(stale->refers_to(fresh->get()));
  EXPECT_FALSE(is_cleared(stale));
}

using Bytes = Array<char>;
using SoftBytes = SoftReference<Bytes>;
using SoftPressure = HeapTest;

std::ptrdiff_t count_uncleared(const std::vector<Root<SoftBytes>>& references) {
  return std::ranges::count_if(references, [](const Root<SoftBytes>& soft) { return !is_cleared(soft); });
}

// Also ref/SoftReference/Pin.
TEST_F(SoftPressure, TheLeastRecentlyUsedGoFirstAndAllGoBeforeOutOfMemory) {
  start_heap("-Xmx16m");
  std::vector<Root<SoftBytes>> by_last_use(40);
  for (Root<SoftBytes>& soft : by_last_use) soft = make<SoftBytes>(make_array<char>(250 * kib));
  std::ranges::shuffle(by_last_use, std::minstd_rand(1));

  bool some_outlasted_others = false;
  Root<Block> blocks;
  EXPECT_THROW(
      for (;;) {
        for (const Root<SoftBytes>& soft : by_last_use) soft->get();
        for (int count = 0; count < 100; ++count) blocks = make<Block>(blocks.get());
        ASSERT_TRUE(std::ranges::is_partitioned(by_last_use, is_cleared<Root<SoftBytes>>));
        some_outlasted_others |= is_cleared(by_last_use.front()) && !is_cleared(by_last_use.back());
      },
      OutOfMemory);
  EXPECT_TRUE(some_outlasted_others);
  EXPECT_EQ(count_uncleared(by_last_use), 0);
}

TEST_F(SoftPressure, NoneGoesWhileThereIsRoom) {
  start_heap("-XX:PretenureSizeThreshold=1m");
  std::vector<Root<SoftBytes>> references(16);
  for (Root<SoftBytes>& soft : references) soft = make<SoftBytes>(make_array<char>(mib));
  for (int count = 0; count < 50; ++count) make_array<char>(2 * mib);
  EXPECT_GT(stats().full_collections, 0U);
  EXPECT_EQ(count_uncleared(references), 16);
}

TEST_F(SoftPressure, AReferenceBehindAnotherGivesWayToo) {
  start_heap("-Xmx16m");
  const Root outer = make<SoftReference<SoftBytes>>(make<SoftBytes>(make_array<char>(10 * mib)));
  EXPECT_NO_THROW(make_array<char>(10 * mib));
  EXPECT_TRUE(is_cleared(outer) || is_cleared(outer->get()));
}

TEST_F(SoftPressure, SoftReferentsWithFinalizersAndDestructorsMakeRoomToo) {
  struct Stubborn : Mortal, Finalizable {
    using Mortal::Mortal;
    void finalize() {}
    std::array<char, 10 * mib> bytes;
  };
  start_heap("-Xmx16m");
  const Root soft = make<SoftReference<Stubborn>>(make<Stubborn>(deaths));
  EXPECT_NO_THROW(make_array<char>(10 * mib));
  EXPECT_EQ(deaths, 1);
}

TEST_F(SoftPressure, ACacheThatIsReadConstantlyStillShrinks) {
  start_heap();
  const Root queue = make<ReferenceQueue>();
  std::vector<Root<SoftBytes>> cache;
  while (cache.size() < 100) {
    cache.push_back(make<SoftBytes>(make_array<char>(mib), queue));
    for (const Root<SoftBytes>& soft : cache) soft->get();
  }
  await_cleanup();
  EXPECT_GE(count_uncleared(cache), 8);
  EXPECT_EQ(count_uncleared(cache) + drain(queue), 100);
  exhaust_heap();
  EXPECT_EQ(count_uncleared(cache), 0);
}

struct CacheShape {
  const char* name;
  std::size_t entry_size;
  const char* flags;
};

class SoftCacheLargerThanTheHeap : public HeapTest, public testing::WithParamInterface<CacheShape> {};

INSTANTIATE_TEST_SUITE_P(With, SoftCacheLargerThanTheHeap,
                         testing::Values(CacheShape{"SmallEntries", kib, ""},
                                         CacheShape{"MediumEntries", 30 * kib, ""},
                                         CacheShape{"LargeEntries", mib, ""},
                                         CacheShape{"SmallEntriesAndAFixedYoung", kib, "-Xmn10m"},
                                         CacheShape{"LargeEntriesAndAFixedYoung", mib, "-Xmn10m"}),
                         [](const auto& info) { return info.param.name; });

// Also ref/SoftReference/Bash.
TEST_P(SoftCacheLargerThanTheHeap, CausesNoBackToBackFullCollections) {
  constexpr std::size_t heap_size = 32 * mib;
  const std::size_t entry_size = GetParam().entry_size;
  start_heap(std::string("-Xms32m -XX:-VerifyHeap ") + GetParam().flags);
  const Root cache = make_array<Field<SoftBytes>>(3 * heap_size / 2 / entry_size);
  CollectionHistory history;
  constexpr std::size_t heapfuls = 6;
  for (std::size_t count = 0; count < heapfuls * heap_size / entry_size; ++count)
    (*cache)[count % cache->size()] = make<SoftBytes>(make_array<char>(entry_size));

  std::size_t fulls = 0;
  std::chrono::nanoseconds end_of_full{};
  for (const CollectionEvent& event : history.take()) {
    if (event.kind != CollectionKind::full) continue;
    ++fulls;
    EXPECT_NE(event.start, end_of_full) << "two in one pause";
    EXPECT_GE(event.after.used(), heap_size / 4) << "the cache was emptied";
    end_of_full = event.start + event.pause;
  }
  EXPECT_GT(fulls, 0U);
  EXPECT_LE(fulls, 4 * heapfuls);
}

}  // namespace
}  // namespace tenure::test
