// Objects on their way from a pause to the threads that clean up after them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "heap/address.hpp"
#include "os/mapped_queue.hpp"

namespace tenure::internal {

// One thread at a time takes objects, while it keeps out a pause. Others may read meanwhile, but not add or
// drop.
class BatchQueue {
 public:
  using Position = std::uint64_t;  // counts every object ever added

  // Empties `objects`.
  void add(os::MappedVector<void*>& objects) {
    drop_taken();
    objects_.take_all(objects);
  }

  // There must be one.
  TENURE_INLINE void* take() {
    const Position position = taken();
    const void* const later = at(std::min(position + objects_fetched_ahead, added() - 1));
    __builtin_prefetch(static_cast<const std::byte*>(later) - header_size, 1);
    next_.store(position + 1, std::memory_order_relaxed);
    return at(position);
  }

  [[nodiscard]] Position taken() const { return next_.load(std::memory_order_relaxed); }
  [[nodiscard]] Position added() const { return first_ + objects_.size(); }

  [[nodiscard]] std::span<void*> waiting_between(Position begin, Position end) const {
    begin = std::clamp(taken(), begin, end);
    return objects_.items().subspan(begin - first_, end - begin);
  }

  void drop_taken() {
    objects_.drop(next_ - first_);
    first_ = next_;
  }

 private:
  static constexpr Position objects_fetched_ahead = 16;  // another core has written them last

  [[nodiscard]] void* at(Position position) const { return objects_.items()[position - first_]; }

  os::MappedQueue<void*> objects_;  // those before next_ may have been freed
  Position first_ = 0;
  std::atomic<Position> next_{0};
};

}  // namespace tenure::internal
