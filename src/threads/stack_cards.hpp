// The parts of stacks that a young collection has to scan, apart from those that threads have just worked in.
//
// Inline code makes and sets Roots only near the top of its own stack. Anywhere else the slow path dirties a
// card, and a collection keeps one dirty while it matters. So the depths of a stack, and a fiber that has not
// run, cost next to nothing. The table is hashed, and a card that is dirty for no reason is harmless.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "heap/address.hpp"

namespace tenure::internal {

class StackCards {
 public:
  static constexpr std::size_t card_size = 4 * kib;
  static constexpr std::size_t count = 32 * kib;

  void dirty(Address address) { store_relaxed(cards_[index_of(address)], true); }
  [[nodiscard]] bool is_dirty(Address address) const { return cards_[index_of(address)]; }

  // ---- In a pause ----

  // Going once round the table in this way brings up every part of every stack, evenly spread.
  void dirty_in_turn(std::size_t first, std::size_t length) {
    std::ranges::fill(std::span(cards_).subspan(first, length), true);
  }
  void clean_all() { cards_ = {}; }

 private:
  static std::size_t index_of(Address address) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (address / card_size * golden_ratio >> 32) * count >> 32;
  }

  std::array<bool, count> cards_{};
};

inline constinit StackCards stack_cards;

}  // namespace tenure::internal
