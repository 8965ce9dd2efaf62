#include "policy/native_ledger.hpp"

#include <gtest/gtest.h>

namespace tenure::internal {
namespace {

TEST(NativeLedgerTest, GrowthCountsFromWhatCleanupLeftAfterTheCollection) {
  NativeLedger ledger;
  ledger.add(10 * mib);
  ledger.note_collection(CollectionKind::full);
  ledger.release(7 * mib);
  EXPECT_EQ(ledger.growth().since_any, 0U);
  ledger.add(2 * mib);
  ledger.note_collection(CollectionKind::young);
  ledger.add(1 * mib);

  const NativeLedger::Growth growth = ledger.growth();
  EXPECT_EQ(growth.since_any, 1 * mib);
  EXPECT_EQ(growth.since_full, 3 * mib);
  EXPECT_EQ(growth.left_by_full, 3 * mib);
}

TEST(NativeLedgerTest, SmallAmountsPassAMilestoneNowAndThenAndALargeOneIsLookedAtAgainAfterwards) {
  NativeLedger ledger;
  const auto declare = [&](std::size_t bytes) {
    const bool passes = ledger.passes_milestone(bytes);
    ledger.add(bytes);
    return passes;
  };
  int milestones = 0;
  for (std::size_t total = 0; total < mib; total += 64) milestones += declare(64) ? 1 : 0;
  EXPECT_EQ(milestones, 32);

  EXPECT_TRUE(declare(mib));
  EXPECT_TRUE(declare(1));
  EXPECT_FALSE(declare(1));
}

}  // namespace
}  // namespace tenure::internal
