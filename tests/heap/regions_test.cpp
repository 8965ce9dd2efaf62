#include "heap/regions.hpp"

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

using RegionsTest = SpaceFixture;

TEST_F(RegionsTest, TakesTheLowestStretchThatIsLongEnough) {
  EXPECT_EQ(take(10), 0U);
  for (const std::size_t index : {1, 4, 5}) space.regions.free({region_numbered(index), 1});
  EXPECT_EQ(take(3), 10U);
  space.regions.free({region_numbered(6), 1});
  EXPECT_EQ(take(3), 4U);
  EXPECT_EQ(take(1), 1U);
}

TEST_F(RegionsTest, RefusesWhatTheReservationCannotHold) {
  EXPECT_EQ(take(space.regions.count() - 1), 0U);
  EXPECT_EQ(space.regions.take(2), RegionIndex::none);
  EXPECT_EQ(take(1), space.regions.count() - 1);
  EXPECT_EQ(space.regions.take(1), RegionIndex::none);
}

TEST_F(RegionsTest, OnlyTheWholePagesOfAHoleStopCountingAsHeld) {
  take(1);
  for (int repeat = 0; repeat < 2; ++repeat) {
    space.regions.release_pages({base + 8, base + 4 * page_size - 8});
    EXPECT_EQ(space.regions.held_bytes(), region_size - 2 * page_size);
  }
  space.regions.restore_pages(RegionIndex{});
  EXPECT_EQ(space.regions.held_bytes(), region_size);
}

TEST_F(RegionsTest, ReleasingPagesLeavesTheirNeighboursAlone) {
  take(1);
  Span{base, base + region_size}.fill(1);
  space.regions.release_pages({base + 8, base + region_size - 8});
  EXPECT_EQ(*reinterpret_cast<char*>(base + 7), 1);
  EXPECT_EQ(*reinterpret_cast<char*>(base + region_size - 8), 1);
}

}  // namespace
}  // namespace tenure::internal
