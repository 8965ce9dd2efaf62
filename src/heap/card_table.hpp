// Where the program has stored pointers since the last young collection, and where old objects may still
// point at young ones.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>

#include "heap/side_table.hpp"

namespace tenure::internal {

inline constexpr std::size_t card_size = std::size_t{1} << detail::card_shift;

// Some of the cards of one region.
struct RegionCards {
  using Bits = std::array<std::uint64_t, region_size / card_size / 64>;

  static void set(Bits& bits, Address address) {
    const std::size_t card = address % region_size / card_size;
    bits[card / 64] |= std::uint64_t{1} << card % 64;
  }

  static RegionCards of(Address address) {
    RegionCards cards{align_down(address, region_size)};
    set(cards.bits, address);
    return cards;
  }

  static RegionCards all_of(Address region) {
    RegionCards cards{region};
    cards.bits.fill(~std::uint64_t{0});
    return cards;
  }

  [[nodiscard]] std::size_t count() const {
    std::size_t sum = 0;
    for (const std::uint64_t word : bits) sum += static_cast<unsigned>(std::popcount(word));
    return sum;
  }

  // Calls visit(span) for each stretch of them, in address order.
  template <class Visit>
  TENURE_INLINE void for_each_stretch(Visit visit) const {
    Span stretch;
    for (std::size_t word = 0; word < bits.size(); ++word) {
      for (std::uint64_t rest = bits[word]; rest != 0; rest &= rest - 1) {
        const Address card = region + (word * 64 + static_cast<unsigned>(std::countr_zero(rest))) * card_size;
        if (card != stretch.end) {
          if (!stretch.empty()) visit(stretch);
          stretch.begin = card;
        }
        stretch.end = card + card_size;
      }
    }
    if (!stretch.empty()) visit(stretch);
  }

  Address region = 0;
  Bits bits{};
};

// Cards name objects to trace again rather than slots to trust, because a slot of a tagged union may hold
// a number by the time of the collection. A card that is dirty for no reason is harmless.
//
// A second table has a byte for each region with a dirty card, so that finding them takes next to no time in
// a heap of any size.
class CardTable {
 public:
  explicit CardTable(Commitment& heap) : cards_(heap, Commitment::Use::dense), regions_(heap) {}

  [[nodiscard]] std::uint8_t* barrier_cards() const { return cards_.entries(); }
  [[nodiscard]] std::uint8_t* barrier_regions() const { return regions_.entries(); }

  TENURE_INLINE void dirty(Address address) const {
    store_relaxed(cards_[address], TENURE_DIRTY_CARD);
    if (load_relaxed(regions_[address]) == 0) store_relaxed(regions_[address], TENURE_DIRTY_CARD);
  }
  void dirty(Span span) const {
    for (Address card = align_down(span.begin, card_size); card < span.end;) {
      dirty(card);
      const Address end = std::min(span.end, align_up(card + 1, region_size));
      for (card += card_size; card < end; card += card_size) store_relaxed(cards_[card], TENURE_DIRTY_CARD);
    }
  }
  [[nodiscard]] bool is_dirty(Address address) const {
    return cards_[address] != 0 && regions_[address] != 0;
  }

  void release(Span span) const { cards_.release(span); }

  // In a pause. Cleans the cards of `heap`, which begins where the heap does, and calls visit(cards) for each
  // region that had dirty ones, in address order.
  template <class Visit>
  void take_dirty(Span heap, Visit visit) const {
    constexpr std::size_t group_size = sizeof(Group) * region_size;
    for (Address group = heap.begin; group < heap.end; group += group_size) {
      for (Group rest = take(regions_[group]); rest != 0; rest &= rest - 1)
        visit(take_region(group + static_cast<unsigned>(std::countr_zero(rest)) / 8 * region_size));
    }
  }

 private:
  using Group [[gnu::may_alias]] = std::uint64_t;  // of eight entries, each 0 or 1
  static_assert(TENURE_DIRTY_CARD == 1);

  static Group take(std::uint8_t& first) {
    auto* const group = reinterpret_cast<Group*>(&first);
    const Group entries = __atomic_load_n(group, __ATOMIC_RELAXED);
    if (entries != 0) __atomic_store_n(group, 0, __ATOMIC_RELAXED);
    return entries;
  }

  [[nodiscard]] RegionCards take_region(Address region) const {
    constexpr std::uint64_t gathers_low_bits = 0x0102040810204080;  // of the bytes, into the top one
    RegionCards found{region};
    for (std::size_t word = 0; word < found.bits.size(); ++word) {
      const Span part{region + word * 64 * card_size, region + (word + 1) * 64 * card_size};
      std::array<std::uint64_t, 64 / sizeof(Group)> groups{};
      std::memcpy(groups.data(), &cards_[part.begin], sizeof groups);
      if (std::reduce(groups.begin(), groups.end(), std::uint64_t{0}, std::bit_or()) == 0) continue;
      for (std::size_t group = 0; group < groups.size(); ++group)
        found.bits[word] |= groups[group] * gathers_low_bits >> 56 << group * sizeof(Group);
      cards_.clear(part);
    }
    return found;
  }

  SideTable<std::uint8_t, detail::card_shift> cards_;
  SideTable<std::uint8_t, region_shift> regions_;
};

}  // namespace tenure::internal
