#include "policy/policy.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "policy/native_ledger.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t stress_collections_per_full = 10;

// Less native memory than this is not worth a collection, however small the heap.
constexpr std::size_t least_native_for_young = 16 * mib;

constexpr std::size_t fewest_types_to_unload = 1024;
constexpr std::size_t most_types_to_unload = 32768;

// The eighths of the free heap that soft referents may keep. A cache that overflowed the last time is
// larger than the heap, and is cut further so that it does not need another full collection at once.
constexpr std::size_t usual_soft_share = 7;
constexpr std::size_t overflowing_soft_share = 4;
constexpr std::size_t last_soft_share = 2;

// Of the survivors. Promoting all would only pile up their finalizers and actions, to be traced in every
// pause.
bool mostly_await_cleanup(const CollectionEvent& event) {
  constexpr std::size_t usual_size = 128;
  const std::size_t awaiting = event.references.finalizable.cleared + event.references.phantom.cleared;
  return awaiting * usual_size > event.promoted_bytes + event.after.survivor.used;
}

}  // namespace

Policy::Policy(const Settings& settings, Space& space) : goal(settings), settings_(settings), space_(space) {
  sizing_.limit_eden(eden_fit_.largest_eden());
}

std::optional<Demand> Policy::demand_for_stress() {
  const std::size_t interval = settings_.options.stress_interval;
  const std::size_t count = ++stressed_allocations_;
  if (count % interval != 0) return std::nullopt;
  return Demand{CollectionCause::stress,
                count / interval % stress_collections_per_full == 0 ? Effort::full : Effort::young};
}

// Native memory gets the allowance that the heap's own objects have: an Eden's worth between young
// collections. Those start a concurrent one in time, if Old is large enough for that.
std::optional<Demand> Policy::demand_for_native_memory() const {
  const NativeLedger::Growth growth = native_ledger.growth();
  if (growth.since_any <= least_native_for_young && growth.since_full <= 2 * least_native_for_young)
    return std::nullopt;

  const std::lock_guard lock(space_.mutex);
  if (pacer_.native_pressure() > 1) return Demand{CollectionCause::native_memory, Effort::full};
  if (growth.since_any > std::max(least_native_for_young, space_.usage.eden.capacity))
    return Demand{CollectionCause::native_memory, Effort::young};
  return std::nullopt;
}

std::optional<Demand> Policy::demand_for_resources() const {
  const std::lock_guard lock(space_.mutex);
  const bool is_concurrent = sizing_.suits_concurrent() && !soft_cache_overflows_;
  if (resources_.old_descriptor_pressure() > 1 || (!is_concurrent && resources_.old_memory_pressure() > 1))
    return Demand{CollectionCause::native_memory, Effort::full};
  if (resources_.wants_young()) return Demand{.cause = CollectionCause::native_memory, .is_early = true};
  return std::nullopt;
}

// A type takes about a kilobyte outside the heap, so released ones are worth a full collection when they
// weigh about what the heap does, or threaten to fill the type table.
std::optional<Demand> Policy::demand_for_released_types() const {
  const std::size_t released = TypeTable::released_since_unloading();
  if (released < fewest_types_to_unload) return std::nullopt;
  const std::lock_guard lock(space_.mutex);
  if (released < std::min(most_types_to_unload, space_.usage.old.used / kib)) return std::nullopt;
  return Demand{CollectionCause::type_unloading, Effort::full};
}

// Only a sweep frees the entries of dead objects, and the table must not fill with those.
std::optional<Demand> Policy::demand_for_unaligned_entries() const {
  if (space_.unaligned_entries_since_full < detail::NarrowWord::unaligned_blocks.size() / 8)
    return std::nullopt;
  return Demand{CollectionCause::allocation_failure, Effort::full};
}

// Not if a flag says how objects are to age.
bool Policy::may_promote_all() const {
  const bool ageing_is_fixed = settings_.young_is_fixed || settings_.survivor_is_fixed ||
                               settings_.options.max_tenuring_threshold != Options().max_tenuring_threshold;
  return !ageing_is_fixed && !sizing_.is_nearly_full();
}

