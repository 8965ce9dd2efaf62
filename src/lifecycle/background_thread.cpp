#include "lifecycle/background_thread.hpp"

#include <algorithm>

#include <tenure/threads.hpp>

#include "lifecycle/pause.hpp"
#include "os/main_thread.hpp"

namespace tenure::internal {
namespace {

// Then it tells the threads that allocate how far it has got.
constexpr int batches_per_turn = 32;

// They have all the work, and may soon share it.
constexpr std::chrono::microseconds wait_for_helpers{50};

// Without a pause for this long, the program counts as idle.
constexpr std::chrono::milliseconds idle_time{20};

// Less than this is not worth giving back.
constexpr std::size_t least_excess = 12 * mib;

// Collections for idleness take no more than this part of the time.
constexpr int quiet_time_per_cycle_time = 32;

}  // namespace

void BackgroundThread::direct(bool has_spare_core) {
  if (is_stopping_.load()) return;
  const bool is_wanted = has_spare_core && runtime_.cycle.has_work_beside_program();
  is_wanted_.store(is_wanted);
  const bool watches = runtime_.cycle.has_marked() || runtime_.cycle_is_for_idleness;
  const bool begins_to_watch = !is_watching_.exchange(watches) && watches;
  const std::chrono::nanoseconds awaited = quiet_time_.load();
  const bool has_excess = note_resident_size();
  const bool had_excess = has_excess_.exchange(has_excess);
  const bool begins_to_await_quiet = has_excess && (!had_excess || quiet_time_.load() < awaited);
  zeroer_.plan(has_spare_core);
  if (is_wanted || begins_to_watch || begins_to_await_quiet || zeroer_.has_work()) wake();
}

void BackgroundThread::wake() {
  if (is_stopping_.load()) return;
  if (!thread_.ensure<&BackgroundThread::run>("tenure-marker", *this)) {
    is_wanted_.store(false);
    is_watching_.store(false);
  }
  changed_.notify();
}

// True if an idle program should give some back. A heap that has stayed large is left alone for longer and
// longer, until it has grown again.
bool BackgroundThread::note_resident_size() {
  const std::lock_guard lock(runtime_.space.mutex);
  const std::size_t resident =
      runtime_.space.regions.resident_bytes() + runtime_.policy.resources().outside_growth();
  if (was_for_idleness_ && !runtime_.cycle_is_for_idleness) {
    const std::chrono::nanoseconds cycle_time = runtime_.uptime() - runtime_.cycle_event.start;
    quiet_time_.store(std::max(2 * quiet_time_.load(), quiet_time_per_cycle_time * cycle_time));
    resident_when_idle_ = resident;
  } else if (resident > resident_when_idle_ + resident_when_idle_ / 4 + least_excess) {
    quiet_time_.store(first_quiet_time);
  }
  was_for_idleness_ = runtime_.cycle_is_for_idleness;
  return resident > Regions::bytes_to_hold(runtime_.policy.sizing().least_total()) + least_excess;
}

void BackgroundThread::run() {
  const RuntimeCall call(RuntimeCall::At::safepoint);  // or the registers that it has inherited might own
  call.mutator().set_role(Mutator::Role::service);
  for (;;) {
    const os::Event::Ticket ticket = changed_.ticket();
    if (is_stopping_.load()) return;
    if (runtime_.space.prefaulter.has_work()) {
      const BlockingScope blocking;
      runtime_.space.prefaulter.touch_next();
    } else if (is_wanted_.load() && runtime_.cycle.has_work_beside_program()) {
      work(call);
    } else if (zeroer_.has_work()) {
      zero(call);
    } else if (is_watching_.load()) {
      stand_in_if_idle(call, ticket);
    } else if (has_excess_.load()) {
      shrink_if_idle(call, ticket);
    } else {
      const BlockingScope blocking;
      if (!thread_.await_work(changed_, ticket) && thread_.retire()) return;
    }
  }
}

void BackgroundThread::work(const RuntimeCall& call) {
  std::unique_lock lock(runtime_.cycle.mutex);
  const bool has_worked =
      runtime_.cycle.work([batches = 0]() mutable { return ++batches == batches_per_turn; });
  lock.unlock();
  if (has_worked) return call.mutator().poll();
  const BlockingScope blocking;
  os::nap(wait_for_helpers);
}

void BackgroundThread::zero(const RuntimeCall& call) {
  std::unique_lock lock(runtime_.cycle.mutex);  // which keeps out a fork and a sweep
  zeroer_.zero_some();
  lock.unlock();
  call.mutator().poll();
}

bool BackgroundThread::stays_idle(os::Event::Ticket& ticket, std::chrono::nanoseconds time) {
  const std::size_t collections = runtime_.collections;
  {
    const BlockingScope blocking;
    changed_.wait(ticket, os::Clock::now() + time);
  }
  ticket = changed_.ticket();
  return runtime_.collections == collections && !runtime_.space.prefaulter.has_work() && !is_stopping_.load();
}

void BackgroundThread::shrink_if_idle(const RuntimeCall& call, os::Event::Ticket ticket) {
  const std::chrono::nanoseconds quiet_time = quiet_time_.load();
  const os::Deadline end = os::Clock::now() + quiet_time;
  const bool may_end_process = !os::main_thread::is_known_to_run();
  if (!stays_idle(ticket, may_end_process ? first_quiet_time : quiet_time)) return;
  collect_on(call, [&](const Runtime& /*current*/) -> std::optional<Demand> {
    if (may_end_process) has_excess_.store(false);  // so that this thread can retire
    if (os::Clock::now() < end || !may_pause_unasked(call.mutator()) || is_stopping_.load())
      return std::nullopt;
    runtime_.cycle_is_for_idleness = true;
    return for_cycle();
  });
}

void BackgroundThread::stand_in_if_idle(const RuntimeCall& call, os::Event::Ticket ticket) {
  bool has_paused = true;
  for (std::chrono::nanoseconds gap = idle_time; has_paused && is_watching_.load() && stays_idle(ticket, gap);
       gap = std::min<std::chrono::nanoseconds>(runtime_.policy.goal.share(1), idle_time)) {
    while (runtime_.cycle.has_work_beside_program() && !is_stopping_.load()) work(call);
    has_paused = false;
    collect_on(call, [&](const Runtime& /*current*/) -> std::optional<Demand> {
      has_paused = is_watching_.load() && runtime_.cycle_can_use_pause() &&
                   may_pause_unasked(call.mutator()) && !is_stopping_.load();
      return has_paused ? std::optional(for_cycle()) : std::nullopt;
    });
  }
}

void BackgroundThread::stop(const RuntimeCall& call) {
  {
    const WorldLock lock(call);
    is_stopping_.store(true);
    is_wanted_.store(false);
  }
  changed_.notify();
  const BlockingScope blocking;
  thread_.join();
}

void BackgroundThread::forget_after_fork() {
  is_wanted_.store(false);
  is_watching_.store(false);
  has_excess_.store(false);
  thread_.forget_after_fork();
}

}  // namespace tenure::internal
