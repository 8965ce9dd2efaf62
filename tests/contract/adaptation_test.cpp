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

TEST_F(Adaptation, WhatAProgramBuildsFirstIsNotTracedOnTheWay) {
  start_large_heap();
  const Root kept = make_blocks(100 * mib);
  EXPECT_EQ(history.take_kinds(), "Y");
  EXPECT_EQ(bytes_of(kept.get()), 100 * mib);
}

TEST_F(Adaptation, EveryPauseIsACollectionHoweverMuchSurvives) {
  start_large_heap();
  const Root watch = make<WeakReference<Node>>(make<Node>());
  const Root kept = make_blocks(45 * mib);
  const std::vector<CollectionEvent> events = history.take();
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].kind, CollectionKind::young);
  EXPECT_EQ(stats().max_pause, events[0].pause);
  EXPECT_FALSE(watch->get());
}

TEST_F(Adaptation, FullCollectionsReplaceYoungOnesThatWouldTraceAsMuch) {
  start_large_heap();
  const Root kept = make_blocks(60 * mib);
  history.take();
  EXPECT_EQ(kinds_of_next_pause(), "F");
  EXPECT_EQ(kinds_of_next_pause(), "F");  // half of the young generation had survived the last
  EXPECT_EQ(kinds_of_next_pause(), "Y");
  EXPECT_EQ(bytes_of(kept.get()), 60 * mib);
}

TEST_F(Adaptation, AYoungCollectionOnRequestFindsStoresMadeWhileAFullOneWasDue) {
  start_large_heap();
  const Root old = make<Box<Node>>();
  collect();
  const Root kept = make_blocks(50 * mib);
  ASSERT_EQ(history.take_kinds(), "FY");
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
