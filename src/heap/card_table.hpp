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
  explicit CardTable(Span heap) : current_(heap), previous_(heap) {}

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
    constexpr std::size_t stride = word_size * card_size;
    for (Address card = regions.begin; card < regions.end;) {
      if (card % stride == 0 && are_eight_clean(card)) {
        card += stride;
      } else if (previous_[card] == 0) {
        card += card_size;
      } else {
        const Address first = card;
        for (; card < regions.end && previous_[card] != 0; card += card_size) previous_[card] = 0;
        visit(Span{first, card});
      }
    }
  }

 private:
  [[nodiscard]] bool are_eight_clean(Address first_card) const {
    std::uint64_t cards = 0;
    std::memcpy(&cards, &previous_[first_card], sizeof cards);
    return cards == 0;
  }

  SideTable<std::uint8_t, detail::card_shift> current_;
  SideTable<std::uint8_t, detail::card_shift> previous_;
};

}  // namespace tenure::internal
