#include "lifecycle/pause.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "collect/phase_clock.hpp"
#include "collect/verifier.hpp"
#include "heap/described_type.hpp"
#include "inspect/watches.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

void find_watched_leaks(Runtime& runtime) {
  if (WatchList::any_is_due(runtime.space) && !WatchList::find_leaks(graph_of(runtime)))
    os::warn("out of native memory: the search for leaks is put off until the next full collection");
}

// A busy program will fill as many regions again as it `held` before this sweep. With their unused ends,
// those can come to half as much again as the heap's size.
TrimTarget trim_target(Runtime& runtime, std::size_t held) {
  const Sizing& sizing = runtime.policy.sizing();
  if (runtime.cycle_is_for_idleness) return {sizing.idle_total(), sizing.idle_total()};
  const std::size_t total = sizing.total();
  return {total, std::clamp(held, total, total + total / 2)};
}

}  // namespace

bool may_pause_unasked(const Mutator& self) {
  const World& world = World::get();
  return world.next_halting() == Halting::loosely ||
         std::ranges::none_of(world.mutators(), [&](const Mutator* other) {
           return other != &self && other->is_running() && other->role() != Mutator::Role::service;
         });
}

Pause::Pause(Runtime& runtime, const RuntimeCall& call, const WorldLock& lock)
    : runtime_(runtime),
      oldest_soft_timestamp_(
          runtime.soft_clock.oldest_timestamp_to_keep(runtime.policy.sizing().live_after_full())),
      soft_clock_reading_(runtime.soft_clock.read_source()) {
  runtime.collector.workers().start_helpers();
  next_start_ = runtime.uptime();
  standstill_.emplace(call, lock);
  const auto is_busy = [](const Mutator* thread) {
    return thread->allocator.is_in_use() || thread->lookout.stance() == Stance::interrupted;
  };
  has_spare_core_ = std::ranges::count_if(World::get().mutators(), is_busy) < runtime.settings.workers &&
                    runtime.settings.workers > 1;
  Collector::retire_allocators();  // the choice of collection goes by what is really used
  runtime.cleanup.with_throttle(&Throttle::note_pause);
}

Pause::~Pause() {
  SoftClock::advance_to(soft_clock_reading_);
  runtime_.set_spare_memory_aside();  // again, before the program can take what the pause left of it
  runtime_.allocated_by_last_pause = runtime_.space.allocated_bytes;
  standstill_.reset();
  runtime_.background_thread.direct(has_spare_core_);
  for (const CollectionEvent& event : std::span(events_).first(event_count_)) {
    runtime_.totals.record(event);
    runtime_.log.record(event);
    runtime_.cleanup.add_listener_task(event);
  }
  runtime_.cleanup.wake();
  free_unloaded_types();
}

Outcome Pause::run(const Plan& plan, const Demand& demand) {
  const os::Deadline pause_start = runtime_.start_time + next_start_;
  const bool is_first = event_count_ == 0;
  const std::chrono::nanoseconds stopping = runtime_.uptime() - next_start_;
  if (plan.kind() == CollectionKind::full) make_way_for_full();

  TENURE_ASSERT(event_count_ < events_.size());
  CollectionEvent& event = events_[event_count_++];
  event.id = runtime_.collections++;
  event.cause = demand.cause;
  event.start = next_start_;
  if (is_first) event.phases.stopping = stopping;

  const Outcome outcome = runtime_.collect(plan, pause_start, event);
  if (event.kind == CollectionKind::full) {
    find_watched_leaks(runtime_);
  } else if (outcome.old_has_room) {
    serve_cycle(event, demand, pause_start);
  }

  next_start_ = runtime_.uptime();
  event.pause = next_start_ - event.start;
  runtime_.policy.record(event, plan, outcome);
  if (demand.cause == CollectionCause::explicit_request || runtime_.cycle_is_for_idleness)
    runtime_.policy.resume_tracing();
  if ((demand.cause == CollectionCause::allocation_failure || demand.is_early) && outcome.old_has_room) {
    runtime_.policy.size_next_eden(demand);
    event.after = runtime_.space.usage;
  }
  return outcome;
}

// ---- The concurrent collection ----

// Rather than a full collection, for garbage that is known already. False if there is none.
bool Pause::sweep_more() {
  if (!runtime_.cycle.sweep_in_pause()) return false;
  runtime_.hand_over_to_cleanup();
  CollectionEvent& young = events_[event_count_ - 1];
  const std::chrono::nanoseconds start = std::exchange(next_start_, runtime_.uptime());
  young.pause += next_start_ - start;
  young.phases.concurrent_work += next_start_ - start;
  return true;
}

void Pause::make_way_for_full() {
  runtime_.cycle_is_for_idleness = false;
  runtime_.cycle.give_way() ? end_cycle() : runtime_.policy.pacer().end();
  runtime_.hand_over_to_cleanup();
}

void Pause::serve_cycle(CollectionEvent& young, const Demand& demand, os::Deadline pause_start) {
  using Stage = Cycle::Stage;
  Cycle& cycle = runtime_.cycle;
  Policy& policy = runtime_.policy;
  if (cycle.stage() == Stage::idle) {
    if (!runtime_.cycle_is_for_idleness && !policy.pacer().wants_start(demand.old_bytes, demand.earliness))
      return;
    begin_cycle(young);
  }

  PhaseClock clock;
  const Stage before = cycle.stage();
  const std::size_t held = runtime_.space.regions.held_bytes();
  policy.pacer().update();
  cycle.advance(policy.budget_for_concurrent_work(cycle.failed_endings()).deadline(pause_start),
                runtime_.may_doom());
  runtime_.hand_over_to_cleanup();
  if (before != Stage::sweeping && cycle.stage() == Stage::sweeping) {
    runtime_.cycle_event.before = young.after;
    policy.pacer().begin_sweeping();
    Sizing& sizing = policy.sizing();
    if (runtime_.cycle_is_for_idleness) sizing.shrink_without_steps();
    sizing.after_full(0, runtime_.space.mean_old_size());
    cycle.trim_to(trim_target(runtime_, held));
    runtime_.cycle_event.after = young.after = runtime_.space.usage;
    if (runtime_.settings.options.verify_heap) verify_heap(runtime_.space, "after a concurrent marking");
  } else if (cycle.stage() == Stage::idle) {
    end_cycle();
    find_watched_leaks(runtime_);
  }
  policy.pacer().update();
  clock.end(young.phases.concurrent_work);
}

void Pause::begin_cycle(CollectionEvent& young) {
  young.starts_concurrent = true;
  runtime_.cycle_event = {.id = runtime_.collections++,
                          .kind = CollectionKind::full,
                          .start = runtime_.uptime(),
                          .before = young.after,
                          .after = young.after,
                          .is_concurrent = true};
  runtime_.cycle.begin(oldest_soft_timestamp_, runtime_.policy.pacer().begin_marking());
}

void Pause::end_cycle() {
  TENURE_ASSERT(event_count_ < events_.size());
  CollectionEvent& event = events_[event_count_++] = runtime_.cycle_event;
  event.concurrent_time = runtime_.uptime() - event.start;
  event.references = runtime_.cycle.stats;
  runtime_.cycle_is_for_idleness = false;
  runtime_.policy.record_concurrent(event);
}

}  // namespace tenure::internal
