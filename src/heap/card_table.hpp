// Where old objects may point at young ones.
#pragma once

#include <bit>
#include <cstdint>

#include "heap/side_table.hpp"

namespace tenure::internal {

inline constexpr std::size_t card_size = std::size_t{1} << detail::card_shift;

// Cards name objects to trace again rather than slots to trust, because a slot of a tagged union may hold
// a number by the time of the collection. A card that is dirty for no reason is harmless.
//
// A young collection cleans cards while its other workers record the pointers that remain. They record them
// with a value that cleaning spares, and that differs from the barrier's and from the last collection's.
class CardTable {
 public:
  explicit CardTable(Commitment& heap) : cards_(heap) {}

  [[nodiscard]] std::uint8_t* barrier_table() const { return cards_.entries(); }

  void dirty(Address address) const { store_relaxed(cards_[address], TENURE_DIRTY_CARD); }
  void dirty(Span span) const {
    for (Address card = align_down(span.begin, card_size); card < span.end; card += card_size) dirty(card);
  }
  [[nodiscard]] bool is_dirty(Address address) const { return cards_[address] != 0; }

  void clean_all(Span span) const { cards_.clear(span); }
  void release(Span span) const { cards_.release(span); }

  // ---- For a young collection, which calls take_dirty for every region ----

  void begin_collection() { spared_ ^= first_spared | second_spared; }

  void keep_dirty(Address address) const { store_relaxed(cards_[address], spared_); }

  // Calls visit(span) for each stretch of dirty cards, once it has cleaned them. `regions` is whole regions.
  template <class Visit>
  void take_dirty(Span regions, Visit visit) const {
    Span stretch;
    for (Address group = regions.begin; group < regions.end; group += sizeof(Group) * card_size) {
      auto* const cards = reinterpret_cast<Group*>(&cards_[group]);
      if (__atomic_load_n(cards, __ATOMIC_RELAXED) == 0) continue;
      for (Group rest = __atomic_fetch_and(cards, spared_ * each_card, __ATOMIC_RELAXED); rest != 0;
           rest &= rest - 1) {
        const Address card = group + static_cast<unsigned>(std::countr_zero(rest)) / 8 * card_size;
        if (card != stretch.end) {
          if (!stretch.empty()) visit(stretch);
          stretch.begin = card;
        }
        stretch.end = card + card_size;
      }
    }
    if (!stretch.empty()) visit(stretch);
  }

 private:
  using Group [[gnu::may_alias]] = std::uint64_t;
  static constexpr std::uint64_t each_card = 0x0101010101010101;

  // A card has at most one bit set.
  static constexpr std::uint8_t first_spared = TENURE_DIRTY_CARD << 1;
  static constexpr std::uint8_t second_spared = TENURE_DIRTY_CARD << 2;

  SideTable<std::uint8_t, detail::card_shift> cards_;
  std::uint8_t spared_ = first_spared;
};

}  // namespace tenure::internal
