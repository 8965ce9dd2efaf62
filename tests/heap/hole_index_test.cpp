#include "heap/hole_index.hpp"

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class HoleIndexTest : public SpaceFixture {
 protected:
  RegionIndex offer(std::size_t largest_hole) {
    const RegionIndex region = space.regions.take(1);
    space.regions.state(region).largest_hole = static_cast<std::uint16_t>(largest_hole);
    index.add(region);
    return region;
  }

  HoleIndex index{space.regions};
};

TEST_F(HoleIndexTest, FindsTheTightestAndTheLoosestFit) {
  EXPECT_EQ(index.loosest_fit(16), RegionIndex::none);
  const RegionIndex small = offer(16);
  const RegionIndex medium = offer(512);
  const RegionIndex large = offer(region_size - 16);
  EXPECT_EQ(index.tightest_fit(16), small);
  EXPECT_EQ(index.tightest_fit(24), medium);
  EXPECT_EQ(index.tightest_fit(512), medium);
  EXPECT_EQ(index.tightest_fit(520), large);
  EXPECT_EQ(index.loosest_fit(16), large);
  index.remove(large);
  EXPECT_EQ(index.loosest_fit(512), medium);
  EXPECT_EQ(index.loosest_fit(520), RegionIndex::none);
  EXPECT_EQ(index.tightest_fit(520), RegionIndex::none);
}

TEST_F(HoleIndexTest, RemovingOneOfSeveralEqualRegionsKeepsTheOthers) {
  for (std::size_t removed = 0; removed < 3; ++removed) {
    std::vector regions{offer(64), offer(64), offer(64)};
    index.remove(regions[removed]);
    index.remove(regions[removed]);
    regions.erase(regions.begin() + static_cast<std::ptrdiff_t>(removed));
    for (; !regions.empty(); regions.pop_back()) {
      ASSERT_EQ(index.tightest_fit(64), regions.back());
      index.remove(regions.back());
    }
    EXPECT_EQ(index.tightest_fit(16), RegionIndex::none);
  }
}

}  // namespace
}  // namespace tenure::internal
