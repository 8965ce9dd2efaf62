#include "lifecycle/slices.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <tenure/heap.hpp>
#include <tenure/threads.hpp>

#include "lifecycle/pause.hpp"

namespace tenure {
namespace internal {
namespace {

using Stage = Cycle::Stage;

// How far the work may lag before a thread takes it up, joins one that is at work already, or waits for it.
constexpr float lag_to_lead = 0.1F;
constexpr float lag_to_join = 0.2F;
constexpr float lag_to_wait = 0.25F;

// A large object takes longer than a slice to zero, so it can be charged more than one.
constexpr std::size_t bytes_per_slice = 4 * mib;

constexpr std::size_t least_between_pauses = 2 * region_size;

constexpr std::chrono::microseconds sleep_step{150};

float lag(const Runtime& runtime) {
  return runtime.cycle.stage() == Stage::idle ? 0 : runtime.policy.pacer().due() - runtime.cycle.progress();
}

os::Deadline end_of_slice(const Runtime& runtime) {
  return os::Clock::now() + runtime.policy.goal.for_slice();
}

void record_slice(Runtime& runtime, const RuntimeCall& call, Slice::Work work,
                  std::chrono::nanoseconds start) {
  Slice slice{work, 0, start, runtime.uptime() - start, {}};
  const WorldLock lock(call);
  if (Runtime::current() != &runtime) return;
  slice.id = work == Slice::Work::awaiting_cleanup ? subtract_or_zero(runtime.collections, 1)
                                                   : runtime.cycle_event.id;
  {
    const std::lock_guard space_lock(runtime.space.mutex);
    slice.usage = runtime.space.usage;
  }
  runtime.totals.record(slice);
  runtime.log.record(slice);
}

// In short steps, since nobody tells of the end, and a sleep overshoots.
template <class IsDone>
void sleep_until(os::Deadline deadline, IsDone is_done) {
  const BlockingScope blocking;
  do {
    os::nap(std::min<std::chrono::nanoseconds>(deadline - os::Clock::now(), sleep_step));
  } while (!is_done() && os::Clock::now() + sleep_step < deadline);
}

// What a thread does if another leads the work. One that waits first joins, for as long as that is of use.
enum class IfTaken : std::uint8_t { go_on, join, wait };

IfTaken urgency_at(float lag) {
  if (lag > lag_to_wait) return IfTaken::wait;
  return lag > lag_to_join ? IfTaken::join : IfTaken::go_on;
}

// Works on the concurrent collection.
void give_slice(Runtime& runtime, const RuntimeCall& call, os::Deadline deadline, IfTaken if_taken) {
  Cycle& cycle = runtime.cycle;
  const Slice::Work work = cycle.stage() == Stage::marking ? Slice::Work::marking : Slice::Work::sweeping;
  const std::chrono::nanoseconds start = runtime.uptime();
  const auto is_over = [&] { return os::Clock::now() >= deadline; };
  const auto lead = [&] {
    const std::unique_lock lock(cycle.mutex, std::try_to_lock);
    return lock.owns_lock() && cycle.work(is_over);
  };
  const auto has_run_out = [&] { return !cycle.has_work_beside_program(); };

  if (runtime.background_thread.is_at_work() || !lead()) {
    const bool has_helped = if_taken != IfTaken::go_on && cycle.help(is_over);
    const bool waits = if_taken == IfTaken::wait && !has_run_out() &&
                       (!has_helped || os::Clock::now() + sleep_step < deadline);
    if (!has_helped && !waits) return;
    if (work == Slice::Work::marking && runtime.background_thread.is_at_work())
      runtime.policy.pacer().note_hold_up();
    if (waits) sleep_until(deadline, has_run_out);
  }
  record_slice(runtime, call, work, start);
}

// For the work that needs a pause. Another thread's may have done it meanwhile.
void collect_early(Runtime& runtime, const RuntimeCall& call, std::size_t old_bytes,
                   std::size_t earliness = 1) {
  const std::size_t earlier = runtime.collections;
  collect_on(call, [&](const Runtime& current) -> std::optional<Demand> {
    if (&current != &runtime || current.collections != earlier) return std::nullopt;
    return for_cycle(old_bytes, earliness);
  });
}

// For a thread that is about to allocate `bytes`. The program has to get on between pauses.
bool is_time_for_pause(Runtime& runtime, const RuntimeCall& call, std::size_t bytes) {
  if (const std::lock_guard lock(runtime.space.mutex);
      runtime.space.allocated_bytes + bytes < runtime.allocated_by_last_pause + least_between_pauses)
    return false;
  const std::size_t earlier = runtime.collections;
  const WorldLock lock(call);
  return runtime.collections == earlier &&
         !World::get().would_wait_for_tick(runtime.policy.goal.for_stopping());
}

bool wants_cycle(Runtime& runtime, std::size_t old_bytes, std::size_t earliness) {
  const std::lock_guard lock(runtime.space.mutex);
  runtime.policy.pacer().update(old_bytes);
  return runtime.cycle.stage() == Stage::idle && runtime.policy.pacer().wants_start(old_bytes, earliness);
}

}  // namespace

void keep_pace(Runtime& runtime, const RuntimeCall& call, std::size_t old_bytes) {
  if (old_bytes != 0 && wants_cycle(runtime, old_bytes, 1) && is_time_for_pause(runtime, call, old_bytes))
    collect_early(runtime, call, old_bytes);
  // The sooner that is tried again, the less has changed. So these pauses close in on the end.
  if (runtime.cycle.is_about_to_end_marking() && runtime.policy.has_got_on(runtime.uptime()) &&
      is_time_for_pause(runtime, call, old_bytes))
    collect_early(runtime, call, old_bytes);
  help_if_behind(runtime, call, old_bytes);
}

void help_if_behind(Runtime& runtime, const RuntimeCall& call, std::size_t bytes) {
  for (std::size_t slices = 1 + bytes / bytes_per_slice; slices > 0; --slices) {
    if (lag(runtime) <= lag_to_lead) return;
    if (runtime.cycle.has_work_beside_program()) {
      give_slice(runtime, call, end_of_slice(runtime), urgency_at(lag(runtime)));
    } else if (runtime.cycle_can_use_pause() && is_time_for_pause(runtime, call, bytes)) {
      collect_early(runtime, call, 0);
    }
  }
}

void hasten_cycle(Runtime& runtime, const RuntimeCall& call) {
  if (!runtime.policy.has_got_on(runtime.uptime())) return;
  const Cycle& cycle = runtime.cycle;
  if (cycle.stage() != Stage::idle && !cycle.has_work_beside_program() && runtime.cycle_can_use_pause() &&
      is_time_for_pause(runtime, call, least_between_pauses)) {
    collect_early(runtime, call, 0);
  } else {
    help_if_behind(runtime, call, least_between_pauses);
  }
}

bool help_to_sweep(Runtime& runtime, const RuntimeCall& call) {
  if (runtime.cycle.stage() != Stage::sweeping || !runtime.cycle.has_work_beside_program()) return false;
  if (const std::lock_guard lock(runtime.space.mutex); !runtime.space.take_refusal()) return false;
  give_slice(runtime, call, end_of_slice(runtime), IfTaken::wait);
  return true;
}

void see_cycle_through(Runtime& runtime, const RuntimeCall& call) {
  for (const std::size_t id = runtime.cycle_event.id;
       runtime.cycle.has_marked() && runtime.cycle_event.id == id;) {
    if (runtime.cycle.has_work_beside_program()) {
      give_slice(runtime, call, end_of_slice(runtime), IfTaken::wait);
    } else if (runtime.cycle_can_use_pause()) {
      collect_early(runtime, call, 0);
    } else if (call.mutator().runs_cleanup() || !runtime.cleanup.await(call, CleanupThreads::for_ever)) {
      return;
    }
  }
}

void keep_behind_cleanup(Runtime& runtime, const RuntimeCall& call, std::size_t made) {
  if (!runtime.cleanup.is_pending()) return;
  const std::chrono::nanoseconds start = runtime.uptime();
  std::chrono::nanoseconds progress_time = start;
  std::optional<std::uint64_t> taken;
  const auto must_wait = [&](Throttle& throttle, Backlog backlog) {
    throttle.note_made(std::exchange(made, 0));
    if (std::exchange(taken, backlog.taken) != backlog.taken) progress_time = runtime.uptime();
    if (runtime.uptime() - progress_time > throttle.patience()) throttle.note_vain_wait(backlog);
    return throttle.holds_back(backlog, !runtime.may_doom());
  };
  if (!runtime.cleanup.with_throttle(must_wait)) return;
  do {
    const BlockingScope blocking;
    os::nap(sleep_step);
  } while (runtime.cleanup.with_throttle(must_wait));
  record_slice(runtime, call, Slice::Work::awaiting_cleanup, start);
}

bool wait_for_cleanup(Runtime& runtime, const RuntimeCall& call, CleanupThreads::Patience patience) {
  const std::chrono::nanoseconds start = runtime.uptime();
  const bool is_done = runtime.cleanup.await(call, patience);
  record_slice(runtime, call, Slice::Work::awaiting_cleanup, start);
  return is_done;
}

}  // namespace internal

bool collect_while_idle(std::chrono::nanoseconds time) {
  using namespace internal;
  constexpr std::size_t earliness = 2;
  const RuntimeCall call(RuntimeCall::At::safepoint);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr) return false;
  const os::Deadline end =
      os::Clock::now() + std::min<std::chrono::nanoseconds>(time, std::chrono::hours(24));

  // A pause cannot be cut short, so one begins only if it should fit.
  const auto pause_fits = [&] {
    return os::Clock::now() + std::min(runtime->policy.goal.share(1), time / 2) <= end;
  };
  if (runtime->cycle.stage() == Stage::idle) {
    if (!wants_cycle(*runtime, 0, earliness)) return false;
    if (!pause_fits()) return true;
    collect_early(*runtime, call, 0, earliness);
  }
  // With -XX:InitiatingHeapOccupancyPercent=0 the next collection would follow at once.
  const auto id_of_cycle = [&] { return runtime->cycle_event.id; };
  for (const std::size_t id = id_of_cycle(); runtime->cycle.stage() != Stage::idle && id_of_cycle() == id;) {
    if (runtime->cycle.has_work_beside_program() && os::Clock::now() < end) {
      give_slice(*runtime, call, std::min(end, end_of_slice(*runtime)), IfTaken::wait);
    } else if (pause_fits() && runtime->cycle_can_use_pause()) {
      collect_early(*runtime, call, 0, earliness);
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace tenure
