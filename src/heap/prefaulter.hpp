// Touches the next few huge pages of a growing heap, so that a spare core does it and not the program. The
// first touch of a page costs about as much as filling it with objects, and in a virtual machine many times
// more.
#pragma once

#include <atomic>

#include "heap/address.hpp"
#include "heap/commitment.hpp"

namespace tenure::internal {

class Prefaulter {
 public:
  // It stays within `heap`, and does nothing if that is empty.
  Prefaulter(const Commitment& memory, Span heap) : memory_(memory), heap_(heap) {}

  // Eden has been given memory that was never touched, up to this address.
  void note_frontier(Address frontier);

  // True once for each huge page by which the heap grows, after its first few.
  [[nodiscard]] bool take_call() {
    return is_called_.load(std::memory_order_relaxed) && is_called_.exchange(false);
  }

  // These two are for one thread. A page can take milliseconds, but need not hold up a pause.
  [[nodiscard]] bool has_work() const { return next_to_touch() != 0; }
  void touch_next();

 private:
  [[nodiscard]] Address next_to_touch() const;

  const Commitment& memory_;
  const Span heap_;
  std::atomic<Address> above_frontier_{0};  // the first huge page there
  std::atomic<bool> is_called_{false};
  Address touched_end_ = 0;
};

}  // namespace tenure::internal
