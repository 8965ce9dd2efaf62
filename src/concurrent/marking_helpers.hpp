// Lets threads join a concurrent marking that another one leads.
//
// A helper takes a seat, marks from the TargetSet, and before it leaves puts back all that it has not done.
// So a pause finds every seat empty.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "concurrent/mask_marker.hpp"

namespace tenure::internal {

class MarkingHelpers {
 public:
  MarkingHelpers(unsigned seats, const Space& space, TargetSet& targets, RegionLocks& locks,
                 const WaitingValues& waiting);

  // In a helper's hands, in the set, or for the leader. It may be on its way between those.
  [[nodiscard]] bool has_work() const {
    return is_any_at_work() || !targets_.empty() || is_any_at_work() || has_some_for_leader_;
  }
  [[nodiscard]] std::size_t marked_bytes() const { return marked_bytes_.load(std::memory_order_relaxed); }

  // Between the leader's batches: gives it what only it can mark.
  void hand_over_to(MaskMarker& leader);

  // For another thread, inside a RuntimeCall. False if it found no seat, or no work.
  template <class ShouldStop>
  bool help(ShouldStop should_stop) {
    if (targets_.empty()) return false;
    for (Seat& seat : seats_) {
      const std::unique_lock lock(seat.mutex, std::try_to_lock);
      if (!lock.owns_lock()) continue;
      ++at_work_;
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
    Seat(const Space& space, TargetSet& targets, RegionLocks& locks, const WaitingValues& waiting)
        : marker(space, targets, locks, waiting) {}

    MaskMarker marker;
    std::mutex mutex;
  };

  [[nodiscard]] bool is_any_at_work() const { return at_work_ != 0; }
  bool mark_batch(MaskMarker& helper) const;
  void leave(MaskMarker& helper);

  const TargetSet& targets_;
  std::deque<Seat> seats_;
  std::atomic<unsigned> at_work_{0};
  std::atomic<std::size_t> marked_bytes_{0};

  std::mutex mutex_;  // only for the leader, or from a seat
  Targets for_leader_;
  std::atomic<bool> has_some_for_leader_{false};
};

}  // namespace tenure::internal
