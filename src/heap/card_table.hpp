// Where old objects may point at young ones.
#pragma once

#include <cstdint>
#include <cstring>

#include "heap/side_table.hpp"

namespace tenure::internal {

inline constexpr std::size_t card_size = std::size_t{1} << detail::card_shift;

// Cards name objects to trace again rather than slots to trust, because a slot of a tagged union may hold
// a number by the time of the collection. A card that is dirty for no reason is harmless.
//
// There are two tables. A young collection reads and cleans the one that the barrier has been writing, and
// records the pointers that remain in the other, so its workers never race to clean and dirty one card.
class CardTable {
 public:
  explicit CardTable(Commitment& heap) : current_(heap), previous_(heap) {}

  [[nodiscard]] std::uint8_t* barrier_table() const { return current_.entries(); }

  void dirty(Address address) const { store_relaxed(current_[address], TENURE_DIRTY_CARD); }
  void dirty(Span span) const {
    for (Address card = align_down(span.begin, card_size); card < span.end; card += card_size) dirty(card);
  }
  [[nodiscard]] bool is_dirty(Address address) const { return current_[address] != 0; }

  void clean_all(Span span) const { current_.clear(span); }

  void release(Span span) const {
    current_.release(span);
    previous_.release(span);
  }

  // Starts a young collection, which must then call take_dirty for every region.
  void flip() { current_.swap(previous_); }

  // Calls visit(span) for each stretch of cards that was dirty before the flip. `regions` is whole regions.
  template <class Visit>
  void take_dirty(Span regions, Visit visit) const {
    for (Address card = regions.begin;
         (card = find({card, regions.end}, TENURE_DIRTY_CARD)) != regions.end;) {
      const Span dirty{card, find({card, regions.end}, 0)};
      previous_.clear(dirty);
      visit(dirty);
      card = dirty.end;
    }
  }

 private:
  // The first card that had this value before the flip, or the span's end.
  [[nodiscard]] Address find(Span span, std::uint8_t value) const {
    const void* const first = &previous_[span.begin];
    const void* const found = std::memchr(first, value, span.size() / card_size);
    return found != nullptr ? span.begin + (address_of(found) - address_of(first)) * card_size : span.end;
  }

  SideTable<std::uint8_t, detail::card_shift> current_;
  SideTable<std::uint8_t, detail::card_shift> previous_;
};

}  // namespace tenure::internal