// A byte that is promoted costs a share of the next marking: what is alive, over what is free.
double Policy::break_even_survival() const {
  return std::max(0.25,
                  static_cast<double>(sizing_.live_after_full()) / static_cast<double>(sizing_.total()));
}

bool Policy::is_young_worthwhile() const {
  const HeapUsage& usage = space_.usage;
  // If Eden ended early for want of holes, those that Old's garbage would leave may well be the larger prize.
  const std::size_t promoted = subtract_or_zero(usage.old.used, sizing_.live_after_full());
  if (space_.has_refused() && promoted > usage.eden.used) return false;
  return sizing_.young_collection_is_safe();
}

// To a concurrent collection they are alive: see collect/listed_roots.hpp.
bool Policy::suspects_listed_cycles() const {
  return TypeTable::any_lists_roots() &&
         sizing_.live_after_full() > bytes_for_cycles_ + goal.scale(4 * mib) &&
         RootSet::get().rough_cell_count(RootKind::strong) > roots_after_full_ + roots_after_full_ / 4;
}

std::optional<Effort> Policy::next_effort(const Demand& demand, const std::optional<Outcome>& last) const {
  if (!last) {
    const bool is_due_anyway = demand.cause == CollectionCause::native_memory ||
                               (demand.cause == CollectionCause::allocation_failure && !demand.is_early);
    const bool is_for_cycles = is_due_anyway && suspects_listed_cycles();
    return std::max(demand.least, is_young_worthwhile() && !is_for_cycles ? Effort::young : Effort::full);
  }
  if (last->effort == Effort::young) return Effort::full;
  if (last->effort == Effort::full_clearing_soft) return std::nullopt;
  if (last->effort == Effort::full && !overhead_limit_.is_exceeded()) {
    // Freeing what is dead already comes before giving up what is merely soft.
    if (last->cleanup_is_pending && demand.can_wait_for_cleanup) return std::nullopt;
    if (last->kept_rationed_soft) return Effort::full_keeping_less_soft;
  }
  return Effort::full_clearing_soft;
}

std::optional<Plan> Policy::next(const Demand& demand, const std::optional<Outcome>& last,
                                 std::int64_t oldest_soft_timestamp) const {
  const std::optional<Effort> effort = next_effort(demand, last);
  if (!effort) return std::nullopt;
  Plan plan{*effort, {oldest_soft_timestamp}, demand.old_bytes, demand.is_early};
  if (effort == Effort::young) {
    const bool has_room = sizing_.promotion_room() >= space_.usage.eden.used + space_.usage.survivor.used;
    const bool is_automatic = demand.cause == CollectionCause::allocation_failure || demand.is_early;
    if (!is_automatic || !may_promote_all() || !has_room || space_.has_refused()) return plan;
    plan.budget = goal.for_young_trace();
    plan.skips_trace = eden_fit_.skips_trace();
  } else if (effort == Effort::full_clearing_soft) {
    plan.soft = {};
  } else if (effort == Effort::full_keeping_less_soft) {
    plan.soft = ration_soft(demand, oldest_soft_timestamp, last_soft_share);
  } else if (effort == Effort::full && demand.cause == CollectionCause::allocation_failure) {
    plan.soft = ration_soft(demand, oldest_soft_timestamp,
                            soft_cache_overflows_ ? overflowing_soft_share : usual_soft_share);
  }
  return plan;
}

SoftRetention Policy::ration_soft(const Demand& demand, std::int64_t oldest_timestamp,
                                  std::size_t eighths) const {
  const std::size_t room = subtract_or_zero(
      settings_.max_heap - (settings_.young_is_fixed ? settings_.max_young : 0), demand.old_bytes);
  const bool may_be_short = space_.usage.used() > room / 8 * eighths;
  return {oldest_timestamp, may_be_short ? room : SoftRetention::no_limit, eighths};
}

bool Policy::may_end_pause(const Demand& demand, const Outcome& last) const {
  if (last.effort == Effort::young) return last.old_has_room;
  return demand.cause != CollectionCause::allocation_failure || !overhead_limit_.is_exceeded();
}

