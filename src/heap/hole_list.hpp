#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "heap/extent_map.hpp"

namespace tenure::internal {

// The holes of one region, in address order. Listing all at once takes far fewer branches that the processor
// cannot guess than a search for each.
class HoleList {
 public:
  [[nodiscard]] TENURE_INLINE std::size_t size() const { return size_; }
  [[nodiscard]] TENURE_INLINE Span operator[](std::size_t index) const {
    return {region_ + edges_[2 * index] * word_size, region_ + edges_[2 * index + 1] * word_size};
  }

  template <class Visit>
  TENURE_INLINE void for_each(Visit visit) const {
    for (std::size_t index = 0; index < size_; ++index) visit((*this)[index]);
  }

  template <class Map>
  void find(const Extents<Map>& objects, Address region) {
    std::size_t count = 0;
    std::uint64_t last_bits = 0;
    std::uint64_t last_covered = ~std::uint64_t{0};
    for (std::size_t word = 0; word < words_per_region; word += 64) {
      const std::uint64_t bits = static_cast<const Map&>(objects).bits(region + word * word_size);
      const std::uint64_t covered = bits | bits << 1 | std::exchange(last_bits, bits) >> 63;
      count = add_edges(count, word, covered ^ (covered << 1 | std::exchange(last_covered, covered) >> 63));
    }
    edges_[count] = words_per_region;
    region_ = region;
    size_ = (count + 1) / 2;
  }

  void assume_empty(Address region) {
    edges_[0] = 0;
    edges_[1] = words_per_region;
    region_ = region;
    size_ = 1;
  }

  // Leaves out what lies below `address`. A hole may become empty.
  void start_at(Address address) {
    const auto word = static_cast<std::uint16_t>((address - region_) / word_size);
    for (std::size_t index = 0; index < 2 * size_ && edges_[index] < word; ++index) edges_[index] = word;
  }

  void truncate(std::size_t size) { size_ = size; }

 private:
  static constexpr std::size_t words_per_region = region_size / word_size;
  static constexpr std::size_t edges_per_step = 4;

  // Each step writes as many, and so also some past the end.
  TENURE_INLINE std::size_t add_edges(std::size_t count, std::size_t word, std::uint64_t edges) {
    constexpr std::uint64_t spares_a_test = std::uint64_t{1} << 63;
    const std::size_t end = count + static_cast<unsigned>(std::popcount(edges));
    do {
#pragma GCC unroll 4
      for (std::size_t step = 0; step < edges_per_step; ++step, edges &= edges - 1)
        edges_[count++] = static_cast<std::uint16_t>(word + std::countr_zero(edges | spares_a_test));
    } while (count < end);
    return end;
  }

  Address region_ = 0;
  std::size_t size_ = 0;
  // In words: where the first begins, where it ends, and so on. An object and a hole take three at least.
  std::array<std::uint16_t, 2 * (words_per_region / 3 + 1) + edges_per_step> edges_;
};

}  // namespace tenure::internal
