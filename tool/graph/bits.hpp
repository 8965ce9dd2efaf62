#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "graph/buffer.hpp"

namespace tenure::graph {

// A set of numbers below a bound.
struct Bits {
  Bits() = default;
  explicit Bits(std::size_t bound) : words((bound / 64) + 1) {}

  [[nodiscard]] bool contains(std::size_t number) const {
    return (words[number / 64] >> (number % 64) & 1) != 0;
  }
  void insert(std::size_t number) { words[number / 64] |= std::uint64_t{1} << (number % 64); }

  // In ascending order.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::size_t index = 0; index < words.size(); ++index) {
      for (std::uint64_t word = words[index]; word != 0; word &= word - 1)
        visit((index * 64) + static_cast<std::size_t>(std::countr_zero(word)));
    }
  }

  Buffer<std::uint64_t> words;
};

}  // namespace tenure::graph
