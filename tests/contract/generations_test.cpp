// Ageing, promotion and the sizes of the generations.
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;

class Generations : public HeapTest {
 protected:
  // Eden 8M, survivors 1M, Old 20M. With one worker, no room is left over in another's hands.
  void start_scenario(const std::string& flags = "") {
    start_heap("-Xms30m -Xmx30m -Xmn10m -XX:ParallelGCThreads=1 " + flags);
  }

  CollectionHistory history;
};

Root<Array<char>> object_of(std::size_t size_with_header) { return make_array<char>(size_with_header - 16); }

int young_collections_until_old(const Root<void>& object) {
  int count = 0;
  for (; generation_of(object.get()) != Generation::old && count < 100; ++count) collect_young();
  return count;
}

void fill_eden() {
  const auto collections = [] { return stats().young_collections + stats().full_collections; };
  for (const std::size_t before = collections(); collections() == before;) make_garbage(kib);
}

TEST_F(Generations, TheSpacesHaveHotSpotsSizes) {
  start_heap("-Xms64m -Xmx64m");
  EXPECT_EQ(stats().spaces.eden.capacity, 17472 * kib);
  EXPECT_EQ(stats().spaces.survivor.capacity, 2176 * kib);
  EXPECT_EQ(stats().spaces.old.capacity, 43712 * kib);
  end_heap();
  start_scenario();
  EXPECT_EQ(stats().committed_bytes, 29696 * kib);
}

TEST_F(Generations, AFullEdenStartsAYoungCollectionThatEmptiesIt) {
  start_scenario();
  const Root kept = make_blocks(100 * kib);
  EXPECT_EQ(generation_of(kept.get()), Generation::eden);
  make_garbage(7900 * kib);
  EXPECT_EQ(history.take_kinds(), "");

  make_garbage(200 * kib);
  const std::vector<CollectionEvent> events = history.take();
  ASSERT_EQ(events.size(), 1U);
  EXPECT_EQ(events[0].kind, CollectionKind::young);
  EXPECT_EQ(events[0].cause, CollectionCause::allocation_failure);
  EXPECT_EQ(events[0].before.eden.used, 8 * mib);
  EXPECT_EQ(events[0].after.eden.used, 0U);
  EXPECT_EQ(events[0].after.survivor.used, 100 * kib);
  EXPECT_EQ(generation_of(kept.get()), Generation::survivor);
}

TEST_F(Generations, PromotionComesAtTheCollectionAfterTheThreshold) {
  for (const auto& [threshold, expected] : {std::pair{15, 16}, {1, 2}, {0, 1}, {16, 100}}) {
    SCOPED_TRACE(threshold);
    start_scenario("-XX:MaxTenuringThreshold=" + std::to_string(threshold));
    EXPECT_EQ(young_collections_until_old(object_of(200 * kib)), expected);
    EXPECT_EQ(young_collections_until_old(make<Mortal>(deaths)), expected);

    const Root pinned = make_blocks(100 * kib);
    const Root last_made = make<Block>(pinned.get());
    EXPECT_EQ(young_collections_until_old(last_made), expected);
    EXPECT_EQ(generation_of(pinned->next->next.get()), generation_of(last_made.get()));
    end_heap();
  }
}

TEST_F(Generations, TheThresholdFollowsTheCumulativeSumAndRisesAgain) {
  start_scenario();
  std::vector<Root<Array<char>>> objects;
  std::vector<unsigned> thresholds;
  for (int collection = 1; collection <= 4; ++collection) {
    if (collection <= 3) objects.push_back(object_of(200 * kib));
    collect_young();
    thresholds.push_back(stats().tenuring_threshold);
  }
  EXPECT_THAT(thresholds, ElementsAre(15, 15, 3, 15));
  EXPECT_EQ(generation_of(objects[0].get()), Generation::old);
  EXPECT_EQ(generation_of(objects[1].get()), Generation::survivor);
  EXPECT_EQ(generation_of(objects[2].get()), Generation::survivor);
}

TEST_F(Generations, TheSumMustExceedTargetSurvivorRatio) {
  start_scenario("-XX:TargetSurvivorRatio=25");
  const Root at_target = make_blocks(256 * kib);
  collect_young();
  EXPECT_EQ(stats().tenuring_threshold, 15U);
  const Root over_target = make<Node>();
  collect_young();
  EXPECT_EQ(stats().tenuring_threshold, 2U);
}

// Each 300K takes ten regions of 32K, and 2000K is large enough to start in Old.
TEST_F(Generations, WhatDoesNotFitTheSurvivorSpaceIsPromoted) {
  start_scenario();
  std::vector<Root<Array<char>>> objects;
  for (const std::size_t size : {300, 300, 300, 300, 2000}) objects.push_back(object_of(size * kib));
  collect_young();
  EXPECT_EQ(stats().spaces.survivor.used, 3 * 300 * kib);
  EXPECT_EQ(stats().promoted_bytes, (300 + 2000) * kib);
  EXPECT_EQ(stats().spaces.old.used, (300 + 2000) * kib);
}

