#pragma once

#include "gclog/log.hpp"

#include <cstddef>
#include <vector>

namespace tenure::gclog {

// Which of a run's events a timeline lists, as indices in order.
struct Selection {
  std::vector<std::size_t> collections;
  std::vector<std::size_t> pauses;
  std::vector<std::size_t> allocation_stalls;
  std::vector<std::size_t> times_to_safepoint;
};

Selection select_all(const Run& run);

// Of the events that a chart would draw on the same spot, only the most telling: the longest pause, the
// lowest size after collection. A run of ordinary length keeps them all.
Selection select_visible(const Run& run, const std::vector<bool>& floors);

}  // namespace tenure::gclog
