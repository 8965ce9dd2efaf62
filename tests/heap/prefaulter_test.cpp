#include "heap/prefaulter.hpp"

#include <cstddef>
#include <stop_token>
#include <thread>

#include <gtest/gtest.h>

#include "heap/regions.hpp"

namespace tenure::internal {
namespace {

class PrefaulterTest : public testing::Test {
 protected:
  static constexpr std::size_t heap_size = 64 * mib;

  PrefaulterTest() { EXPECT_TRUE(regions.commitment().cover(heap_size)); }

  // Returns how many pages are touched for it.
  std::size_t grow_to(std::size_t bytes) {
    prefaulter.note_frontier(begin + bytes);
    std::size_t pages = 0;
    for (; prefaulter.has_work(); ++pages) prefaulter.touch_next();
    return pages;
  }

  Regions regions{heap_size, false};
  const Address begin = align_up(regions.reservation().begin, os::huge_page_size);
  Prefaulter prefaulter{regions.commitment(), {begin, begin + heap_size}};
};

TEST_F(PrefaulterTest, LeavesASmallHeapAlone) {
  EXPECT_EQ(grow_to(16 * mib), 0);
  EXPECT_FALSE(prefaulter.take_call());
}

TEST_F(PrefaulterTest, CallsOnceAndTouchesOnceForEachPageOfGrowth) {
  EXPECT_EQ(grow_to(20 * mib), 3);
  EXPECT_TRUE(prefaulter.take_call());
  EXPECT_FALSE(prefaulter.take_call());

  EXPECT_EQ(grow_to(21 * mib), 1);
  EXPECT_TRUE(prefaulter.take_call());
  EXPECT_EQ(grow_to(22 * mib), 0);
  EXPECT_FALSE(prefaulter.take_call());
}

TEST_F(PrefaulterTest, FollowsALeapEitherWayAndStopsAtTheEnd) {
  EXPECT_EQ(grow_to(40 * mib), 3);
  EXPECT_EQ(grow_to(20 * mib), 3);
  EXPECT_EQ(grow_to(60 * mib), 1);
  EXPECT_EQ(grow_to(62 * mib), 0);
}

TEST(Commitment, CoversWhatIsAskedWhilePagesAreTouchedAndThenRegainsItsLead) {
  constexpr std::size_t size = 128 * mib;
  Regions regions(2 * size, false);
  Commitment& memory = regions.commitment();
  {
    const std::jthread toucher([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) memory.populate(regions.span_of(RegionIndex{}));
    });
    for (std::size_t bytes = region_size; bytes <= size; bytes += region_size) {
      ASSERT_TRUE(memory.cover(bytes));
      ASSERT_GE(memory.bytes(), bytes);
    }
  }
  ASSERT_TRUE(memory.cover(size));
  EXPECT_GE(memory.bytes(), size + Commitment::lead);
}

}  // namespace
}  // namespace tenure::internal
