#include "log/totals.hpp"

#include <gtest/gtest.h>

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

Stats stats_of(const Totals& totals) {
  Stats stats;
  totals.fill(stats);
  return stats;
}

void expect_at_most_two_percent_above(nanoseconds reported, nanoseconds exact) {
  EXPECT_GE(reported.count(), exact.count());
  EXPECT_LE((reported - exact).count(), exact.count() / 50);
}

TEST(Totals, StartAtZeroAndLeaveOtherMembersAlone) {
  Stats stats{.used_bytes = 7, .young_collections = 7, .p99_pause = 7ns, .spaces = {}};
  Totals().fill(stats);
  EXPECT_EQ(stats.young_collections, 0U);
  EXPECT_EQ(stats.p99_pause, 0ns);
  EXPECT_EQ(stats.used_bytes, 7U);
}

TEST(Totals, AddUpCollections) {
  Totals totals;
  totals.record({.pause = 1ms, .before = {}, .after = {}, .promoted_bytes = 100});
  totals.record({.pause = 5ms, .before = {}, .after = {}, .promoted_bytes = 20, .promotion_failed = true});
  totals.record({.kind = CollectionKind::full, .pause = 3ms, .before = {}, .after = {}});
  const Stats stats = stats_of(totals);
  EXPECT_EQ(stats.young_collections, 2U);
  EXPECT_EQ(stats.full_collections, 1U);
  EXPECT_EQ(stats.promoted_bytes, 120U);
  EXPECT_EQ(stats.promotion_failures, 1U);
  EXPECT_EQ(stats.total_pause, 9ms);
  EXPECT_EQ(stats.max_pause, 5ms);
  EXPECT_EQ(stats.p99_pause, 5ms);
}

TEST(Totals, AConcurrentCollectionIsAFullOneAndNoPause) {
  CollectionEvent concurrent{.kind = CollectionKind::full,
                             .before = {},
                             .after = {},
                             .is_concurrent = true,
                             .concurrent_time = 80ms};
  concurrent.references.weak.cleared = 4;
  Totals totals;
  totals.record({.pause = 2ms, .before = {}, .after = {}, .starts_concurrent = true});
  totals.record(concurrent);
  const Stats stats = stats_of(totals);
  EXPECT_EQ(stats.young_collections, 1U);
  EXPECT_EQ(stats.full_collections, 1U);
  EXPECT_EQ(stats.concurrent_collections, 1U);
  EXPECT_EQ(stats.references.weak.cleared, 4U);
  EXPECT_EQ(stats.total_pause, 2ms);
  EXPECT_EQ(stats.p50_pause, 2ms);  // a pause of zero would be the median
}

TEST(Totals, ASliceIsAPauseAndNoCollection) {
  Totals totals;
  totals.record({.pause = 1ms, .before = {}, .after = {}});
  for (const Slice::Work work : {Slice::Work::marking, Slice::Work::sweeping, Slice::Work::awaiting_cleanup})
    totals.record(Slice{.work = work, .id = 1, .start = 0ms, .length = 3ms, .usage = {}});
  const Stats stats = stats_of(totals);
  EXPECT_EQ(stats.young_collections + stats.full_collections, 1U);
  EXPECT_EQ(stats.concurrent_collections, 0U);
  EXPECT_EQ(stats.slices, 3U);
  EXPECT_EQ(stats.total_slice_time, 9ms);
  EXPECT_EQ(stats.total_pause, 10ms);
  EXPECT_EQ(stats.max_pause, 3ms);
  EXPECT_EQ(stats.p50_pause, 3ms);
}

TEST(Totals, AddUpEachKindOfReference) {
  const ReferenceStats each{{10, 1, 1us}, {20, 2, 2us}, {30, 3, 3us},
                            {40, 4, 4us}, {50, 5, 5us}, {60, 6, 6us}};
  Totals totals;
  totals.record({.before = {}, .after = {}, .references = each});
  totals.record({.kind = CollectionKind::full, .before = {}, .after = {}, .references = each});
  const ReferenceStats sum = stats_of(totals).references;
  unsigned position = 0;
  for (const ReferenceCounts& kind :
       {sum.soft, sum.weak, sum.finalizable, sum.phantom, sum.weak_pointer, sum.ephemeron}) {
    ++position;
    EXPECT_EQ(kind.discovered, 20 * position);
    EXPECT_EQ(kind.cleared, 2 * position);
    EXPECT_EQ(kind.time, position * 2us);
  }
}

TEST(Totals, PercentilesAreByNearestRank) {
  Totals totals;
  for (int i = 1; i <= 100; ++i) totals.record({.pause = i * i * i * 1us, .before = {}, .after = {}});
  const Stats stats = stats_of(totals);
  expect_at_most_two_percent_above(stats.p50_pause, 50 * 50 * 50us);
  expect_at_most_two_percent_above(stats.p90_pause, 90 * 90 * 90us);
  expect_at_most_two_percent_above(stats.p99_pause, 99 * 99 * 99us);
}

TEST(PauseHistogram, IsAccurateAtEveryMagnitude) {
  for (int bit = 0; bit < 63; ++bit) {
    for (const int offset : {-1, 0, 1}) {
      const nanoseconds pause((std::int64_t{1} << bit) + offset);
      PauseHistogram histogram;
      histogram.add(pause);
      histogram.add(nanoseconds::max());
      expect_at_most_two_percent_above(histogram.percentile(50), pause);
      EXPECT_EQ(histogram.percentile(51), nanoseconds::max());
    }
  }
}

}  // namespace
}  // namespace tenure::internal
