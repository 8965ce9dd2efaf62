#include "collect/collector.hpp"

#include <cstdint>
#include <utility>

#include "collect/phase_clock.hpp"
#include "collect/prefetch.hpp"
#include "collect/task_list.hpp"
#include "collect/verifier.hpp"
#include "collect/wholesale.hpp"
#include "heap/build_kinds.hpp"
#include "roots/root_set.hpp"
#include "threads/world.hpp"

namespace tenure::internal {

Collector::Collector(const Settings& settings, Space& space, Sizing& sizing)
    : settings_(settings), space_(space), sizing_(sizing) {
  rules_.tenuring_threshold = settings.max_tenuring_threshold;
  rules_.listed_roots = &listed_roots_;
}

void Collector::retire_allocators() {
  for (Mutator* mutator : World::get().mutators()) {
    mutator->lookout.keeps_hole() ? mutator->allocator.retire_all_but_hole()
                                  : mutator->allocator.retire(LocalAllocator::Refund::yes);
  }
}

Outcome Collector::collect(const Plan& plan, os::Deadline pause_start, CollectionEvent& event) {
  TENURE_ASSERT(World::get().is_stopped());
  retire_allocators();  // an allocation that failed earlier in this pause may have claimed regions
  const bool needs_cards =
      plan.kind() == CollectionKind::young && (!plan.skips_trace || space_.marking() == OldMarking::running);
  if (!std::exchange(space_.keeps_cards, true) && (needs_cards || settings_.options.verify_heap))
    space_.cards.dirty(space_.regions.used_span());
  if (settings_.options.verify_heap) verify_heap(space_, "before a collection");
  event.kind = plan.kind();
  event.before = space_.usage;

  const std::optional<TraceResult> result = run(plan, pause_start, event.phases);
  Outcome outcome{.effort = plan.effort,
                  .has_traced = result.has_value(),
                  .kept_rationed_soft = references_.kept_rationed_soft,
                  .refused_rationed_soft = references_.refused_rationed_soft,
                  .dead_roots = listed_roots_.last_nulled()};
  const std::size_t young_bytes = event.before.eden.used + event.before.survivor.used;
  if (!result) {
    outcome.old_has_room = account_for_young({.promoted_bytes = young_bytes}, event);
  } else if (plan.kind() == CollectionKind::young) {
    if (event.cause == CollectionCause::allocation_failure && !plan.is_early)
      sizing_.forecast().note_survival(result->young_survived(), young_bytes, sizing_.total());
    outcome.old_has_room = account_for_young(*result, event);
  } else {
    account_for_full(*result, plan, event.cause);
  }

  if (settings_.options.verify_heap) verify_heap(space_, "after a collection");
  event.after = space_.usage;
  event.references = references_.stats;
  event.workers = workers_.take_peak();
  return outcome;
}

// Empty if all was promoted.
std::optional<TraceResult> Collector::run(const Plan& plan, os::Deadline pause_start, PhaseTimes& phases) {
  const CollectionKind kind = plan.kind();
  // A trace that has copied cannot be given up. And an early one may come while the program does not
  // allocate.
  const bool moves =
      build_kinds.objects_move() && World::get().all_are_parked() && !plan.budget && !plan.is_early;
  PhaseClock clock;
  const bool is_young_trace = kind == CollectionKind::young && !plan.skips_trace;
  if (is_young_trace) trace_.expect(last_young_work_);
  begin(kind, moves);
  clock.end(phases.stacks);

  references_.begin(plan.soft);
  if (plan.budget) trace_.set_deadline(plan.budget->deadline(pause_start), plan.budget->least_work);
  const bool has_traced = !plan.skips_trace && trace_from_roots(kind, moves);
  trace_.set_deadline(os::no_deadline);
  clock.end(phases.tracing);

  has_traced ? process_references(kind) : references_.promote_finalizables();
  listed_roots_.release(has_traced);
  TraceResult result;
  trace_.for_each_worker([&](Marker& worker) { worker.finish(result); });
  const std::size_t work = trace_.take_work_done();
  if (is_young_trace) last_young_work_ = work;
  clock.end(phases.references);

  kind == CollectionKind::young ? judge_sites(has_traced, result) : space_.samples.forget();
  if (!has_traced) promote_wholesale(space_, finder_, swept_, !plan.skips_trace);
  space_.audit.expire_notes(pins_.unfinished());
  remember_hidden_fields();
  pins_.release();
  sweeper_.doom(swept_);
  finder_.end(swept_);
  if (kind == CollectionKind::full) TypeTable::unload_unseen();
  clock.end(phases.sweeping);

  if (kind == CollectionKind::full && moves) {
    compactor_.run(
        pins_.pinned(),
        plan.effort == Effort::full ? Thoroughness::spare_dense_regions : Thoroughness::move_everything,
        references_);
    clock.end(phases.compaction);
  }

  space_.take_claimed(swept_);
  const std::size_t regions_before = space_.regions.in_use();
  sweeper_.sweep(swept_, kind);
  space_.spare_whole_regions((regions_before - space_.regions.in_use()) * region_size +
                             result.promoted_bytes);
  pins_.remember_stores_to_come();
  pins_.remember_stacks();
  has_traced ? RootSet::get().forget_old_cells([&](const void* word) { return space_.names_survivor(word); })
             : RootSet::get().forget_all_cells();
  clock.end(phases.sweeping);
  return has_traced ? std::optional(result) : std::nullopt;
}

void Collector::begin(CollectionKind kind, bool moves) {
  space_.begin_collection(kind, swept_);
  space_.take_dirty_cards(dirty_);
  finder_.begin(swept_);
  for (const RegionIndex region : swept_) {
    if (space_.regions.state(region).has_survivors)
      space_.survivors.table.clear(space_.regions.span_of(region));
  }
  pins_.find(kind, moves);
}

auto Collector::owned_by_stacks() {
  return Items{pins_.owned().size(), 64,
               [this](Marker& worker, std::size_t index) { worker.keep_alive(pins_.owned()[index]); }};
}

// Garbage that is promoted for want of time here would need a full pause to die. So this does not count
// against the deadline, and it is for the next Eden to be smaller.
void Collector::claim_listed_roots() {
  constexpr std::size_t most_within_goal = 32768;
  const os::Deadline start = os::Clock::now();
  listed_roots_.claim(swept_, trace_.has_deadline() ? most_within_goal : SIZE_MAX);
  trace_.put_off_deadline(os::Clock::now() - start);
}

// False if the deadline came first.
bool Collector::trace_from_roots(CollectionKind kind, bool moves) {
  rules_.mode = TraceMode::full;
  if (kind == CollectionKind::young) {
    rules_.mode = moves ? TraceMode::young_copying : TraceMode::young;
    rules_.survivor_budget.reset(sizing_.to_space());
    rules_.old_budget.reset(sizing_.promotion_room());
  }
  rules_.checks_self_pointers = build_kinds.checks_self_pointers(settings_.options.verify_heap);
  rules_.doubts = World::get().all_are_parked() ? nullptr : &finder_;
  trace_.for_each_worker([](Marker& worker) { worker.begin(); });

  const RootSet& roots = RootSet::get();
  roots.trace_sources_and_pending(trace_.leader());
  const Items cells{roots.batch_count(RootKind::strong), 1, [&](Marker& worker, std::size_t batch) {
                      std::size_t count = 0;
                      roots.for_each_cell_in(RootKind::strong, batch, kind, [&](Slot slot) {
                        worker.visit(slot);
                        ++count;
                      });
                      return count;
                    }};
  const Items cards{kind == CollectionKind::young ? dirty_.size() : 0, 4,
                    [&](Marker& worker, std::size_t index) {
                      if (index + 2 < dirty_.size()) prefetch_cards(dirty_[index + 2]);
                      return worker.scan_cards(dirty_[index]);
                    }};
  if (TypeTable::any_lists_roots()) {
    trace_items(trace_, owned_by_stacks(), cards);
    if (trace_.has_expired()) return false;
    claim_listed_roots();
    trace_items(trace_, cells);
  } else {
    trace_items(trace_, owned_by_stacks(), cells, cards);
  }
  return !trace_.has_expired();
}

// False if they hold nothing that was not marked.
bool Collector::trace_from_stirred_threads() {
  if (!World::get().confirm()) return false;
  pins_.find_again(trace_.leader());
  trace_items(trace_, owned_by_stacks());
  return !pins_.owned().empty();
}

// False if there were none.
bool Collector::trace_from_wrong_claims() {
  if (World::get().all_are_parked() || !listed_roots_.keep_wrongly_claimed(trace_.leader())) return false;
  trace_.drain();
  return true;
}

void Collector::process_references(CollectionKind kind) {
  references_.trace_conditionally(trace_);
  while (trace_from_stirred_threads() || trace_from_wrong_claims()) references_.trace_conditionally(trace_);
  // A runtime reads its weak slots with plain loads, so a thread may have read one just before it was
  // cleared.
  if (references_.clear_weak(trace_, kind)) {
    while (trace_from_stirred_threads()) {
    }
  }
  references_.finish(trace_, kind);
}

void Collector::judge_sites(bool has_traced, const TraceResult& result) const {
  const bool is_minority = has_traced && result.young_survived() < space_.usage.eden.used / 3;
  space_.samples.judge(is_minority, [&](const Object* object) {
    return space_.marks.has(object->start()) || object->header().is_forwarded();
  });
}

// With a new note, so that the next collection looks again. Most are mere leftovers, and may hold any bits.
// One with an old target matters to a concurrent marking, but only while a thread is at work on its holder.
void Collector::remember_hidden_fields() const {
  space_.audit.take_hidden([&](const Object* holder, Slot slot) {
    if (holder->header().is_forwarded()) return;
    const void* const target = slot.load();
    const bool names_survivor =
        space_.regions.contains(untagged(target) - header_size) && space_.names_survivor(target);
    if (!names_survivor && !holder->header().is_pinned()) return;
    space_.cards.dirty(slot.address());
    space_.audit.note(slot.address());
  });
}

// False if a full collection should follow.
bool Collector::account_for_young(const TraceResult& result, CollectionEvent& event) {
  HeapUsage& usage = space_.usage;
  usage.eden.used = result.stranded_bytes;
  usage.survivor.used = result.survivor_bytes;
  usage.old.used += result.promoted_bytes;
  const bool old_has_room = sizing_.after_young(
      result.promoted_bytes, {.before = event.before.survivor.used, .still_alive = result.resurvived_bytes});

  event.promoted_bytes = result.promoted_bytes;
  event.promotion_failed = result.stranded_bytes != 0;
  event.survivor_bytes_by_age = result.survivor_bytes_by_age;
  event.desired_survivor_bytes = sizing_.to_space() * settings_.options.target_survivor_ratio / 100;
  rules_.tenuring_threshold = event.tenuring_threshold =
      internal::tenuring_threshold(event, settings_.max_tenuring_threshold);
  return old_has_room && !event.promotion_failed;
}

void Collector::account_for_full(const TraceResult& result, const Plan& plan, CollectionCause cause) {
  HeapUsage& usage = space_.usage;
  usage.old.used = result.live_bytes;
  usage.eden.used = usage.survivor.used = 0;
  // A concurrent collection may have grown the heap for what only this one could find dead.
  if (listed_roots_.last_nulled() != 0 && cause != CollectionCause::explicit_request)
    sizing_.shrink_without_steps();
  sizing_.after_full(plan.old_bytes, space_.mean_old_size());

  const std::size_t resident = space_.regions.resident_bytes();
  // A program that asks for a collection is often about to idle, so its pages go back ahead of the steps.
  space_.trim_to(cause == CollectionCause::explicit_request ? sizing_.needed_total() : sizing_.total());
  if (sizing_.needed_total() < resident / 2) compactor_.discard_tables();
  RootSet::get().shrink();
}

}  // namespace tenure::internal
