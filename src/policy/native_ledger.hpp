// Native memory is mostly taken on one thread and released on another. So each total here is the difference
// of two sums that only grow, in cache lines of their own.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

#include <tenure/stats.hpp>

#include "heap/address.hpp"
#include "os/units.hpp"

namespace tenure::internal {

// As it was at some moment during the call.
inline std::size_t balance(const std::atomic<std::size_t>& added, const std::atomic<std::size_t>& released) {
  for (;;) {
    const std::size_t gone = released.load();
    const std::size_t rest = added.load() - gone;
    if (released.load() == gone) return rest;
  }
}

// The native memory that objects have declared, and how it has grown since the last collections.
class NativeLedger {
 public:
  struct Growth {
    std::size_t since_any;
    std::size_t since_full;
    std::size_t left_by_full;
  };

  [[nodiscard]] std::size_t declared() const { return balance(added_, released_); }

  Growth growth() {
    const std::size_t total = declared();
    const std::size_t left_by_full = lower(lowest_since_full_, total);
    return {total - lower(lowest_since_any_, total), total - left_by_full, left_by_full};
  }

  // Before `bytes` are added. False while they, and all since it was last true, are too few to matter.
  bool passes_milestone(std::size_t bytes) {
    const std::size_t added = added_.load();
    if (added + bytes - load_relaxed(last_milestone_) < bytes_per_milestone) return false;
    store_relaxed(last_milestone_, added);
    return true;
  }

  void add(std::size_t bytes) { added_ += bytes; }
  void release(std::size_t bytes) { released_ += bytes; }

  void note_collection(CollectionKind kind) {
    lowest_since_any_.store(declared());
    if (kind == CollectionKind::full) lowest_since_full_.store(declared());
  }

 private:
  static constexpr std::size_t bytes_per_milestone = 32 * kib;

  // Returns the lower of the two.
  static std::size_t lower(std::atomic<std::size_t>& lowest, std::size_t value) {
    std::size_t found = lowest.load();
    while (value < found && !lowest.compare_exchange_weak(found, value)) {
    }
    return std::min(found, value);
  }

  alignas(cache_line_size) std::atomic<std::size_t> added_{0};
  std::size_t last_milestone_ = 0;
  // What a collection finds dead is released a little later, so its effect shows here and not at its end.
  std::atomic<std::size_t> lowest_since_any_{0};
  std::atomic<std::size_t> lowest_since_full_{0};

  alignas(cache_line_size) std::atomic<std::size_t> released_{0};
};

// The process's, since a NativeBytes can outlive a heap.
inline constinit NativeLedger native_ledger;

// Direct buffers, whose bytes are among the declared ones too.
class DirectLedger {
 public:
  [[nodiscard]] std::size_t bytes() const { return balance(reserved_bytes_, released_bytes_); }
  [[nodiscard]] std::size_t buffers() const { return balance(reservations_, releases_); }
  [[nodiscard]] std::size_t releases() const { return releases_.load(); }

  // For one buffer. False if all would then exceed the limit.
  bool try_reserve(std::size_t bytes, std::size_t limit) {
    std::size_t released = known_released_bytes_.load();
    for (;;) {
      std::size_t reserved = reserved_bytes_.load();
      if (bytes <= subtract_or_zero(limit, reserved - released)) {
        if (reserved_bytes_.compare_exchange_weak(reserved, reserved + bytes)) break;
      } else if (const std::size_t latest = released_bytes_.load(); latest != released) {
        known_released_bytes_.store(released = latest);
      } else {
        return false;
      }
    }
    ++reservations_;
    return true;
  }

  void release(std::size_t bytes) {
    ++releases_;
    released_bytes_ += bytes;
  }

 private:
  alignas(cache_line_size) std::atomic<std::size_t> reserved_bytes_{0};
  std::atomic<std::size_t> reservations_{0};
  std::atomic<std::size_t> known_released_bytes_{0};  // brought up to date only at the limit

  alignas(cache_line_size) std::atomic<std::size_t> released_bytes_{0};
  std::atomic<std::size_t> releases_{0};
};

inline constinit DirectLedger direct_ledger;

}  // namespace tenure::internal
