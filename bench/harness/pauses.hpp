// A summary of the times for which a program was held up, by the collector's clock or by its own.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

namespace bench {

struct Pauses {
  static Pauses of(std::vector<std::chrono::nanoseconds> lengths) {
    if (lengths.empty()) return {};
    std::ranges::sort(lengths);
    const auto by_nearest_rank = [&](std::size_t percent) {
      return lengths[((lengths.size() * percent) - 1) / 100];
    };
    return {.count = lengths.size(),
            .p50 = by_nearest_rank(50),
            .p99 = by_nearest_rank(99),
            .longest = lengths.back()};
  }

  std::size_t count = 0;
  std::chrono::nanoseconds p50{};
  std::chrono::nanoseconds p99{};
  std::chrono::nanoseconds longest{};
};

}  // namespace bench
