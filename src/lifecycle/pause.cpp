#include "lifecycle/pause.hpp"

#include <span>

#include "heap/described_type.hpp"
#include "inspect/watches.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

void find_watched_leaks(Runtime& runtime) {
  if (WatchList::any_is_due(runtime.space) && !WatchList::find_leaks(graph_of(runtime)))
    os::warn("out of native memory: the search for leaks is put off until the next full collection");
}

}  // namespace

Pause::Pause(Runtime& runtime, const RuntimeCall& call, const WorldLock& lock)
    : runtime_(runtime),
      oldest_soft_timestamp_(
          runtime.soft_clock.oldest_timestamp_to_keep(runtime.policy.sizing().live_after_full())),
      soft_clock_reading_(runtime.soft_clock.read_source()) {
  runtime.collector.workers().start_helpers();
  next_start_ = runtime.uptime();
  standstill_.emplace(call, lock);
  Collector::retire_allocators();  // the choice of collection goes by what is really used
}

Pause::~Pause() {
  SoftClock::advance_to(soft_clock_reading_);
  runtime_.set_spare_memory_aside();  // again, before the program can take what the pause left of it
  standstill_.reset();
  for (const CollectionEvent& event : std::span(events_).first(event_count_)) {
    runtime_.totals.record(event);
    runtime_.log.record(event);
    runtime_.cleanup.add_listener_task(event);
  }
  runtime_.cleanup.wake();
  free_unloaded_types();
}

Outcome Pause::run(const Plan& plan, CollectionCause cause) {
  TENURE_ASSERT(event_count_ < events_.size());
  CollectionEvent& event = events_[event_count_++];
  event.id = runtime_.collections++;
  event.cause = cause;
  event.start = next_start_;
  if (event_count_ == 1) event.phases.stopping = runtime_.uptime() - event.start;

  Outcome outcome = runtime_.collect(plan, event);
  if (event.kind == CollectionKind::full) find_watched_leaks(runtime_);

  next_start_ = runtime_.uptime();
  event.pause = next_start_ - event.start;
  runtime_.policy.record(event, outcome);
  return outcome;
}

}  // namespace tenure::internal
