#include "policy/growth_gauge.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "os/units.hpp"

namespace tenure::internal {
namespace {

// An allocator that keeps what is freed, under a program that collects when the gauge says so.
class GrowthGaugeTest : public testing::Test {
 protected:
  static constexpr std::size_t allowance = 8 * mib;
  static constexpr GrowthGauge::Rule rule{allowance, 0.5};

  // Returns the number of collections.
  int make(std::size_t objects, std::size_t size, bool is_garbage = true) {
    int collections = 0;
    for (; objects > 0; --objects) {
      resident = std::max(resident, in_use_ += size);
      gauge_.observe(static_cast<std::int64_t>(resident), ++made_);
      if (gauge_.pressure(rule) < 1) continue;
      gauge_.note_collection(rule, is_garbage);
      if (is_garbage) in_use_ = 0;
      ++collections;
    }
    return collections;
  }

  std::size_t resident = 0;

 private:
  GrowthGauge gauge_;
  std::size_t in_use_ = 0;
  std::size_t made_ = 0;
};

TEST_F(GrowthGaugeTest, ReusedMemoryHardlyCreeps) {
  make(100'000, 16 * kib);
  const std::size_t early = resident;
  EXPECT_LT(early, 2 * allowance);
  make(900'000, 16 * kib);
  EXPECT_LT(resident, early + allowance / 2);
}

TEST_F(GrowthGaugeTest, HeavierObjectsAreCollectedSooner) {
  make(100'000, kib);
  make(10'000, 256 * kib);
  EXPECT_LT(resident, 4 * allowance);
}

TEST_F(GrowthGaugeTest, ObjectsThatOwnNothingEndTheCollections) {
  make(20, mib);
  EXPECT_LT(make(100'000, 0), 24);
}

TEST_F(GrowthGaugeTest, WhatIsAliveCausesFewCollections) { EXPECT_LT(make(100'000, 100 * kib, false), 24); }

}  // namespace
}  // namespace tenure::internal
