#include "heap/card_table.hpp"

#include "heap/space_fixture.hpp"

namespace tenure::internal {
namespace {

class CardTableTest : public SpaceFixture {
 protected:
  Offsets take_dirty_cards() {
    Offsets found;
    space.cards.take_dirty({base, base + 2 * region_size}, [&](const RegionCards& cards) {
      cards.for_each_stretch([&](Span dirty) { found.push_back(offsets_of(dirty)); });
    });
    return found;
  }
};

TEST_F(CardTableTest, ReportsEachDirtyStretchOnce) {
  space.cards.dirty(base + 10);
  space.cards.dirty({base + 7 * card_size + 1, base + 9 * card_size + 1});
  space.cards.dirty(base + 2 * region_size - 1);
  EXPECT_EQ(take_dirty_cards(), (Offsets{{0, card_size},
                                         {7 * card_size, 10 * card_size},
                                         {2 * region_size - card_size, 2 * region_size}}));
  EXPECT_EQ(take_dirty_cards(), Offsets{});
  EXPECT_EQ(take_dirty_cards(), Offsets{});
}

TEST_F(CardTableTest, ACardThatACollectionDirtiesAgainIsLeftForTheNext) {
  space.cards.dirty(base);
  space.cards.take_dirty({base, base + region_size},
                         [&](const RegionCards& /*cards*/) { space.cards.dirty(base + card_size); });
  EXPECT_EQ(take_dirty_cards(), (Offsets{{card_size, 2 * card_size}}));
  EXPECT_EQ(take_dirty_cards(), Offsets{});
}

TEST_F(CardTableTest, EachCardOfARegionIsFoundAlone) {
  for (Address offset = region_size; offset < 2 * region_size; offset += card_size) {
    space.cards.dirty(base + offset + 8);
    EXPECT_EQ(take_dirty_cards(), (Offsets{{offset, offset + card_size}}));
  }
}

}  // namespace
}  // namespace tenure::internal
