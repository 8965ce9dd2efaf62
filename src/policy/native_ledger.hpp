#pragma once

#include <atomic>
#include <cstddef>

#include <tenure/stats.hpp>

#include "heap/address.hpp"

namespace tenure::internal {

// The native memory that objects have declared, and how it has grown since the last collections.
class NativeLedger {
 public:
  struct Growth {
    std::size_t since_any;
    std::size_t since_full;
    std::size_t left_by_full;
  };

  [[nodiscard]] std::size_t declared() const { return declared_.load(); }

  [[nodiscard]] Growth growth() const {
    const std::size_t total = declared();
    const std::size_t left_by_full = lowest_since_full_.load();
    return {subtract_or_zero(total, lowest_since_any_.load()), subtract_or_zero(total, left_by_full),
            left_by_full};
  }

  void add(std::size_t bytes) { declared_ += bytes; }

  void release(std::size_t bytes) {
    const std::size_t remaining = declared_ -= bytes;
    lower(lowest_since_any_, remaining);
    lower(lowest_since_full_, remaining);
  }

  void note_collection(CollectionKind kind) {
    lowest_since_any_.store(declared());
    if (kind == CollectionKind::full) lowest_since_full_.store(declared());
  }

 private:
  static void lower(std::atomic<std::size_t>& lowest, std::size_t value) {
    for (std::size_t found = lowest.load(); value < found && !lowest.compare_exchange_weak(found, value);) {
    }
  }

  std::atomic<std::size_t> declared_{0};
  // What a collection finds dead is released a little later, so its effect shows here and not at its end.
  std::atomic<std::size_t> lowest_since_any_{0};
  std::atomic<std::size_t> lowest_since_full_{0};
};

// The process's, since a NativeBytes can outlive a heap.
inline constinit NativeLedger native_ledger;

// Those of direct buffers, which are among the declared bytes too.
struct DirectLedger {
  std::atomic<std::size_t> bytes{0};
  std::atomic<std::size_t> buffers{0};
  std::atomic<std::size_t> releases{0};
};

inline constinit DirectLedger direct_ledger;

}  // namespace tenure::internal
