// The parts of Space, with no collector and no threads.
#include "heap/space.hpp"

#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace tenure::internal {
namespace {

using Offsets = std::vector<std::pair<std::size_t, std::size_t>>;

class SpacesTest : public testing::Test {
 protected:
  std::size_t take(std::size_t count) {
    return number(spaces.regions.take(RegionKind::old, count, count).value().first);
  }

  Offsets take_dirty_cards() {
    Offsets found;
    spaces.cards.flip();
    spaces.cards.take_dirty({base, base + 2 * region_size},
                            [&](Span dirty) { found.emplace_back(dirty.begin - base, dirty.end - base); });
    return found;
  }

  // A young object of one word, which is all that settling looks at.
  Object* resident_at(std::size_t offset) const {
    Object* const object = Object::at(base + offset);
    object->set_header(Header::of_new(TypeTable::index_of(detail::class_info<long>), Phase::whole));
    return object;
  }

  Space spaces{2 * mib, false, false};
  const Address base = spaces.regions.reservation().begin;
};

using RegionsTest = SpacesTest;
using CardTableTest = SpacesTest;
using MarkBitmapTest = SpacesTest;
using FixedSpaceTest = SpacesTest;
using MovingSpaceTest = SpacesTest;

TEST_F(RegionsTest, TakesTheLowestHoleThatIsLongEnough) {
  EXPECT_EQ(take(10), 0U);
  for (const std::size_t index : {1, 4, 5}) spaces.regions.free(region_numbered(index));
  EXPECT_EQ(take(3), 10U);
  spaces.regions.free(region_numbered(6));
  EXPECT_EQ(take(3), 4U);
  EXPECT_EQ(take(1), 1U);
}

TEST_F(RegionsTest, RefusesOnceHalfTheReservationIsInUse) {
  take(spaces.regions.reservation().size() / region_size / 2);
  EXPECT_FALSE(spaces.regions.take(RegionKind::old, 1, 1));
  spaces.regions.free(region_numbered(7));
  EXPECT_EQ(spaces.regions.take(RegionKind::old, 1, 8).value().count, 1U);
}

TEST_F(RegionsTest, TrimmingZeroesTheHighestFreeRegionsAndNoneInUse) {
  const auto first_byte = [&](std::size_t region) -> char& {
    return *reinterpret_cast<char*>(base + region * region_size);
  };
  take(100);
  for (std::size_t index = 0; index < 100; ++index) first_byte(index) = 1;
  for (std::size_t index = 0; index < 99; ++index) spaces.regions.free(region_numbered(index));
  spaces.regions.trim_to(0);
  EXPECT_EQ(first_byte(99), 1);
  EXPECT_EQ(first_byte(98), 0);

  take(99);
  for (std::size_t index = 0; index < 99; ++index)
    ASSERT_EQ(spaces.regions.state(region_numbered(index)).was_touched, first_byte(index) == 1) << index;
}

TEST_F(RegionsTest, ARunInFreshMemoryIsPaidForByTheHolesThatItCouldNotUse) {
  const std::size_t most = spaces.regions.reservation().size() / region_size / 2;
  take(most);
  char& in_last_hole = *reinterpret_cast<char*>(base + (most - 2) * region_size);
  in_last_hole = 1;
  for (std::size_t index = most % 2; index < most; index += 2) spaces.regions.free(region_numbered(index));
  EXPECT_EQ(take(most / 4), most);
  EXPECT_EQ(in_last_hole, 0);
}

TEST_F(CardTableTest, ReportsEachDirtyStretchOnce) {
  spaces.cards.dirty(base + 10);
  spaces.cards.dirty({base + 7 * card_size + 1, base + 9 * card_size + 1});
  spaces.cards.dirty(base + 2 * region_size - 1);
  EXPECT_EQ(take_dirty_cards(), (Offsets{{0, card_size},
                                         {7 * card_size, 10 * card_size},
                                         {2 * region_size - card_size, 2 * region_size}}));
  EXPECT_EQ(take_dirty_cards(), Offsets{});
  EXPECT_EQ(take_dirty_cards(), Offsets{});
}

TEST_F(CardTableTest, FindsWhatCoversTheStartOfACard) {
  const Address region = base + region_size;
  spaces.cards.record_extent({region, region + 40});
  spaces.cards.record_extent({region + 40, region + 3 * card_size});
  spaces.cards.record_extent({region + 3 * card_size, region + region_size});
  EXPECT_EQ(spaces.cards.covering_start(region + 100), region);
  EXPECT_EQ(spaces.cards.covering_start(region + 3 * card_size - 1), region + 40);
  EXPECT_EQ(spaces.cards.covering_start(region + region_size - 1), region + 3 * card_size);
}

TEST_F(MarkBitmapTest, TellsAdjacentObjectsOfEverySizeApart) {
  for (const bool shared : {false, true}) {
    for (std::size_t size = MarkBitmap::smallest_object; size <= max_moving_size; size += word_size) {
      const Span region{base, base + region_size};
      std::vector<Address> starts;
      for (Address start = base; start + size <= region.end && starts.size() < 65; start += size) {
        ASSERT_TRUE(spaces.marks.try_mark(start, size, shared));
        starts.push_back(start);
      }
      ASSERT_FALSE(spaces.marks.try_mark(starts.back(), size, shared));

      std::vector<Address> found;
      spaces.marks.for_each_marked(region, [&](const Object* object) { found.push_back(object->start()); });
      ASSERT_EQ(found, starts) << size;
      spaces.marks.clear(region);
    }
  }
}

TEST_F(FixedSpaceTest, FindsEachCellFromAnyAddressInItAndNoneInTheMargins) {
  for (std::size_t index = 0; index < cell_sizes.size(); ++index) {
    const auto size_class = static_cast<SizeClass>(index);
    Object* cell = spaces.fixed.take_free_cells(size_class);
    EXPECT_EQ(spaces.fixed.place_at(cell->start() - 1), nullptr);
    std::size_t count = 0;
    Address end = 0;
    for (; cell != nullptr; cell = FixedSpace::next_free_cell(cell), ++count) {
      end = cell->start() + cell_size(size_class);
      ASSERT_EQ(spaces.fixed.place_at(cell->start()), cell);
      ASSERT_EQ(spaces.fixed.place_at(end - 1), cell);
    }
    EXPECT_EQ(count, cells_per_region(size_class));
    EXPECT_EQ(spaces.fixed.place_at(end), nullptr);
  }
}

TEST_F(FixedSpaceTest, ASweptRunFreesAllItsRegions) {
  Object* const run = spaces.fixed.take_run(3 * region_size, RegionKind::run);
  resident_at(run->start() - base);
  EXPECT_EQ(spaces.fixed.footprint(run), 4 * region_size);
  EXPECT_EQ(spaces.fixed.place_at(base + 3 * region_size), run);
  spaces.fixed.sweep(RegionIndex{}, [](Object*, std::size_t) { return Fate::freed; });
  spaces.fixed.finish_sweeping();
  EXPECT_EQ(take(4), 0U);
}

TEST_F(MovingSpaceTest, AShortGapBetweenResidentsDoesNotHideALongOne) {
  ASSERT_EQ(spaces.moving.take_for_eden(kib, 1).begin, base);
  spaces.moving.settle(RegionIndex{}, std::vector{resident_at(512), resident_at(8 * kib)});
  const Span gap = spaces.moving.take_for_eden(kib, 1);
  EXPECT_EQ(gap.begin, base + 512 + 16);
  EXPECT_EQ(gap.end, base + 8 * kib);
}

TEST_F(MovingSpaceTest, AShortGapInOldDoesNotHideALongOne) {
  ASSERT_EQ(spaces.moving.take_for_old(kib).begin, base);
  spaces.moving.add_old_gap({base + 8, base + 8 * kib});
  spaces.moving.add_old_gap({base + 9 * kib, base + 9 * kib + card_size});
  const Span gap = spaces.moving.take_for_old(kib);
  EXPECT_EQ(gap.begin, base + card_size);
  EXPECT_EQ(gap.end, base + 8 * kib);
}

}  // namespace
}  // namespace tenure::internal