TEST_F(Generations, OverflowIsDecidedObjectByObject) {
  start_scenario();
  const Root blocks = make_blocks(3200 * kib);
  collect_young();
  EXPECT_EQ(stats().spaces.survivor.used, 1024 * kib);
  EXPECT_EQ(stats().promoted_bytes, 2176 * kib);
  EXPECT_EQ(bytes_of(blocks.get()), 3200 * kib);
}

TEST_F(Generations, LargeObjectsStartYoungUnlessTheyExceedEden) {
  start_scenario();
  EXPECT_EQ(generation_of(object_of(2 * mib).get()), Generation::eden);
  EXPECT_EQ(generation_of(object_of(9000 * kib).get()), Generation::old);
  EXPECT_EQ(history.take_kinds(), "");
}

TEST_F(Generations, AnObjectLargerThanEdenStartsInOld) {
  start_heap("-Xmn512k");
  EXPECT_EQ(generation_of(object_of(600 * kib).get()), Generation::old);
  EXPECT_EQ(history.take_kinds(), "");
}

TEST_F(Generations, PretenureSizeThresholdCountsTheHeader) {
  for (const std::size_t threshold : {kib, 100 * kib}) {
    start_scenario("-XX:PretenureSizeThreshold=" + std::to_string(threshold));
    for (int instance = 0; instance < 3; ++instance) {
      EXPECT_EQ(generation_of(object_of(threshold - 8).get()), Generation::eden);
      EXPECT_EQ(generation_of(object_of(threshold).get()), Generation::old);
      EXPECT_EQ(generation_of(make<Block>().get()), threshold == kib ? Generation::old : Generation::eden);
    }
    end_heap();
  }
}

TEST_F(Generations, WhatWouldBePretenuredUsesEdenWhileOldStaysFull) {
  start_heap("-Xms30m -Xmx30m -Xmn26m");
  const Root kept = make_blocks(5 * mib);
  collect();
  history.take();
  for (int count = 0; count < 10; ++count) EXPECT_EQ(generation_of(object_of(mib).get()), Generation::eden);
  EXPECT_EQ(history.take_kinds(), "");
}

TEST_F(Generations, AFullCollectionReplacesAYoungOneIfOldCouldNotTakeTheUsualPromotion) {
  start_scenario("-XX:+AlwaysTenure -XX:PretenureSizeThreshold=1m");
  const Root ballast = object_of(12 * mib);
  const Root promoted = make_blocks(5 * mib);
  collect_young();
  make_garbage(2 * mib);  // less than the 3M that Old has left
  collect_young();
  EXPECT_EQ(history.take_kinds(), "YY");

  // The average of 5M and nothing is 2.5M, and a sample of nothing adds no deviation.
  const Root more_ballast = object_of(mib);
  make_garbage(4 * mib);
  collect_young();
  EXPECT_EQ(history.take_kinds(), "F");
}

TEST_F(Generations, WithoutHandlePromotionFailureOldMustHaveRoomForEverythingYoung) {
  for (const auto& [sign, expected] : {std::pair{"+", "Y"}, {"-", "F"}}) {
    start_scenario("-XX:" + std::string(sign) + "HandlePromotionFailure");
    const Root ballast = object_of(17000 * kib);
    fill_eden();
    EXPECT_EQ(history.take_kinds(), expected);
    end_heap();
  }
}

TEST_F(Generations, PromotionFailureLosesNothingAndEscalates) {
  start_scenario("-XX:-UseGCOverheadLimit");
  const Root in_old = object_of(17000 * kib);
  const Root in_eden = make_blocks(6000 * kib);
  fill_eden();
  EXPECT_EQ(history.take_kinds(), "PF");
  EXPECT_EQ(stats().promotion_failures, 1U);
  fill_eden();
  EXPECT_EQ(history.take_kinds(), "F");

  EXPECT_THROW(make_blocks(10 * mib), OutOfMemory);
  EXPECT_THAT(history.take_kinds(), EndsWith("FF"));
  EXPECT_EQ(bytes_of(in_eden.get()), 6000 * kib);
}

TEST_F(Generations, AFullCollectionMakesEverySurvivorOld) {
  start_scenario();
  const Root movable = make_blocks(100 * kib);
  const Root immovable = object_of(60 * kib);
  make_garbage(mib);
  collect();
  EXPECT_EQ(generation_of(movable.get()), Generation::old);
  EXPECT_EQ(generation_of(movable->next.get()), Generation::old);
  EXPECT_EQ(generation_of(immovable.get()), Generation::old);
  EXPECT_EQ(stats().spaces.old.used, 160 * kib);
  EXPECT_EQ(stats().used_bytes, 160 * kib);
}

