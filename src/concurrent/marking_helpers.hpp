// Lets threads join a concurrent marking that another one leads.
//
// Whoever marks keeps a pool stocked from the bottom of its stack. A helper takes a seat, marks from the
// pool, and before it leaves puts back all that it has not done. So a pause finds every seat empty.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "concurrent/mask_marker.hpp"

namespace tenure::internal {

class MarkingHelpers {
 public:
  MarkingHelpers(unsigned seats, const Space& space, RegionLocks& locks, const WaitingValues& waiting);

  // Also while a helper has some in its hands.
  [[nodiscard]] bool has_work() const { return has_work_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t marked_bytes() const { return marked_bytes_.load(std::memory_order_relaxed); }

  // For the leader, between its batches.
  void trade_with_leader(MaskMarker& leader);

  // For another thread, inside a RuntimeCall. False if it found no seat, or no work.
  template <class ShouldStop>
  bool help(ShouldStop should_stop) {
    for (Seat& seat : seats_) {
      const std::unique_lock lock(seat.mutex, std::try_to_lock);
      if (!lock.owns_lock()) continue;
      if (!join(seat.marker)) return false;
      while (mark_batch(seat.marker) && !should_stop()) {
      }
      leave(seat.marker);
      return true;
    }
    return false;
  }

  // In a pause.
  void clear();
  // Outside a pause, since it can be slow.
  void release_memory();

  // For fork. Nobody parks while holding one.
  template <class Visit>
  void for_each_mutex(Visit visit) {
    for (Seat& seat : seats_) visit(seat.mutex);
  }

 private:
  struct Seat {
    Seat(const Space& space, RegionLocks& locks, const WaitingValues& waiting)
        : marker(space, locks, waiting) {}

    MaskMarker marker;
    std::mutex mutex;
  };

  bool join(MaskMarker& helper);
  bool mark_batch(MaskMarker& helper);
  void leave(MaskMarker& helper);

  [[nodiscard]] bool is_worth_trading(const Targets& stack) const;
  // With the mutex.
  void trade(Targets& stack);
  void publish();

  std::deque<Seat> seats_;

  std::mutex mutex_;  // only for the leader, or from a seat
  Targets pool_;
  Targets for_leader_;
  unsigned at_work_ = 0;

  std::atomic<bool> is_stocked_{false};
  std::atomic<bool> has_some_for_leader_{false};
  std::atomic<bool> has_work_{false};
  std::atomic<std::size_t> marked_bytes_{0};
};

}  // namespace tenure::internal
