#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include <tenure/stats.hpp>

namespace tenure::internal {

// Time that the collector took from one thread, outside a pause.
struct Slice {
  enum class Work : std::uint8_t { marking, sweeping, awaiting_cleanup };

  Work work;
  std::size_t id;  // of the concurrent collection, or else of the latest one
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds length;
  HeapUsage usage;
};

}  // namespace tenure::internal
