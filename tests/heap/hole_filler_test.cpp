#include "heap/hole_filler.hpp"

#include <algorithm>

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class HoleFillerTest : public SpaceFixture {
 protected:
  // A used region, whose holes are 0 to 32, 48 to 256, and 512 to 1024.
  HoleFillerTest() {
    take(1);
    Span{base, base + region_size}.fill(1);
    space.regions.state_at(base).is_stale = true;
    space.regions.state_at(base).largest_hole = 512;
    space.old.add(base + 32, 16);
    space.survivors.add(base + 256, 256);
    space.old.add(base + kib, region_size - kib);
    filler.enter(space, base);
  }

  std::size_t place(std::size_t size, std::size_t alignment = word_size) {
    EXPECT_TRUE(filler.find_room(space, size, alignment));
    return filler.bump(space, size, alignment)->start() - base;
  }

  bool are_all(std::size_t begin, std::size_t end, char value) const {
    const char* const bytes = reinterpret_cast<const char*>(base);
    return std::all_of(bytes + begin, bytes + end, [&](char byte) { return byte == value; });
  }

  Address top = 0;
  HoleFiller filler{top, Space::Purpose::new_objects};
};

TEST_F(HoleFillerTest, FillsEachHoleToItsLastWord) {
  EXPECT_EQ(place(16), 0U);
  EXPECT_EQ(place(16), 16U);
  EXPECT_EQ(place(208), 48U);
  EXPECT_FALSE(filler.is_at_last_hole());
  EXPECT_EQ(place(512), 512U);
  EXPECT_TRUE(filler.is_at_last_hole());
  EXPECT_FALSE(filler.find_room(space, 16, word_size));
}

TEST_F(HoleFillerTest, ZeroesTheHoleThatItTakesAndNothingElse) {
  EXPECT_EQ(place(64), 48U);
  EXPECT_TRUE(are_all(32, 48, 1));
  EXPECT_TRUE(are_all(48, 256, 0));
  EXPECT_TRUE(are_all(256, region_size, 1));
}

TEST_F(HoleFillerTest, LeavesFillersInWhatItSkips) {
  EXPECT_EQ(place(16), 0U);
  EXPECT_EQ(place(256), 512U);
  for (const auto& skipped : Offsets{{16, 32}, {48, 256}}) {
    ASSERT_TRUE(Object::at(base + skipped.first)->header().is_filler());
    EXPECT_EQ(offsets_of(Object::at(base + skipped.first)->extent()), skipped);
  }
  filler.leave(space);
  EXPECT_EQ(space.regions.state_at(base).frontier, 768);
}

TEST_F(HoleFillerTest, CountsThePaddingThatAlignsAPayload) {
  EXPECT_EQ(place(208, 64), 512 + 64 - header_size);
}

TEST_F(HoleFillerTest, SkipsNoMoreThanItIsAllowed) {
  EXPECT_EQ(place(16), 0U);
  EXPECT_FALSE(filler.find_room(space, 256, word_size, 216));
  EXPECT_TRUE(filler.find_room(space, 256, word_size, 224));
  EXPECT_EQ(place(256), 512U);
}

TEST_F(HoleFillerTest, KeepsItsHoleWhenNoOtherFits) {
  EXPECT_EQ(place(16), 0U);
  EXPECT_FALSE(filler.find_room(space, 520, word_size));
  EXPECT_EQ(place(16), 16U);
}

}  // namespace
}  // namespace tenure::internal
