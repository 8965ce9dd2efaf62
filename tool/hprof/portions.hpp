#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hprof/dump.hpp"

namespace tenure::hprof {

// The bytes that are put down to the objects of one kind.
struct Portion {
  std::uint64_t count = 0;
  std::uint64_t size = 0;
  Node largest = 0;
  std::uint64_t largest_size = 0;
};

class Portions {
 public:
  explicit Portions(const Dump& dump) : dump_(dump), by_kind_(dump.kind_count()) {}

  void add(Node node, std::uint64_t size) {
    Portion& portion = by_kind_[dump_.kind_of(node).number];
    portion.size += size;
    if (portion.count++ > 0 && size <= portion.largest_size) return;
    portion.largest = node;
    portion.largest_size = size;
  }

  // In descending order.
  [[nodiscard]] std::vector<Portion> largest(std::size_t most) && {
    std::erase_if(by_kind_, [](const Portion& portion) { return portion.count == 0; });
    std::ranges::sort(by_kind_, [](const Portion& a, const Portion& b) {
      return std::pair(b.size, a.largest) < std::pair(a.size, b.largest);
    });
    by_kind_.resize(std::min(most, by_kind_.size()));
    return std::move(by_kind_);
  }

 private:
  const Dump& dump_;
  std::vector<Portion> by_kind_;
};

}  // namespace tenure::hprof
