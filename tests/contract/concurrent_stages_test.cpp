// What a concurrent collection reclaims and reports, and what a program may do in each of its stages.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/concurrent_fixture.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

using ConcurrentCollection = ConcurrentTest;

TEST_F(ConcurrentCollection, DestroysEachDeadObjectOnceWithNoStoppedCollection) {
  start_stepped_heap();
  Crowd crowd(counts);
  crowd.grow_old_and_thin_out();
  const Stats before = stats();

  for (int count = 0; count < 3; ++count) finish_collection();
  crowd.expect_gone();
  EXPECT_EQ(stats().full_collections, before.full_collections + 3);
  EXPECT_LT(stats().spaces.old.used, before.spaces.old.used);
}

TEST_F(ConcurrentCollection, LeavesOldObjectsWhereTheyAre) {
  start_stepped_heap();
  const Root box = make<Box<Node>>();
  Root garbage = make_blocks(256 * kib);
  on_another_thread([&] { box->content = make_list(100); });
  make_all_old();
  std::uintptr_t address = 0;
  on_another_thread([&] { address = hide(box->content.get()); });

  garbage.reset();
  finish_collection();
  make_garbage(mib);
  EXPECT_EQ(hide(box->content.get()), address);
  EXPECT_TRUE(is_intact_list(box->content.get(), 100));
}

TEST_F(ConcurrentCollection, ReportsItsStartItsEndAndItsSlices) {
  start_stepped_heap();
  Crowd crowd(counts);
  crowd.grow_old_and_thin_out();
  const Stats before = stats();
  CollectionHistory history;
  finish_collection();

  const std::vector<CollectionEvent> events = history.take();
  ASSERT_GE(events.size(), 2U);
  EXPECT_TRUE(events.front().starts_concurrent);
  EXPECT_EQ(std::ranges::count(events, true, &CollectionEvent::starts_concurrent), 1);
  EXPECT_EQ(std::ranges::count(events, true, &CollectionEvent::is_concurrent), 1);
  EXPECT_TRUE(events.back().is_concurrent);
  EXPECT_EQ(events.back().kind, CollectionKind::full);
  EXPECT_EQ(events.back().id, events.front().id + 1);
  EXPECT_EQ(events.back().references.finalizable.cleared, static_cast<std::size_t>(counts.finalized));

  const Stats after = stats();
  EXPECT_GT(after.slices, before.slices);
  std::chrono::nanoseconds taken = after.total_slice_time - before.total_slice_time;
  for (const CollectionEvent& event : events) taken += event.pause;
  EXPECT_EQ(after.total_pause - before.total_pause, taken);
}

TEST_F(ConcurrentCollection, IsMarkedInTheBackgroundIfThereIsACoreForThat) {
  start_heap("-XX:InitiatingHeapOccupancyPercent=0 -XX:MaxGCPauseMillis=0.001 -XX:ParallelGCThreads=4");
  Crowd crowd(counts);
  crowd.grow_old_and_thin_out();
  const Stats before = stats();

  while (stats().concurrent_collections == before.concurrent_collections) collect_young();
  EXPECT_EQ(stats().slices, before.slices);
  await_cleanup();
  crowd.expect_finalized();
}

TEST_F(ConcurrentCollection, IsSeenThroughOnceAWeakReadHasToldOfADeath) {
  for (const bool awaits : {true, false}) {
    start_heap("-XX:InitiatingHeapOccupancyPercent=0 -XX:MaxGCPauseMillis=0.001 -XX:ParallelGCThreads=1");
    Crowd crowd(counts);
    Root object = make<Node>();
    const WeakRoot weak = object;
    const Root queue = make<ReferenceQueue>();
    const Root phantom = make<PhantomReference<Node>>(object, queue);
    crowd.grow_old_and_thin_out();
    object.reset();
    while (!weak.expired()) step();

    if (awaits) await_cleanup();
    EXPECT_EQ(awaits ? queue->poll() : queue->remove(), phantom);
    end_heap();
  }
}

