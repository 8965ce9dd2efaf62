#include "concurrent/target_set.hpp"

#include <vector>

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class TargetSetTest : public SpaceFixture {
 protected:
  using Addresses = std::vector<Address>;

  TargetSetTest() { take(3); }

  [[nodiscard]] Address target(std::size_t region, std::size_t offset) const {
    return base + region * region_size + offset + header_size;
  }

  void add(Addresses addresses) { set.add_unreached(addresses); }

  Addresses take_all() {
    Targets taken;
    while (!set.empty()) set.take_some(taken);
    return {taken.begin(), taken.end()};
  }

  TargetSet set{space};
};

TEST_F(TargetSetTest, GivesEachOnceByRegionInTurnAndThenByAddress) {
  add({target(2, 4096), target(0, 32), target(2, 16), target(0, 32), target(0, 0)});
  EXPECT_EQ(take_all(), (Addresses{target(2, 16), target(2, 4096), target(0, 0), target(0, 32)}));
  EXPECT_EQ(take_all(), Addresses{});
}

TEST_F(TargetSetTest, LeavesOutWhatIsReachedBeforeOrMeanwhile) {
  space.reached.add(target(0, 0) - header_size, smallest_object);
  add({target(0, 0), target(0, 16), target(0, 32)});
  space.reached.add(target(0, 16) - header_size, smallest_object);
  EXPECT_EQ(take_all(), Addresses{target(0, 32)});
}

TEST_F(TargetSetTest, LeavesOutWhatIsYoungOrInNoRegion) {
  space.regions.flag_map().add(target(1, 0), RegionFlags::young);
  space.old.add(target(1, 16) - header_size, smallest_object);
  add({0, base, target(1, 0), target(1, 16), target(3, 16), space.regions.reservation().end + 64});
  EXPECT_EQ(take_all(), Addresses{target(1, 16)});
}

// A slot that is in doubt may hold these, and the word before each is in an old region.
TEST_F(TargetSetTest, LeavesOutTheStartOfAYoungOrFreeRegion) {
  space.regions.flag_map().add(target(1, 0), RegionFlags::young);
  add({base + region_size, base + 3 * region_size});
  EXPECT_TRUE(set.empty());
}

TEST_F(TargetSetTest, ClearingLeavesNoTrace) {
  add({target(0, 0), target(1, 0)});
  set.clear();
  add({target(0, 16)});
  EXPECT_EQ(take_all(), Addresses{target(0, 16)});
}

}  // namespace
}  // namespace tenure::internal
