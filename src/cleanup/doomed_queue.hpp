// Dead objects on their way from a pause to the threads that run their destructors.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

#include "heap/object.hpp"
#include "os/mapped_queue.hpp"

namespace tenure::internal {

// Several threads may take objects at once, inside a RuntimeCall. The rest is for when none can.
class DoomedQueue {
 public:
  using Position = std::uint64_t;  // counts every object ever added

  struct Taken {
    Object* object;
    bool is_last;
  };

  // Empties `objects`, which become a *batch*. Returns the batch's end.
  Position add(os::MappedVector<Object*>& objects) {
    drop_taken();
    objects_.take_all(objects);
    return first_ + objects_.size();
  }

  // For one thread at a time, until it gets the last object of the batch.
  Taken take(Position batch_end) {
    const Position position = next_.fetch_add(1, std::memory_order_relaxed);
    return {at(position), position + 1 == batch_end};
  }

  // For any thread. Null in place of the batch's last object, which is left to take().
  Object* take_unless_last(Position batch_end) {
    for (Position position = next_.load(std::memory_order_relaxed); position + 1 < batch_end;) {
      __builtin_prefetch(at(std::min(position + objects_fetched_ahead, batch_end - 1)), 1);
      if (next_.compare_exchange_weak(position, position + 1, std::memory_order_relaxed)) return at(position);
    }
    return nullptr;
  }

  [[nodiscard]] Position taken() const { return next_.load(std::memory_order_relaxed); }

  [[nodiscard]] std::span<Object* const> waiting() const { return objects_.items().subspan(next_ - first_); }

  void drop_taken() {
    objects_.drop(next_ - first_);
    first_ = next_;
  }

 private:
  static constexpr Position objects_fetched_ahead = 16;  // another core has written them last

  [[nodiscard]] Object* at(Position position) const { return objects_.items()[position - first_]; }

  os::MappedQueue<Object*> objects_;  // those before next_ may have been freed
  Position first_ = 0;
  std::atomic<Position> next_{0};
};

}  // namespace tenure::internal
