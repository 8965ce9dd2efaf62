#include "heap/extent_map.hpp"

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class ExtentMapTest : public SpaceFixture {
 protected:
  template <class Map>
  Offsets holes_of(const Map& extents) const {
    Offsets found;
    for (Span rest = region, hole; !(hole = extents.first_hole(rest)).empty(); rest.begin = hole.end)
      found.push_back(offsets_of(hole));
    return found;
  }

  std::vector<Address> overlapping(std::size_t begin, std::size_t end) const {
    std::vector<Address> found;
    map.for_each_overlapping({base + begin, base + end},
                             [&](const Object* object) { found.push_back(object->start() - base); });
    return found;
  }

  const ExtentMap& map = space.old;
  const Span region{base, base + region_size};
};

TEST_F(ExtentMapTest, TellsAdjacentObjectsOfEverySizeApart) {
  for (std::size_t size = smallest_object; size <= max_shared_size; size += word_size) {
    std::vector<Address> starts;
    for (Address start = base; start + size <= region.end && starts.size() < 65; start += size) {
      map.add(start, size);
      starts.push_back(start);
    }
    std::vector<Address> found;
    map.for_each_starting(region, [&](const Object* object) { found.push_back(object->start()); });
    ASSERT_EQ(found, starts) << size;
    ASSERT_EQ(map.first_hole(region).begin, starts.back() + size) << size;
    map.table.clear(region);
  }
}

TEST_F(ExtentMapTest, FindsAnObjectFromEachOfItsBytesAndFromNoOther) {
  for (const std::size_t size : {16, 504, 512, 520, 1040}) {
    for (const std::size_t offset : {0, 496, 504, 512}) {
      const Span extent{base + offset, base + offset + size};
      map.add(extent.begin, size);
      for (Address address = base; address < base + 2 * kib; ++address) {
        ASSERT_EQ(map.covering(address), extent.contains(address) ? Object::at(extent.begin) : nullptr)
            << size << " bytes at " << offset << ", from " << address - base;
      }
      map.table.clear(region);
    }
  }
}

TEST_F(ExtentMapTest, FindsHolesOfOneWordAndOfManyBlocks) {
  EXPECT_EQ(holes_of(map), (Offsets{{0, region_size}}));
  map.add(base + 8, 16);
  map.add(base + 32, 488);
  map.add(region.end - 16, 16);
  EXPECT_EQ(holes_of(map), (Offsets{{0, 8}, {24, 32}, {520, region_size - 16}}));
  EXPECT_EQ(map.start_of_hole(base + 20 * kib), base + 520);
  EXPECT_EQ(map.start_of_hole(region.end + 8), region.end);
}

TEST_F(ExtentMapTest, ARangeOverlapsWhatReachesIntoItByOneWord) {
  for (const std::size_t offset : {0, 264, 528, 792}) map.add(base + offset, 264);
  EXPECT_EQ(overlapping(256, 536), (std::vector<Address>{0, 264, 528}));
  EXPECT_EQ(overlapping(264, 528), (std::vector<Address>{264}));
  EXPECT_EQ(overlapping(1056, 2048), (std::vector<Address>{}));
}

TEST_F(ExtentMapTest, AUnionHasTheObjectsOfBothMaps) {
  space.old.add(base, 32);
  space.survivors.add(base + 32, 16);
  space.old.add(base + 64, 16);
  EXPECT_EQ(holes_of(space.occupied()), (Offsets{{48, 64}, {80, region_size}}));
  EXPECT_EQ(space.occupied().covering(base + 40), Object::at(base + 32));
}

}  // namespace
}  // namespace tenure::internal
