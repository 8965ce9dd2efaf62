// The verdict on heaps whose live size is known.
#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include <gtest/gtest.h>

#include "gclog/floors.hpp"
#include "gclog/growth.hpp"

namespace tenure::test {
namespace {

using gclog::Scope;
using gclog::Verdict;

// The live MiB when a share of the run, from 0 to 1, has passed.
using LiveSize = std::function<double(double)>;

void add_collection(gclog::Run& run, Scope scope, double mib_after, double pause_seconds = 0) {
  const auto after = static_cast<std::uint64_t>(mib_after) << 20;
  const double paused = run.collections.empty() ? 0 : run.collections.back().paused_seconds;
  run.has_times = true;
  run.seconds += pause_seconds > 0 ? pause_seconds : 1;
  run.collections.push_back({.moment = {static_cast<std::uint32_t>(run.collections.size()), run.seconds},
                             .heap = {after, after, {}},
                             .kept = after,
                             .allocated = 1e8 * static_cast<double>(run.collections.size()),
                             .paused_seconds = paused + pause_seconds,
                             .scope = scope});
}

// 1,000 collections, each of which promotes 2 MiB of garbage until a full one removes it.
gclog::Run simulate(const LiveSize& live, int collections_per_full) {
  gclog::Run run;
  for (int count = 1; count <= 1000; ++count) {
    const int since_full = count % collections_per_full;
    add_collection(run, since_full == 0 ? Scope::whole_heap : Scope::young,
                   live(count / 1000.0) + 2 * since_full);
  }
  return run;
}

void expect_verdict(Verdict expected, const LiveSize& live) {
  for (const int collections_per_full : {1, 7, 60, 170}) {
    const gclog::Growth growth = gclog::judge_growth(simulate(live, collections_per_full));
    EXPECT_EQ(growth.verdict, expected) << collections_per_full << ": " << growth.explanation;
  }
}

TEST(GclogGrowth, ALeakIsGrowth) {
  expect_verdict(Verdict::growing, [](double time) { return 100 + 300 * time; });
  expect_verdict(Verdict::growing, [](double time) { return 100 + 600 * std::max(0.0, time - 0.45); });
}

TEST(GclogGrowth, ASlowLeakInALargeHeapIsGrowth) {
  const gclog::Run run = simulate([](double time) { return 8000 + 100 * time; }, 20);
  EXPECT_EQ(gclog::judge_growth(run).verdict, Verdict::growing);
}

TEST(GclogGrowth, AWarmUpThatLevelsOffIsNot) {
  expect_verdict(Verdict::steady, [](double time) { return 1000 * std::min(time, 0.55); });
  expect_verdict(Verdict::steady, [](double time) { return 500 * (1 - std::exp(-8 * time)); });
}

TEST(GclogGrowth, OldFillingBetweenFullCollectionsIsNot) {
  expect_verdict(Verdict::steady, [](double) { return 100; });
}

TEST(GclogGrowth, OldFillingWithNoFullCollectionProvesNothing) {
  const auto constant = [](double) { return 100; };
  EXPECT_EQ(gclog::judge_growth(simulate(constant, 5000)).verdict, Verdict::unknown);
  EXPECT_EQ(gclog::judge_growth(simulate(constant, 1000)).verdict, Verdict::unknown);
}

TEST(GclogGrowth, OneFullCollectionAtTheEndShowsThatARiseWasLive) {
  gclog::Run run;
  for (int mib = 1; mib <= 100; ++mib) add_collection(run, Scope::young, mib);
  add_collection(run, Scope::whole_heap, 100);
  EXPECT_EQ(gclog::judge_growth(run).verdict, Verdict::growing);
}

TEST(GclogGrowth, ThrashingInAFullHeapIsNoPlateau) {
  gclog::Run run = simulate([](double time) { return 100 + 300 * time; }, 50);
  for (int count = 0; count < 2000; ++count) add_collection(run, Scope::whole_heap, 400, /*pause_seconds=*/5);
  EXPECT_EQ(gclog::judge_growth(run).verdict, Verdict::growing);
}

TEST(GclogGrowth, NeitherAStepNorAWaveNorNoiseIsGrowth) {
  std::mt19937 random(1);
  std::vector<LiveSize> shapes = {
      [](double time) { return time < 0.6 ? 100 : 400; },
      [](double time) { return time < 0.9 ? 100 : 400; },
      [](double time) { return 300 + 200 * std::sin(time * 20.4); },
  };
  shapes.resize(50, [&random](double) { return 200 + random() % 100; });
  for (const LiveSize& live : shapes) {
    for (const int collections_per_full : {1, 7, 20}) {
      const gclog::Growth growth = gclog::judge_growth(simulate(live, collections_per_full));
      EXPECT_NE(growth.verdict, Verdict::growing) << &live - shapes.data() << ": " << growth.explanation;
    }
  }
}

TEST(GclogGrowth, ASawtoothIsNotGrowthWhereverItEnds) {
  for (int tenths = 25; tenths < 80; ++tenths) {
    const auto live = [tenths](double time) { return 100 + 300 * std::fmod(time * tenths / 10, 1); };
    EXPECT_NE(gclog::judge_growth(simulate(live, 7)).verdict, Verdict::growing) << tenths;
  }
}

TEST(GclogGrowth, AFewFloorsInAscendingOrderMayBeChance) {
  const gclog::Run run = simulate([](double time) { return 1000 + 40 * time; }, 250);
  EXPECT_EQ(gclog::judge_growth(run).verdict, Verdict::unknown);
}

TEST(GclogGrowth, LoadingDataIsAStartUp) {
  gclog::Run run;
  for (int count = 1; count <= 20; ++count) add_collection(run, Scope::whole_heap, 90 * count);
  EXPECT_EQ(gclog::judge_growth(run).verdict, Verdict::unknown);
}

// The floors of a leaking program under G1.
TEST(GclogGrowth, AnUnevenRiseIsNotCalledSteady) {
  gclog::Run run;
  for (const int mib : {25, 31, 38, 47, 44, 55, 54, 58, 57, 63}) add_collection(run, Scope::whole_heap, mib);
  EXPECT_NE(gclog::judge_growth(run).verdict, Verdict::steady);
}

TEST(GclogGrowth, MixedCollectionsReachAFloorOnlyWhenTheyAreOver) {
  gclog::Run run;
  add_collection(run, Scope::part_of_old, 90);
  add_collection(run, Scope::part_of_old, 40);
  add_collection(run, Scope::young, 42);
  add_collection(run, Scope::part_of_old, 80);
  EXPECT_EQ(gclog::find_floors(run), std::vector({false, true, false, false}));
  EXPECT_EQ(gclog::judge_growth(run).verdict, Verdict::unknown);
}

}  // namespace
}  // namespace tenure::test