TEST_F(Generations, TheYoungGenerationShrinksByWhatOldCannotHold) {
  start_scenario();
  const Root kept = make_blocks(25 * mib);
  collect();
  EXPECT_EQ(stats().spaces.old.capacity, 25 * mib);
  EXPECT_EQ(stats().spaces.eden.capacity + 2 * stats().spaces.survivor.capacity, 5 * mib);
}

TEST_F(Generations, OldGrowsForARequestThatFitsNowhere) {
  start_heap("-Xms8m -Xmx64m");
  EXPECT_EQ(generation_of(object_of(30 * mib).get()), Generation::old);
  EXPECT_GE(stats().spaces.old.capacity, 30 * mib);
}

TEST_F(Generations, AFullCollectionFollowsAYoungOneThatOutgrewOld) {
  start_heap("-Xms6m -Xmx64m -Xmn4m -XX:+AlwaysTenure");
  const Root kept = make_blocks(3 * mib);
  collect_young();
  EXPECT_EQ(history.take_kinds(), "YF");
}

std::vector<std::size_t> old_kib_after_full_collections(int count) {
  std::vector<std::size_t> capacities;
  for (; count > 0; --count) {
    collect();
    capacities.push_back(stats().spaces.old.capacity / kib);
  }
  return capacities;
}

class Resizing : public HeapTest {
 protected:
  // Old is then 60M / (1 - 40%) = 102400K, where it began at 8192K.
  Root<void> start_and_keep_60m(const std::string& flags = "") {
    start_heap("-Xms12m -Xmx240m -XX:NewRatio=2 " + flags);
    return object_of(60 * mib - 64);
  }
};

TEST_F(Resizing, OldGrowsAtOnceAndShrinksInSteps) {
  Root kept = start_and_keep_60m();
  EXPECT_THAT(old_kib_after_full_collections(1), ElementsAre(102400));
  kept = nullptr;
  // 0%, 10%, 40% and 100% of the excess over 8192K, in units of 64K.
  EXPECT_THAT(old_kib_after_full_collections(4), ElementsAre(102400, 92992, 59072, 8192));
}

TEST_F(Resizing, OldShrinksOnlyToMaxHeapFreeRatio) {
  start_and_keep_60m("-XX:-ShrinkHeapInSteps");
  const Root kept = object_of(15 * mib - 64);
  EXPECT_THAT(old_kib_after_full_collections(2), ElementsAre(51200, 51200));
}

TEST_F(Resizing, SmallChangesAreSkipped) {
  const Root kept = start_and_keep_60m("-XX:MinHeapDeltaBytes=2m");
  const Root little = object_of(600 * kib);
  EXPECT_THAT(old_kib_after_full_collections(1), ElementsAre(102400));
}

TEST_F(Resizing, ACollectionThatDoesNotWantToShrinkResetsTheSteps) {
  start_and_keep_60m();
  EXPECT_THAT(old_kib_after_full_collections(2), ElementsAre(102400, 92992));
  Root kept = object_of(40 * mib);
  EXPECT_THAT(old_kib_after_full_collections(1), ElementsAre(92992));
  kept = nullptr;
  EXPECT_THAT(old_kib_after_full_collections(2), ElementsAre(92992, 84544));
}

TEST_F(Resizing, TheYoungGenerationFollowsOldByNewRatio) {
  const Root kept = start_and_keep_60m();
  collect();
  EXPECT_EQ(stats().spaces.eden.capacity + 2 * stats().spaces.survivor.capacity, 51200 * kib);
}

TEST_F(Resizing, MegabytesThatDoNotDieInTheSurvivorSpaceLeaveItEarly) {
  start_heap("-Xms240m -Xmx240m -XX:-VerifyHeap");
  const Root blocks = make_blocks(3 * mib + 900 * kib);
  collect_young();
  EXPECT_EQ(generation_of(blocks.get()), Generation::survivor);
  for (int round = 0; round < 3; ++round) collect_young();
  EXPECT_EQ(generation_of(blocks.get()), Generation::old);
}

TEST_F(Resizing, TheYoungGenerationAdaptsUnlessAFlagFixesIt) {
  const auto young_after_much_survived = [&](const std::string& flags) {
    start_heap("-Xms30m -Xmx30m -XX:MaxGCPauseMillis=200 " + flags);
    const Root kept = make_blocks(900 * kib);
    fill_eden();
    const std::size_t young = 30 * mib - stats().spaces.old.capacity;
    end_heap();
    return young;
  };
  EXPECT_GT(young_after_much_survived(""), 10 * mib);
  EXPECT_EQ(young_after_much_survived("-Xmn10m"), 10 * mib);
  EXPECT_EQ(young_after_much_survived("-XX:NewRatio=2"), 10 * mib);
}

}  // namespace
}  // namespace tenure::test
