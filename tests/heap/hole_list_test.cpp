#include "heap/hole_list.hpp"

#include <random>

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class HoleListTest : public SpaceFixture {
 protected:
  [[nodiscard]] Offsets listed() const {
    Offsets found;
    holes.for_each([&](Span hole) { found.push_back(offsets_of(hole)); });
    return found;
  }

  // Lays out holes and objects in turn, of the sizes that the two functions give.
  void expect_listed(const auto& hole_size, const auto& object_size) {
    space.old.table.clear({base, base + region_size});
    Offsets expected;
    for (std::size_t next = 0; next < region_size;) {
      const std::size_t size = object_size();
      const std::size_t start = next + hole_size();
      const std::size_t hole_end = start + size <= region_size ? start : region_size;
      if (hole_end != next) expected.emplace_back(next, hole_end);
      if (hole_end == start && start != region_size) space.old.add(base + start, size);
      next = hole_end + size;
    }
    holes.find(space.old, base);
    EXPECT_EQ(listed(), expected);
  }

  HoleList holes;
};

TEST_F(HoleListTest, AnEmptyRegionIsOneHoleAndAFullOneHasNone) {
  holes.find(space.old, base);
  EXPECT_EQ(listed(), (Offsets{{0, region_size}}));
  expect_listed([] { return 0; }, [] { return smallest_object; });
  EXPECT_EQ(holes.size(), 0U);
}

TEST_F(HoleListTest, HasRoomForTheMostThatThereCanBe) {
  expect_listed([] { return word_size; }, [] { return smallest_object; });
  EXPECT_EQ(holes.size(), 1366U);
}

TEST_F(HoleListTest, FindsHolesOfAnySizeBetweenObjectsOfAnySize) {
  std::minstd_rand random(1);
  for (std::size_t most_words = 2; most_words < 300; ++most_words) {
    expect_listed([&] { return random() % most_words * word_size; },
                  [&] { return smallest_object + random() % most_words * word_size; });
  }
}

TEST_F(HoleListTest, CanLeaveOutTheStartOfTheRegion) {
  space.old.add(base + 32, 16);
  holes.find(space.old, base);
  holes.start_at(base + 64);
  EXPECT_EQ(listed(), (Offsets{{64, 64}, {64, region_size}}));
}

}  // namespace
}  // namespace tenure::internal
