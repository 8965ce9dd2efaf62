// What the harness asks of the memory manager under test. Each folder of collectors/ defines these.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace bench {

std::string collector_version();

// Fixes the heap at `heap_mib` and touches its pages; without a size, the collector sizes its own heap.
void start_collector(std::optional<std::size_t> heap_mib);

struct Totals {
  std::size_t allocated_bytes = 0;
  std::size_t young_collections = 0;
  std::size_t full_collections = 0;  // of old objects, whether concurrent or not
};

// The peers return nothing.
std::optional<Totals> totals_so_far();

// Collects and returns what is left. Tenure and HotSpot size the heaps, so the others return nothing.
std::optional<std::size_t> measure_live_bytes();

}  // namespace bench
