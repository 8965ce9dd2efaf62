#include "concurrent/marking_helpers.hpp"

#include <algorithm>
#include <utility>

#include "collect/work_exchange.hpp"

namespace tenure::internal {

MarkingHelpers::MarkingHelpers(unsigned seats, const Space& space, RegionLocks& locks,
                               const WaitingValues& waiting) {
  while (seats_.size() < seats) seats_.emplace_back(space, locks, waiting);
}

bool MarkingHelpers::is_worth_trading(const Targets& stack) const {
  return is_stocked_.load(std::memory_order_relaxed) ? stack.empty() : stack.size() > 1 && !seats_.empty();
}

void MarkingHelpers::trade(Targets& stack) {
  if (stack.empty()) {
    const std::size_t share = std::min((pool_.size() + 1) / 2, largest_gift);
    stack.append({pool_.end() - share, share});
    pool_.truncate(pool_.size() - share);
  } else if (pool_.empty()) {
    give_oldest(stack, pool_);
  }
  publish();
}

void MarkingHelpers::publish() {
  is_stocked_.store(!pool_.empty(), std::memory_order_relaxed);
  has_some_for_leader_.store(!for_leader_.empty(), std::memory_order_relaxed);
  has_work_.store(!pool_.empty() || !for_leader_.empty() || at_work_ != 0, std::memory_order_relaxed);
}

void MarkingHelpers::trade_with_leader(MaskMarker& leader) {
  const bool takes_others = leader.others.empty() && has_some_for_leader_.load(std::memory_order_relaxed);
  if (!takes_others && !is_worth_trading(leader.stack)) return;
  const std::lock_guard lock(mutex_);
  if (takes_others) leader.others.swap(for_leader_);
  trade(leader.stack);
}

bool MarkingHelpers::join(MaskMarker& helper) {
  const std::lock_guard lock(mutex_);
  if (pool_.empty()) return false;
  ++at_work_;
  trade(helper.stack);
  return true;
}

bool MarkingHelpers::mark_batch(MaskMarker& helper) {
  std::ptrdiff_t budget = MaskMarker::batch_size;
  helper.mark(budget);
  if (helper.stack.empty()) os::spin_until([&] { return is_stocked_.load(std::memory_order_relaxed); });
  if (is_worth_trading(helper.stack)) {
    const std::lock_guard lock(mutex_);
    trade(helper.stack);
  }
  return !helper.stack.empty();
}

void MarkingHelpers::leave(MaskMarker& helper) {
  marked_bytes_ += std::exchange(helper.marked_bytes, 0);
  const std::lock_guard lock(mutex_);
  pool_.take_all(helper.stack);
  for_leader_.take_all(helper.others);
  --at_work_;
  publish();
}

void MarkingHelpers::clear() {
  pool_.clear();
  for_leader_.clear();
  marked_bytes_.store(0);
  publish();
}

void MarkingHelpers::release_memory() {
  pool_.reset();
  for_leader_.reset();
}

}  // namespace tenure::internal
