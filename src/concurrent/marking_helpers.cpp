#include "concurrent/marking_helpers.hpp"

#include <utility>

namespace tenure::internal {

MarkingHelpers::MarkingHelpers(unsigned seats, const Space& space, TargetSet& targets, RegionLocks& locks,
                               const WaitingValues& waiting)
    : targets_(targets) {
  while (seats_.size() < seats) seats_.emplace_back(space, targets, locks, waiting);
}

void MarkingHelpers::hand_over_to(MaskMarker& leader) {
  if (!leader.others.empty() || !has_some_for_leader_) return;
  const std::lock_guard lock(mutex_);
  leader.others.swap(for_leader_);
  has_some_for_leader_ = false;
}

// False if there is no more to do.
bool MarkingHelpers::mark_batch(MaskMarker& helper) const {
  std::ptrdiff_t budget = MaskMarker::batch_size;
  helper.mark(budget);
  helper.found.flush();
  return helper.has_taken() || os::spin_until([&] { return !targets_.empty(); });
}

void MarkingHelpers::leave(MaskMarker& helper) {
  helper.put_back();
  marked_bytes_ += std::exchange(helper.marked_bytes, 0);
  const std::lock_guard lock(mutex_);
  for_leader_.take_all(helper.others);
  has_some_for_leader_ = !for_leader_.empty();
  --at_work_;
}

void MarkingHelpers::clear() {
  for_leader_.clear();
  has_some_for_leader_ = false;
  marked_bytes_ = 0;
}

void MarkingHelpers::release_memory() { for_leader_.reset(); }

}  // namespace tenure::internal