TEST_F(ConcurrentCollection, IdleTimeIsDeclinedWhenNoneIsDue) {
  EXPECT_FALSE(collect_while_idle(std::chrono::seconds(1)));
  start_heap();
  const Root list = make_list(100);
  EXPECT_FALSE(collect_while_idle(std::chrono::seconds(1)));
  EXPECT_EQ(stats().young_collections + stats().slices, 0U);
}

// ---- In each stage ----

using InEachStage = ConcurrentTest;

TEST_F(InEachStage, CollectIsExactAndComplete) {
  at_each_step([&] {
    Crowd crowd(counts);
    Root marked = make<Mortal>(deaths);
    const WeakRoot weak = marked;
    crowd.grow_old_and_thin_out();
    advance();

    marked->next = make<Mortal>(deaths);
    marked.reset();
    collect();
    EXPECT_TRUE(weak.expired());
    await_cleanup();
    EXPECT_EQ(deaths, 2);
    crowd.expect_finalized();
    finish_collection();
    crowd.expect_gone();
  });
}

TEST_F(InEachStage, WhatIsMadeSurvives) {
  at_each_step([&] {
    Crowd crowd(counts);
    const Root box = make<Box<Node>>();
    crowd.grow_old_and_thin_out();
    advance();

    box->content = make_list(500);
    const Root large = make_array<Field<Node>>(10'000);
    large->at(9000) = make_list(3);
    make_garbage(256 * kib);
    finish_collection();
    EXPECT_TRUE(is_intact_list(box->content.get(), 500));
    EXPECT_TRUE(is_intact_list(large->at(9000).get(), 3));
  });
}

TEST_F(InEachStage, BothSidesOfAForkFinishTheCollection) {
  at_each_step([&] {
    Crowd crowd(counts);
    crowd.grow_old_and_thin_out();
    advance();

    const auto finish = [&] {
      finish_collection();
      crowd.expect_finalized();
    };
    expect_success_after_fork(finish);
    finish();
  });
}

TEST_F(InEachStage, ADumpHasTheLivingAndNotTheDead) {
  const TemporaryDirectory directory;
  at_each_step([&] {
    Crowd crowd(counts);
    const Root living = make_string("still in use");
    Root dead = make_string("long forgotten");
    crowd.grow_old_and_thin_out();
    dead.reset();
    advance();

    dump_heap(directory.path("heap.hprof"));
    const std::string dump = directory.read("heap.hprof");
    EXPECT_NE(dump.find("still in use"), std::string::npos);
    EXPECT_EQ(dump.find("long forgotten"), std::string::npos);
  });
}

TEST_F(InEachStage, WhyAliveFindsThePathAndDisturbsNothing) {
  at_each_step([&] {
    Crowd crowd(counts);
    const auto list = std::make_unique<Root<Node>>(make_list(2));
    crowd.grow_old_and_thin_out();
    advance();

    EXPECT_THAT(why_alive((*list)->next), testing::ContainsRegex("is strongly reachable.*Node.next"));
    finish_collection();
    crowd.expect_finalized();
    EXPECT_TRUE(is_intact_list(list->get(), 2));
  });
}

TEST_F(InEachStage, ALeakWatcherReportsOnlyWhatIsStillHeld) {
  at_each_step([&] {
    Crowd crowd(counts);
    std::vector<std::string> reported;
    LeakWatcher watcher([&](const Leak& leak) { reported.push_back(leak.name); });
    const Root held = make<Node>();
    Root floating = make<Node>();
    crowd.grow_old_and_thin_out();
    advance();

    watcher.watch(held, "held");
    watcher.watch(floating, "floating");
    floating.reset();
    finish_collection();
    EXPECT_THAT(reported, testing::ElementsAre("held"));
    EXPECT_THAT(watcher.check(), testing::ElementsAre(testing::Field(&Leak::name, "held")));
  });
}

TEST_F(InEachStage, TheHeapEndsAndDestroysEachObjectOnce) {
  at_each_step([&] {
    Crowd crowd(counts);
    const Root living = make<Mortal>(deaths);
    crowd.grow_old_and_thin_out();
    advance();

    end_stepped_heap();
    EXPECT_FALSE(living);
    EXPECT_EQ(deaths, 1);
    EXPECT_EQ(counts.destroyed, Crowd::dying);
  });
}

}  // namespace
}  // namespace tenure::test
