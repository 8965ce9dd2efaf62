// How a young generation that no flag fixes follows what survives.
#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

class Adaptation : public HeapTest {
 protected:
  // Eden starts at 40M.
  void start_large_heap(const std::string& flags = "") { start_heap("-Xms150m -Xmx150m " + flags); }

  std::string kinds_of_next_pause() {
    const auto collections = [] { return stats().young_collections + stats().full_collections; };
    for (const std::size_t before = collections(); collections() == before;) make_garbage(64 * kib);
    return history.take_kinds();
  }

  CollectionHistory history;
};

TEST_F(Adaptation, ALargeFirstEdenEndsEarly) {
  start_large_heap();
  EXPECT_EQ(stats().spaces.eden.capacity, 40 * mib);
  const WeakRoot<Node> dead = make<Node>();
  make_garbage(7 * mib);
  EXPECT_EQ(history.take_kinds(), "");
  make_garbage(2 * mib);
  EXPECT_EQ(history.take_kinds(), "Y");
  EXPECT_FALSE(dead.lock());
}

TEST_F(Adaptation, WhatAProgramBuildsIsMostlyNotTracedOnTheWay) {
  start_large_heap();
  Root<Node> list;
  while (stats().allocated_bytes < 60 * mib) {
    for (int count = 0; count < 10'000; ++count) list = make<Node>(count, list.get());
  }
  std::size_t traced = 0;
  std::size_t skipped = 0;
  for (const CollectionEvent& event : history.take()) {
    if (event.kind == CollectionKind::young) ++(event.after.survivor.used != 0 ? traced : skipped);
  }
  EXPECT_LT(traced, skipped);
}

TEST_F(Adaptation, EveryPauseIsACollectionOrASlice) {
  start_large_heap();
  const Root kept = make_blocks(45 * mib);
  std::chrono::nanoseconds paused{};
  for (const CollectionEvent& event : history.take()) paused += event.pause;
  EXPECT_GT(paused.count(), 0);
  EXPECT_EQ(stats().total_pause, paused + stats().total_slice_time);
}

TEST_F(Adaptation, AHigherGoalAllowsALargerEden) {
  start_large_heap("-XX:MaxGCPauseMillis=200");
  make_garbage(39 * mib);
  EXPECT_EQ(history.take_kinds(), "");
  EXPECT_EQ(kinds_of_next_pause(), "Y");
}

TEST_F(Adaptation, AYoungCollectionOnRequestFindsStoresMadeWhileNoTraceWasDue) {
  start_large_heap("-XX:-VerifyHeap");
  const Root old = make<Box<Node>>();
  collect();
  const Root kept = make_blocks(20 * mib);
  history.take();
  old->content = make<Node>(7);
  const WeakRoot<Node> watch = old->content.get();
  collect_young();
  EXPECT_EQ(history.take_kinds(), "Y");
  ASSERT_FALSE(watch.expired());
  EXPECT_EQ(old->content->value, 7);
}

TEST_F(Adaptation, AFixedYoungGenerationIsLeftAlone) {
  start_large_heap("-Xmn50m");
  const Root kept = make_blocks(45 * mib);
  EXPECT_EQ(history.take_kinds(), "Y");
  EXPECT_EQ(stats().spaces.eden.capacity, 40 * mib);
}

}  // namespace
}  // namespace tenure::test
