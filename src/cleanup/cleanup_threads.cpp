#include "cleanup/cleanup_threads.hpp"

#include <algorithm>
#include <utility>

#include <tenure/root.hpp>
#include <tenure/threads.hpp>

#include "cleanup/exit_gate.hpp"
#include "os/report.hpp"
#include "os/thread.hpp"

namespace tenure::internal {
namespace {

// Counted rather than timed, so that a long pause does not make a task look stuck.
constexpr std::chrono::milliseconds tick{250};
constexpr unsigned ticks_until_stuck = 5;

}  // namespace

__thread CleanupThreads::Runner* CleanupThreads::current_runner __attribute__((tls_model("initial-exec")));

bool CleanupThreads::Runner::is_stuck() const {
  return state == State::in_task && (is_awaiting || ticks_in_task >= ticks_until_stuck);
}

void CleanupThreads::add(CleanupTask task) {
  const std::lock_guard lock(mutex_);
  tasks_.push(task);
}

bool CleanupThreads::wake() {
  if (const std::lock_guard lock(mutex_); tasks_.empty() || is_stopping_) return true;
  if (!supervisor_) {
    exit_gate::arm();
    supervisor_ = os::start_thread<&CleanupThreads::supervise>("tenure-watch", *this);
  }
  work_changed_.notify();
  return supervisor_.has_value();
}

void CleanupThreads::supervise() {
  Mutator::current().set_role(Mutator::Role::service);
  os::Deadline next_tick = os::no_deadline;
  for (;;) {
    const os::Event::Ticket ticket = work_changed_.ticket();
    Runner* new_runner = nullptr;
    {
      const RuntimeCall call;
      const std::lock_guard lock(mutex_);
      if (is_stopping_) return;
      const os::Deadline now = os::Clock::now();
      if (now >= next_tick) note_tick();
      if (tasks_.empty() && finished_ == started_) {
        next_tick = os::no_deadline;
      } else if (now >= next_tick || next_tick == os::no_deadline) {
        next_tick = now + tick;
      }
      new_runner = runner_to_start();
    }
    if (new_runner != nullptr) start(*new_runner);
    const BlockingScope blocking;
    work_changed_.wait(ticket, next_tick);
  }
}

void CleanupThreads::note_tick() {
  for (Runner& runner : runners_) {
    if (runner.state != Runner::State::in_task || runner.is_awaiting ||
        ++runner.ticks_in_task != ticks_until_stuck)
      continue;
    os::warn("the %s%s%s has run for over a second; other cleanup goes on without it", runner.task_noun,
             runner.task_type[0] == 0 ? "" : " of ", runner.task_type.data());
  }
}

bool CleanupThreads::has_free_runner(const Runner* other_than) const {
  return std::ranges::any_of(runners_, [&](const Runner& runner) {
    const bool is_alive = runner.state == Runner::State::idle || runner.state == Runner::State::in_task;
    return &runner != other_than && is_alive && !runner.is_stuck();
  });
}

CleanupThreads::Runner* CleanupThreads::runner_to_start() {
  if (tasks_.empty() || has_free_runner(nullptr)) return nullptr;
  for (Runner& runner : runners_) {
    if (runner.state != Runner::State::unused && runner.state != Runner::State::exited) continue;
    if (runner.state == Runner::State::unused) runner.threads = nullptr;
    runner.state = Runner::State::idle;
    return &runner;
  }
  return nullptr;
}

// Only the supervisor starts runners, so it alone uses their handles until stop() has joined it.
void CleanupThreads::start(Runner& runner) {
  std::optional<pthread_t> handle;
  {
    const BlockingScope blocking;
    if (std::exchange(runner.threads, this) != nullptr) ::pthread_join(runner.handle, nullptr);
    handle = os::start_thread<&Runner::run>("tenure-cleanup", runner);
  }
  const RuntimeCall call;
  const std::lock_guard lock(mutex_);
  runner.handle = handle.value_or(pthread_t{});
  if (handle) return;
  runner.state = Runner::State::unused;  // tried again at the next tick
  ++refusals_;
  progress_.wake_all();
}

void CleanupThreads::run(Runner& runner) {
  current_runner = &runner;
  while (const std::optional<CleanupTask> task = next_task(runner)) {
    const Root<void> owner(task->kind->keeps_object_alive ? task->object : nullptr);
    exit_gate::enter();
    task->kind->run(cleanup_, task->object);
    exit_gate::leave();
  }
}

std::optional<CleanupTask> CleanupThreads::next_task(Runner& runner) {
  const RuntimeCall call;
  call.mutator().set_role(Mutator::Role::service);
  call.mutator().poll();
  std::unique_lock lock(mutex_);
  bool is_spare = false;
  if (runner.state == Runner::State::in_task) {
    is_spare = runner.ticks_in_task >= ticks_until_stuck && has_free_runner(&runner);
    runner.state = Runner::State::idle;
    ++finished_;
    progress_.reach(started_);
  }
  while (tasks_.empty() && !is_stopping_ && !is_spare) wait_unlocked(work_changed_, lock);
  if (is_stopping_ || is_spare) {
    runner.state = Runner::State::exited;
    return std::nullopt;
  }

  const CleanupTask task = tasks_.pop();
  runner.state = Runner::State::in_task;
  runner.task_number = started_++;
  runner.task_noun = task.kind->noun;
  const std::string_view type =
      task.object != nullptr ? spaces_.object_named_by(task.object)->type().name() : "";
  runner.task_type[type.copy(runner.task_type.data(), runner.task_type.size() - 1)] = '\0';
  runner.ticks_in_task = 0;
  call.mutator().set_role(Mutator::Role::cleanup_task);
  return task;
}

// Tasks that await do not wait for each other, or none would finish.
bool CleanupThreads::is_any_running_below(TaskNumber end) const {
  return std::ranges::any_of(runners_, [&](const Runner& runner) {
    return runner.state == Runner::State::in_task && runner.task_number < end &&
           (!runner.is_awaiting || current_runner == nullptr);
  });
}

bool CleanupThreads::wait_for_tasks_below(const RuntimeCall& /*call*/, TaskNumber end, Patience patience) {
  const exit_gate::Override even_during_exit;
  std::unique_lock lock(mutex_);
  const std::uint64_t earlier_refusals = refusals_;
  while (started_ < end || is_any_running_below(end)) {
    // The first refusal may answer an attempt from before this wait.
    if (started_ < end && refusals_ > earlier_refusals + 1) return false;
    const std::uint64_t finished_before = finished_;
    const bool was_woken =
        progress_.wait_for(end, lock, patience ? os::Clock::now() + *patience : os::no_deadline);
    if (!was_woken && finished_ == finished_before) return false;
  }
  return true;
}

bool CleanupThreads::await(const RuntimeCall& call, Patience patience) {
  const auto set_awaiting = [&](bool is_awaiting) {
    const std::lock_guard lock(mutex_);
    if (current_runner != nullptr) {
      current_runner->is_awaiting = is_awaiting;
      current_runner->ticks_in_task = ticks_until_stuck;  // it is replaced, and will be spare afterwards
      work_changed_.notify();
      progress_.wake_all();
    }
    return started_ + tasks_.size();
  };
  const bool is_done = wait_for_tasks_below(call, set_awaiting(true), patience);
  set_awaiting(false);
  return is_done;
}

bool CleanupThreads::stop(const RuntimeCall& call) {
  TaskNumber started = 0;
  bool any_is_stuck = false;
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    started = started_;
    any_is_stuck = std::ranges::any_of(runners_, &Runner::is_stuck);
  }
  work_changed_.notify();
  const bool all_finished = !any_is_stuck && wait_for_tasks_below(call, started, past_one_stuck_task);

  const BlockingScope blocking;
  if (supervisor_) ::pthread_join(*supervisor_, nullptr);
  for (const Runner& runner : runners_) {
    if (runner.handle != pthread_t{})
      all_finished ? ::pthread_join(runner.handle, nullptr) : ::pthread_detach(runner.handle);
  }
  return all_finished;
}

// The tasks that they had begun are lost. The rest run in the child as well as in the parent.
void CleanupThreads::forget_threads_after_fork() {
  supervisor_.reset();
  for (Runner& runner : runners_) {
    if (&runner == current_runner) continue;
    if (runner.state == Runner::State::in_task) ++finished_;
    runner = Runner{};
  }
  exit_gate::reset_after_fork();
}

}  // namespace tenure::internal
