#include "heap/header.hpp"

#include <gtest/gtest.h>

namespace tenure::internal {
namespace {

constexpr auto last_type = TypeIndex{(1U << type_index_bits) - 1};
constexpr std::uint32_t hash = 0x7fff'ffff;

constexpr Header hashed(Header header) { return Header(header.bits() | Header::of_filler(hash).bits()); }

TEST(Header, ItsPartsDoNotDisturbEachOther) {
  const Header fresh = hashed(Header::of_new(last_type, Phase::whole));
  const Header changed =
      fresh.aged().with_pin(true).with_anchor(true).with_awaited(true).with_phase(Phase::inert);
  EXPECT_EQ(changed.type_index(), last_type);
  EXPECT_EQ(changed.upper_half(), hash);
  EXPECT_EQ(changed.age(), 1U);
  EXPECT_TRUE(changed.is_pinned());
  EXPECT_TRUE(changed.is_anchored());
  EXPECT_TRUE(changed.is_awaited());
  EXPECT_EQ(changed.phase(), Phase::inert);
  EXPECT_FALSE(changed.is_forwarded());
}

TEST(Header, AgeStopsAtItsMaximum) {
  Header header = Header::of_new(last_type, Phase::whole);
  for (int count = 0; count < 20; ++count) header = header.aged();
  EXPECT_EQ(header.age(), max_age);
  EXPECT_EQ(header.phase(), Phase::whole);
}

TEST(Header, ADoomedObjectIsYoungAgainButKeepsItsIdentity) {
  const Header doomed = hashed(Header::of_new(last_type, Phase::whole)).aged().doomed();
  EXPECT_EQ(doomed.bits(), hashed(Header::of_new(last_type, Phase::doomed)).with_anchor(true).bits());
}

TEST(Header, OnlyThePhasesThatMakeMustFinishAreUnfinished) {
  for (const Phase phase : {Phase::unfinished, Phase::watched})
    EXPECT_TRUE(Header::of_new(last_type, phase).is_unfinished());
  for (const Phase phase : {Phase::whole, Phase::doomed, Phase::inert})
    EXPECT_FALSE(Header::of_new(last_type, phase).is_unfinished());
}

TEST(Header, APinOrAnAnchorForbidsMoving) {
  const Header header = Header::of_new(last_type, Phase::whole);
  EXPECT_TRUE(header.may_move());
  EXPECT_FALSE(header.with_pin(true).may_move());
  EXPECT_FALSE(header.with_anchor(true).may_move());
}

}  // namespace
}  // namespace tenure::internal
