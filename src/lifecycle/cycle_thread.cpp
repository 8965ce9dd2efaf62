#include "lifecycle/cycle_thread.hpp"

#include <algorithm>

#include <tenure/threads.hpp>

#include "lifecycle/pause.hpp"

namespace tenure::internal {
namespace {

// Then it tells the threads that allocate how far it has got.
constexpr int batches_per_turn = 32;

// They have all the work, and may soon share it.
constexpr std::chrono::microseconds wait_for_helpers{50};

// Without a pause for this long, the program counts as idle.
constexpr std::chrono::milliseconds idle_time{20};

// A runtime with root callbacks or conservative stacks expects no pause while it runs.
bool may_pause_unasked(const Mutator& self) {
  const World& world = World::get();
  return world.next_halting() == Halting::loosely ||
         std::ranges::none_of(world.mutators(),
                              [&](const Mutator* other) { return other != &self && other->is_running(); });
}

}  // namespace

void CycleThread::direct(bool has_spare_core) {
  if (is_stopping_.load()) return;
  const bool is_wanted = has_spare_core && runtime_.cycle.has_work_beside_program();
  is_wanted_.store(is_wanted);
  const bool was_watching = is_watching_.exchange(runtime_.cycle.has_marked());
  if (!is_wanted && (was_watching || !is_watching_.load())) return;
  if (!thread_.ensure<&CycleThread::run>("tenure-marker", *this)) {
    is_wanted_.store(false);
    is_watching_.store(false);
  }
  changed_.notify();
}

void CycleThread::run() {
  const RuntimeCall call;
  call.mutator().set_role(Mutator::Role::service);
  for (;;) {
    const os::Event::Ticket ticket = changed_.ticket();
    if (is_stopping_.load()) return;
    if (is_wanted_.load() && runtime_.cycle.has_work_beside_program()) {
      work(call);
    } else if (is_watching_.load()) {
      stand_in_if_idle(call, ticket);
    } else {
      const BlockingScope blocking;
      if (!thread_.await_work(changed_, ticket) && thread_.retire()) return;
    }
  }
}

void CycleThread::work(const RuntimeCall& call) {
  std::unique_lock lock(runtime_.cycle.mutex);
  const bool has_worked =
      runtime_.cycle.work([batches = 0]() mutable { return ++batches == batches_per_turn; });
  lock.unlock();
  if (has_worked) return call.mutator().poll();
  const BlockingScope blocking;
  os::nap(wait_for_helpers);
}

void CycleThread::stand_in_if_idle(const RuntimeCall& call, os::Event::Ticket ticket) {
  const auto stays_idle = [&](std::chrono::nanoseconds time) {
    const std::size_t collections = runtime_.collections;
    {
      const BlockingScope blocking;
      changed_.wait(ticket, os::Clock::now() + time);
    }
    ticket = changed_.ticket();
    return runtime_.collections == collections && !is_stopping_.load();
  };
  bool has_paused = true;
  for (std::chrono::nanoseconds gap = idle_time; has_paused && runtime_.cycle.has_marked() && stays_idle(gap);
       gap = std::min<std::chrono::nanoseconds>(runtime_.policy.goal.share(1), idle_time)) {
    while (runtime_.cycle.has_work_beside_program() && !is_stopping_.load()) work(call);
    has_paused = false;
    collect_on(call, [&](const Runtime& /*current*/) -> std::optional<Demand> {
      has_paused = runtime_.cycle.has_marked() && runtime_.cycle_can_use_pause() &&
                   may_pause_unasked(call.mutator()) && !is_stopping_.load();
      return has_paused ? std::optional(for_cycle()) : std::nullopt;
    });
  }
}

void CycleThread::stop(const RuntimeCall& call) {
  {
    const WorldLock lock(call);
    is_stopping_.store(true);
    is_wanted_.store(false);
  }
  changed_.notify();
  const BlockingScope blocking;
  thread_.join();
}

void CycleThread::forget_after_fork() {
  is_wanted_.store(false);
  is_watching_.store(false);
  thread_.forget_after_fork();
}

}  // namespace tenure::internal
