// What the harness asks of the memory manager under test. Each folder of collectors/ defines these.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "harness/pauses.hpp"

namespace bench {

std::string collector_version();

// Fixes the heap at `heap_mib`; without a size, the collector sizes its own heap.
void start_collector(std::optional<std::size_t> heap_mib);

// Spares the run the first touch of each page of a fixed heap. Call it before the first allocation.
void touch_heap(std::size_t heap_bytes);

Pauses pauses_so_far();

// Collects and returns what is left. Heaps are sized by Tenure's figure, so the peers return nothing.
std::optional<std::size_t> measure_live_bytes();

}  // namespace bench
