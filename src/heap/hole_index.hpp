#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "heap/extent_map.hpp"
#include "heap/regions.hpp"
#include "os/assert.hpp"

namespace tenure::internal {

// The shared regions that have holes and are in no thread's hands: a list for each size of largest hole.
class HoleIndex {
 public:
  explicit HoleIndex(const Regions& regions) : regions_(regions) {}

  void add(RegionIndex region) {
    RegionState& state = regions_.state(region);
    TENURE_ASSERT(!state.is_offered && state.largest_hole >= smallest_object &&
                  state.largest_hole < region_size);
    const std::size_t list = state.largest_hole / word_size;
    state.is_offered = true;
    state.previous_offered = RegionIndex::none;
    state.next_offered = is_empty(list) ? RegionIndex::none : heads_[list];
    if (!is_empty(list)) regions_.state(heads_[list]).previous_offered = region;
    heads_[list] = region;
    filled_[list / 64] |= std::uint64_t{1} << list % 64;
  }

  // Does nothing unless the region is here.
  void remove(RegionIndex region) {
    RegionState& state = regions_.state(region);
    if (!std::exchange(state.is_offered, false)) return;
    const std::size_t list = state.largest_hole / word_size;
    const RegionIndex previous = state.previous_offered;
    (previous == RegionIndex::none ? heads_[list] : regions_.state(previous).next_offered) =
        state.next_offered;
    if (state.next_offered != RegionIndex::none)
      regions_.state(state.next_offered).previous_offered = previous;
    if (heads_[list] == RegionIndex::none) filled_[list / 64] &= ~(std::uint64_t{1} << list % 64);
  }

  // It is up to the caller to reset `is_offered`.
  void forget_all() { filled_ = {}; }

  // Of the regions with a hole of `size` bytes, the one whose largest is smallest, or largest. Either may be
  // RegionIndex::none.
  [[nodiscard]] RegionIndex tightest_fit(std::size_t size) const {
    const std::size_t list = size / word_size;
    std::uint64_t mask = ~std::uint64_t{0} << list % 64;
    for (std::size_t word = list / 64; word < filled_.size(); ++word) {
      if (const std::uint64_t lists = filled_[word] & std::exchange(mask, ~std::uint64_t{0}); lists != 0)
        return heads_[word * 64 + static_cast<unsigned>(std::countr_zero(lists))];
    }
    return RegionIndex::none;
  }

  [[nodiscard]] RegionIndex loosest_fit(std::size_t size) const {
    for (std::size_t word = filled_.size(); word-- > 0;) {
      if (filled_[word] == 0) continue;
      const std::size_t list = word * 64 + static_cast<unsigned>(std::bit_width(filled_[word])) - 1;
      return list * word_size >= size ? heads_[list] : RegionIndex::none;
    }
    return RegionIndex::none;
  }

 private:
  static constexpr std::size_t list_count = region_size / word_size;

  [[nodiscard]] bool is_empty(std::size_t list) const { return (filled_[list / 64] >> list % 64 & 1) == 0; }

  const Regions& regions_;
  std::array<std::uint64_t, list_count / 64> filled_{};  // a bit for each list that is not empty
  std::array<RegionIndex, list_count> heads_{};
};

}  // namespace tenure::internal
