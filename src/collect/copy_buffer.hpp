// Where a young collection puts the objects that it copies.
#pragma once

#include <algorithm>
#include <atomic>

#include "collect/prefetch.hpp"
#include "heap/spaces.hpp"

namespace tenure::internal {

// The bytes that a generation can still take, shared by all workers.
class alignas(64) Budget {
 public:
  void reset(std::size_t bytes) { remaining_.store(bytes, std::memory_order_relaxed); }

  // At least `needed` bytes, or none.
  std::size_t draw(std::size_t needed) {
    constexpr std::size_t usual_draw = 16 * kib;
    std::size_t remaining = remaining_.load(std::memory_order_relaxed);
    while (remaining >= needed) {
      const std::size_t drawn = std::clamp(usual_draw, needed, remaining);
      if (remaining_.compare_exchange_weak(remaining, remaining - drawn, std::memory_order_relaxed))
        return drawn;
    }
    return 0;
  }

 private:
  std::atomic<std::size_t> remaining_{0};
};

enum class Destination : bool { survivor, old };

// One worker's share of a Budget, and the memory that it is filling.
template <Destination destination>
class CopyBuffer {
 public:
  CopyBuffer(Spaces& spaces, Budget& budget) : spaces_(spaces), budget_(budget) {}

  // For an object that joins the generation without moving.
  [[nodiscard]] TENURE_INLINE bool try_charge(std::size_t size) {
    if (size > allowance_ && !draw(size)) [[unlikely]]
      return false;
    allowance_ -= size;
    return true;
  }

  // Null if the generation is full.
  TENURE_INLINE Object* allocate(std::size_t size) {
    if (!try_charge(size)) return nullptr;
    if (size > free_.size() && !refill(size)) [[unlikely]] {
      allowance_ += size;
      return nullptr;
    }
    __builtin_prefetch(Object::at(free_.begin + stream_prefetch_distance), 1);
    free_.begin += size;
    return Object::at(free_.begin - size);
  }

  // After the workers have stopped. Returns the bytes that this one added to the generation.
  std::size_t finish() {
    destination == Destination::old ? spaces_.moving.add_old_gap(free_) : spaces_.moving.fill(free_);
    const std::size_t used = drawn_ - allowance_;
    free_ = {};
    drawn_ = allowance_ = 0;
    out_of_regions_ = false;
    return used;
  }

 private:
  bool draw(std::size_t size) {
    const std::size_t drawn = budget_.draw(size - allowance_);
    drawn_ += drawn;
    allowance_ += drawn;
    return drawn != 0;
  }

  __attribute__((noinline)) bool refill(std::size_t size) {
    if (out_of_regions_) return false;
    MovingSpace& space = spaces_.moving;
    destination == Destination::old ? space.fill_old(free_) : space.fill(free_);
    const std::lock_guard lock(spaces_.mutex);
    free_ = destination == Destination::old ? space.take_for_old(size) : space.take_for_survivors(size);
    out_of_regions_ = free_.empty();
    return !out_of_regions_;
  }

  Span free_;
  std::size_t allowance_ = 0;
  std::size_t drawn_ = 0;
  bool out_of_regions_ = false;
  Spaces& spaces_;
  Budget& budget_;
};

}  // namespace tenure::internal
