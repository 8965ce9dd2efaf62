// When the workloads of binary trees read the clock. java/TreeTicks.java is the twin.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "harness/stalls.hpp"

namespace bench {

constexpr unsigned tick_depth = 10;  // 2,047 nodes, which take a few microseconds

// Whether a recursion may finish this subtree without the clock, which keeps the test out of nearly all its
// calls. Reads the clock before each of the largest such subtrees.
inline bool tick_if_small(unsigned depth, StallLog& log) {
  if (depth == tick_depth) log.tick();
  return depth <= tick_depth;
}

// The period of a loop over forests that may be too small to read the clock themselves.
constexpr std::size_t forests_per_tick(std::uint32_t trees, unsigned depth) {
  return std::bit_floor(std::max<std::size_t>(1, ((std::size_t{1} << tick_depth) >> depth) / trees));
}

}  // namespace bench