void Policy::fit_eden(const CollectionEvent& event, const Plan& plan, const Outcome& outcome,
                      std::chrono::nanoseconds running_time) {
  if (plan.skips_trace) return eden_fit_.note_skipped(event);
  if (!outcome.has_traced) return eden_fit_.note_overrun(event);
  const bool may_skip = may_promote_all() && outcome.dead_roots == 0 && !mostly_await_cleanup(event);
  eden_fit_.note_traced(event, running_time, may_skip ? break_even_survival() : 1);
}

void Policy::record(const CollectionEvent& event, const Plan& plan, const Outcome& outcome) {
  native_ledger.note_collection(event.kind);
  resources_.note_collection(event);
  overhead_limit_.record(event);
  has_other_causes_ |= event.kind == CollectionKind::young &&
                       event.cause != CollectionCause::allocation_failure && !plan.is_early;
  if (event.kind == CollectionKind::full) {
    roots_after_full_ = RootSet::get().rough_cell_count(RootKind::strong) - outcome.dead_roots;
    bytes_for_cycles_ = event.after.old.used * (outcome.dead_roots > roots_after_full_ / 8 ? 2 : 4);
  }
  if (plan.budget && event.cause == CollectionCause::native_memory)
    plan.skips_trace ? eden_fit_.note_skipped(event) : eden_fit_.note_early(event);
  last_pause_ = event.pause;
  const std::chrono::nanoseconds running_time =
      event.start - std::exchange(last_pause_end_, event.start + event.pause);
  if (event.cause == CollectionCause::allocation_failure && event.kind == CollectionKind::young &&
      !plan.is_early) {
    sizing_.forecast().note_pause(event, running_time);
    fit_eden(event, plan, outcome, running_time);
  }
  if (outcome.effort == Effort::full_keeping_less_soft) soft_cache_overflows_ = true;
  if (outcome.effort == Effort::full && event.cause == CollectionCause::allocation_failure)
    soft_cache_overflows_ = outcome.refused_rationed_soft;
  // A concurrent collection cannot ration soft referents, so it would keep the whole cache.
  pacer_.hold_back(soft_cache_overflows_);
}

void Policy::record_concurrent(const CollectionEvent& event) {
  native_ledger.note_collection(event.kind);
  resources_.note_collection(event);
  overhead_limit_.reset();
  pacer_.end();
}

void Policy::size_next_eden(const Demand& demand) {
  std::size_t limit = eden_fit_.largest_eden();
  // Promoting all has to mark each object then.
  if (space_.marking() == OldMarking::complete)
    limit = std::min(limit, std::max(goal.scale(2 * mib), space_alignment));
  // The pacer cannot act between the steps in which Old grows. A trace that is given up is one too.
  const std::size_t free = subtract_or_zero(sizing_.total(), sizing_.live_after_full());
  if (sizing_.suits_concurrent()) {
    const std::size_t rest = subtract_or_zero(sizing_.total(), space_.usage.old.used);
    limit = std::min(limit, std::max({free / 32, eden_fit_.skips_trace() ? 0 : rest / 4, space_alignment}));
  }
  // Leaving small holes unused is worth a share of the free heap, though it brings the next marking forward.
  space_.least_roomy_bytes =
      sizing_.suits_concurrent() ? region_size / 2 * (free / kib) / (sizing_.total() / kib) : 0;
  sizing_.limit_eden(sizing_.is_nearly_full() ? std::numeric_limits<std::size_t>::max() : limit);
  if (!settings_.young_is_fixed) sizing_.divide_again(demand.old_bytes);
  // No card will be read, unless a collection comes for another cause, and that would have to scan all of
  // Old.
  if (eden_fit_.skips_trace() && may_promote_all() && space_.marking() != OldMarking::running &&
      !has_other_causes_ && native_ledger.declared() == 0)
    space_.keeps_cards = false;
}

TimeBudget Policy::budget_for_concurrent_work(unsigned failed_endings) const {
  TimeBudget budget = goal.for_concurrent_work();
  budget.at_least +=
      (budget.at_least + std::chrono::microseconds(1)) * ((1 << std::min(failed_endings / 8, 16U)) - 1);
  return budget;
}

}  // namespace tenure::internal
