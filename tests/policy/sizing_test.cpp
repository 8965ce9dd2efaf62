#include "policy/sizing.hpp"

#include <random>

#include <gtest/gtest.h>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

TEST(PaddedAverage, WeighsEarlySamplesMoreAndTakesNoDeviationFromZero) {
  PaddedAverage promoted;
  promoted.add(1000);
  EXPECT_EQ(promoted.padded(), 1000U);
  promoted.add(3000);
  EXPECT_EQ(promoted.average(), 2000U);
  EXPECT_EQ(promoted.padded(), 2000U + 3 * 500);
  promoted.add(0);
  EXPECT_NEAR(promoted.average(), 1340, 1);
  EXPECT_NEAR(promoted.padded(), 1340 + 3 * 500, 1);
}

TEST(PaddedAverage, SettlesOnAWeightOfATenth) {
  PaddedAverage promoted;
  for (int count = 0; count < 50; ++count) promoted.add(1000);
  promoted.add(2000);
  EXPECT_EQ(promoted.average(), 1100U);
}

TEST(TenuringThreshold, IsTheFirstAgeWhoseCumulativeSumExceedsTheTarget) {
  CollectionEvent event;
  event.survivor_bytes_by_age = {0, 100, 0, 100, 100};
  const auto threshold = [&](std::size_t target, unsigned cap) {
    event.desired_survivor_bytes = target;
    return tenuring_threshold(event, cap);
  };
  EXPECT_EQ(threshold(99, 15), 1U);
  EXPECT_EQ(threshold(100, 15), 3U);
  EXPECT_EQ(threshold(300, 15), 15U);
  EXPECT_EQ(threshold(300, 16), 16U);
  EXPECT_EQ(threshold(100, 2), 2U);
  EXPECT_EQ(threshold(0, 0), 0U);
}

// Collections of a program whose live data comes and goes at random.
void expect_capacities_within_bounds(const char* flags) {
  SCOPED_TRACE(flags);
  const Settings settings = resolve(Options::parse(flags), "", {.memory = 1024 * mib, .cpus = 1});
  HeapUsage usage;
  const std::size_t opaque_bytes = 0;
  Sizing sizing(settings, usage, opaque_bytes);
  std::mt19937 random;
  const auto up_to = [&](std::size_t limit) { return random() % (limit + 1); };

  for (int collection = 0; collection < 5000; ++collection) {
    usage.eden.used = usage.eden.capacity;
    bool was_enough = false;
    if (sizing.young_collection_is_safe()) {
      const std::size_t surviving = up_to(usage.eden.used + usage.survivor.used) >> up_to(6);
      usage.survivor.used = std::min(surviving, sizing.to_space());
      const std::size_t promoted = std::min(surviving - usage.survivor.used, sizing.promotion_room());
      usage.old.used += promoted;
      usage.eden.used = surviving - usage.survivor.used - promoted;
      was_enough = sizing.after_young(promoted) && usage.eden.used == 0;
    }
    if (!was_enough) {
      usage.old.used = usage.used() - (up_to(usage.used()) >> up_to(3));
      usage.eden.used = usage.survivor.used = 0;
      sizing.after_full(0);
    }
    ASSERT_LE(usage.old.used, usage.old.capacity);
    ASSERT_LE(usage.capacity(), settings.max_heap);
    ASSERT_GE(sizing.total(), settings.initial_heap);
    ASSERT_LE(sizing.total(), settings.max_heap);
  }
}

TEST(Sizing, CapacitiesStayBetweenTheInitialAndTheMaximumHeap) {
  for (const char* const flags :
       {"-Xmx2m", "-Xms8m -Xmx64m", "-Xms8m -Xmx64m -XX:NewRatio=1", "-Xms12m -Xmx64m -Xmn10m",
        "-Xms8m -Xmx64m -XX:-HandlePromotionFailure", "-Xms8m -Xmx64m -XX:MinHeapFreeRatio=0"}) {
    expect_capacities_within_bounds(flags);
  }
}

}  // namespace
}  // namespace tenure::internal
