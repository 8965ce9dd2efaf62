#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "heap/address.hpp"

namespace tenure::internal {

// The bytes that a generation can still take in a young collection, shared by all workers.
class alignas(64) Budget {
 public:
  void reset(std::size_t bytes) { remaining_.store(bytes, std::memory_order_relaxed); }

  // At least `needed` bytes, or none.
  std::size_t draw(std::size_t needed) {
    constexpr std::size_t usual_draw = 16 * kib;
    std::size_t remaining = remaining_.load(std::memory_order_relaxed);
    while (remaining >= needed) {
      const std::size_t drawn = std::min(std::max(usual_draw, needed), remaining);
      if (remaining_.compare_exchange_weak(remaining, remaining - drawn, std::memory_order_relaxed))
        return drawn;
    }
    return 0;
  }

 private:
  std::atomic<std::size_t> remaining_{0};
};

// One worker's share of a Budget.
class Allowance {
 public:
  explicit Allowance(Budget& budget) : budget_(budget) {}

  [[nodiscard]] TENURE_INLINE bool try_charge(std::size_t size) {
    if (size > left_) [[unlikely]] {
      const std::size_t more = budget_.draw(size - left_);
      if (more == 0) return false;
      drawn_ += more;
      left_ += more;
    }
    left_ -= size;
    return true;
  }

  // What has been charged since the last call.
  std::size_t take_total() { return std::exchange(drawn_, 0) - std::exchange(left_, 0); }

 private:
  std::size_t left_ = 0;
  std::size_t drawn_ = 0;
  Budget& budget_;
};

}  // namespace tenure::internal
