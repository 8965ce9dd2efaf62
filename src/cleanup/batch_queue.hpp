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

// Several threads may take objects at once, inside a RuntimeCall. The rest is for when none can.
class BatchQueue {
 public:
  using Position = std::uint64_t;  // counts every object ever added

  struct Taken {
    void* object;
    bool is_last;
  };

  // Empties `objects`, which become a *batch*. Returns the batch's end.
  Position add(os::MappedVector<void*>& objects) {
    drop_taken();
    objects_.take_all(objects);
    return added();
  }

  // For one thread at a time, until it gets the last object of the batch.
  Taken take(Position batch_end) {
    const Position position = next_.fetch_add(1, std::memory_order_relaxed);
    return {at(position), position + 1 == batch_end};
  }

  // For any thread. Null in place of the batch's last object, which is left to take().
  void* take_unless_last(Position batch_end) {
    for (Position position = next_.load(std::memory_order_relaxed); position + 1 < batch_end;) {
      const void* const later = at(std::min(position + objects_fetched_ahead, batch_end - 1));
      __builtin_prefetch(static_cast<const std::byte*>(later) - header_size, 1);
      if (next_.compare_exchange_weak(position, position + 1, std::memory_order_relaxed)) return at(position);
    }
    return nullptr;
  }

  // In place of the take() that would get the last object.
  void skip_to(Position batch_end) { next_.store(batch_end, std::memory_order_relaxed); }

  [[nodiscard]] Position taken() const { return next_.load(std::memory_order_relaxed); }
  [[nodiscard]] Position added() const { return first_ + objects_.size(); }

  // Neither may be below a value that taken() has had since the last drop_taken().
  [[nodiscard]] std::span<void*> between(Position begin, Position end) const {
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
