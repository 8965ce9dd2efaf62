#include "heap/zeroer.hpp"

#include <algorithm>
#include <mutex>
#include <span>

#include <gtest/gtest.h>

namespace tenure::internal {
namespace {

class ZeroerTest : public testing::Test {
 protected:
  static constexpr std::size_t resident = 100;
  static constexpr std::size_t claimed = 64;

  // All are free, and have been written to.
  ZeroerTest() {
    const std::lock_guard lock(space.mutex);
    const RegionRun all{space.regions.take(resident), resident};
    space.regions.span_of(all).fill(1);
    space.regions.free(all);
    space.whole_regions_claimed = claimed;
  }

  [[nodiscard]] bool is_zero(std::size_t region) const {
    const Address begin = space.regions.span_of(region_numbered(region)).begin;
    return std::ranges::all_of(std::span(reinterpret_cast<const char*>(begin), region_size),
                               [](char byte) { return byte == 0; });
  }

  void finish() {
    while (zeroer.has_work()) zeroer.zero_some();
  }

  Space space{resolve(Options::parse("-Xmx8m"), "", {.cpus = 1})};
  Zeroer zeroer{space};
};

TEST_F(ZeroerTest, ZeroesAsManyAsWereClaimedAndSparesTheirTakerTheWork) {
  zeroer.plan(true);
  finish();
  for (std::size_t region = 0; region < resident; ++region) {
    ASSERT_EQ(number(space.regions.take(1)), region);
    EXPECT_EQ(is_zero(region), region < claimed) << region;
    EXPECT_EQ(space.regions.state(region_numbered(region)).is_stale, region >= claimed) << region;
  }
}

TEST_F(ZeroerTest, StopsWhereItMeetsTheProgram) {
  constexpr std::size_t taken = 20;
  zeroer.plan(true);
  zeroer.zero_some();
  space.regions.take(taken);
  finish();
  for (std::size_t region = 0; region < claimed; ++region)
    EXPECT_EQ(is_zero(region), region >= taken) << region;
}

TEST_F(ZeroerTest, ARegionIsStaleAgainOnceItHasBeenUsed) {
  zeroer.plan(true);
  finish();
  space.regions.free({space.regions.take(1), 1});
  EXPECT_TRUE(space.regions.state(space.regions.take(1)).is_stale);
}

TEST_F(ZeroerTest, HasNoWorkWithoutASpareCoreOrAfterFewClaims) {
  zeroer.plan(false);
  EXPECT_FALSE(zeroer.has_work());
  space.whole_regions_claimed = 2;
  zeroer.plan(true);
  EXPECT_FALSE(zeroer.has_work());
}

}  // namespace
}  // namespace tenure::internal
