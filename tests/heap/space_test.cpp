#include "heap/space.hpp"

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class SpaceTest : public SpaceFixture {
 protected:
  char& first_byte(std::size_t region) const { return *reinterpret_cast<char*>(base + region * region_size); }

  Address claim(std::size_t size) { return space.claim(size, Space::Purpose::new_objects); }

  // As a sweep does, for a region whose old objects leave one hole, at its end.
  void take_back_with_hole(std::size_t region, std::size_t hole) {
    if (hole != region_size) space.old.add(base + region * region_size, region_size - hole);
    space.regions.state(region_numbered(region)).largest_hole = static_cast<std::uint16_t>(hole);
    space.take_back(region_numbered(region));
  }

  const std::size_t most_regions = space.regions.most_bytes() / region_size;
};

TEST_F(SpaceTest, RoomyHolesComeFirstAndSmallOnesOnlyWhenTheHeapNearsItsCapacity) {
  space.usage.old.capacity = 3 * region_size;
  take(2);
  take_back_with_hole(0, 128);
  take_back_with_hole(1, 8 * kib);
  for (const std::size_t region : {1, 2, 0, 3}) EXPECT_EQ(claim(16), base + region * region_size);
}

TEST_F(SpaceTest, EdenTakesAsManyWholeRegionsAsItHasEarnedAndLeavesTheHolesToWhatLasts) {
  space.usage.eden.capacity = 10 * region_size;
  take(2);
  take_back_with_hole(0, 4 * kib);
  take_back_with_hole(1, 8 * kib);
  space.spare_whole_regions(2 * region_size + 100);
  EXPECT_EQ(space.claim(16, Space::Purpose::lasting_objects), base);
  for (const std::size_t region : {2, 3, 1}) EXPECT_EQ(claim(16), base + region * region_size);
}

TEST_F(SpaceTest, RefusesOnceItHoldsAsMuchAsItMay) {
  take(most_regions);
  EXPECT_EQ(claim(16), 0U);
  EXPECT_TRUE(space.has_refused());
  take_back_with_hole(7, 256);
  EXPECT_EQ(claim(512), 0U);
  EXPECT_EQ(claim(256), base + 7 * region_size);
}

TEST_F(SpaceTest, ALoneSurvivorCostsAPageAndNotItsRegion) {
  take(most_regions);
  for (std::size_t region = 0; region < most_regions; ++region) take_back_with_hole(region, region_size - 16);
  EXPECT_NE(space.take_run(space.regions.most_bytes() * 3 / 4, true), nullptr);
  EXPECT_LE(space.regions.held_bytes(), space.regions.most_bytes());
  EXPECT_EQ(space.take_run(space.regions.most_bytes() / 4, true), nullptr);
}

TEST_F(SpaceTest, TrimmingZeroesTheHighestFreeRegionsAndNoneInUse) {
  take(100);
  for (std::size_t index = 0; index < 100; ++index) first_byte(index) = 1;
  space.regions.free({RegionIndex{}, 99});
  space.trim_to(0);
  EXPECT_EQ(first_byte(99), 1);
  EXPECT_EQ(first_byte(98), 0);

  take(99);
  for (std::size_t index = 0; index < 99; ++index)
    ASSERT_EQ(space.regions.state(region_numbered(index)).was_touched, first_byte(index) == 1) << index;
}

TEST_F(SpaceTest, TrimmingKeepsTheFreeRegionsThatAreWantedAndStillEmptiesThoseInUse) {
  take(200);
  for (std::size_t region = 0; region < 100; ++region) take_back_with_hole(region, region_size - 16);
  for (std::size_t region = 100; region < 200; ++region) first_byte(region) = 1;
  space.regions.free({region_numbered(100), 100});
  while (space.trim_a_little({.in_use = 0, .in_all = 200 * region_size})) {
  }
  EXPECT_LE(space.regions.held_bytes(), Regions::bytes_to_hold(0));
  for (std::size_t region = 100; region < 200; ++region) ASSERT_EQ(first_byte(region), 1) << region;
}

TEST_F(SpaceTest, ARunInFreshMemoryIsPaidForByTheFreeRegionsThatItCouldNotUse) {
  take(most_regions);
  first_byte(most_regions - 2) = 1;
  for (std::size_t index = most_regions % 2; index < most_regions; index += 2)
    space.regions.free({region_numbered(index), 1});
  const Object* const run = space.take_run(most_regions / 4 * region_size, true);
  EXPECT_EQ(run->start(), base + most_regions * region_size + run_offset);
  EXPECT_EQ(first_byte(most_regions - 2), 0);
}

TEST_F(SpaceTest, ARunIsFoundFromAnyOfItsRegionsAndFreesThemAll) {
  const Object* const run = space.take_run(3 * region_size, false);
  EXPECT_EQ(space.regions.in_use(), 4U);
  EXPECT_EQ(space.object_named_by(&first_byte(3)), run);
  take_back_with_hole(0, region_size);
  EXPECT_EQ(space.object_named_by(&first_byte(3)), nullptr);
  EXPECT_EQ(take(4), 0U);
}

}  // namespace
}  // namespace tenure::internal
