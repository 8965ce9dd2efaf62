#include "cleanup/cleanup_threads.hpp"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include <tenure/root.hpp>
#include <tenure/threads.hpp>

#include "cleanup/exit_gate.hpp"
#include "os/program_end.hpp"
#include "os/report.hpp"
#include "threads/world.hpp"

namespace tenure::internal {
namespace {

// Counted rather than timed, so that a long pause does not make a task look stuck.
constexpr std::chrono::milliseconds tick{250};
constexpr unsigned ticks_until_stuck = 5;

// How far Cleanup's counts of unfinished work may lag behind a runner.
constexpr std::size_t most_weight_unreported = 16 * kib;

}  // namespace

__thread CleanupThreads::Runner* CleanupThreads::current_runner __attribute__((tls_model("initial-exec")));

bool CleanupThreads::Runner::is_stuck() const {
  return state == State::in_task && (is_awaiting || ticks_in_task >= ticks_until_stuck);
}

void CleanupThreads::add_batch(const TaskKind& kind, os::MappedVector<void*>& objects) {
  if (objects.empty()) return;
  const std::lock_guard lock(mutex_);
  batches_.push({&kind, objects_.added(), objects_.added() + objects.size()});
  objects_.add(objects);
}

void CleanupThreads::add(const TaskKind& kind) {
  const std::lock_guard lock(mutex_);
  batches_.push({&kind});
}

bool CleanupThreads::wake() {
  if (const std::lock_guard lock(mutex_); batches_.empty() || is_stopping_) return true;
  exit_gate::arm();
  const bool exists =
      supervisor_.ensure<&CleanupThreads::supervise>("tenure-watch", *this, os::small_stack_size);
  work_changed_.notify();
  return exists;
}

void CleanupThreads::supervise() {
  Mutator::current().set_role(Mutator::Role::service);
  os::Deadline next_tick = os::no_deadline;
  for (;;) {
    const os::Event::Ticket ticket = work_changed_.ticket();
    Runner* new_runner = nullptr;
    {
      const RuntimeCall call(RuntimeCall::At::safepoint);
      const std::lock_guard lock(mutex_);
      if (is_stopping_) return;
      const os::Deadline now = os::Clock::now();
      if (now >= next_tick) note_tick();
      if (is_idle()) {
        next_tick = os::no_deadline;
      } else if (now >= next_tick || next_tick == os::no_deadline) {
        next_tick = now + tick;
      }
      new_runner = runner_to_start();
    }
    if (new_runner != nullptr) start(*new_runner);
    if (!wait_or_retire(ticket, next_tick)) return;
  }
}

// False if the supervisor has retired.
bool CleanupThreads::wait_or_retire(os::Event::Ticket ticket, os::Deadline next_tick) {
  {
    const BlockingScope blocking;
    if (next_tick != os::no_deadline) {
      if (!work_changed_.wait(ticket, next_tick) && os::program_has_ended()) os::exit_when_program_ends();
      return true;
    }
    if (supervisor_.await_work(work_changed_, ticket)) return true;
  }
  return !dismiss_runners() || !supervisor_.retire();
}

// A runner that the system has stopped in the middle of taking is not stuck. One that starts to take later
// sees its first tick, which is a second old by the last.
void CleanupThreads::note_tick() {
  for (Runner& runner : runners_) {
    if (runner.state != Runner::State::in_task || runner.is_awaiting) continue;
    if (runner.ticks_in_task != 0 && runner.is_taking.load()) continue;
    if (++runner.ticks_in_task != ticks_until_stuck) continue;
    const Type* const type = runner.task_type.load(std::memory_order_acquire);
    const std::string_view name = type != nullptr ? type->name() : "";
    os::warn("the %s%s%.*s has run for over a second; other cleanup goes on without it",
             runner.batch.kind->noun, name.empty() ? "" : " of ", TENURE_TEXT(name));
  }
}

bool CleanupThreads::is_idle() const {
  return batches_.empty() && std::ranges::none_of(runners_, [](const Runner& runner) {
           return runner.state == Runner::State::in_task;
         });
}

std::uint64_t CleanupThreads::finished() const {
  std::uint64_t sum = 0;
  for (const Runner& runner : runners_) sum += runner.finished.load(std::memory_order_relaxed);
  return sum;
}

bool CleanupThreads::has_free_runner(const Runner* other_than) const {
  return std::ranges::any_of(runners_, [&](const Runner& runner) {
    return &runner != other_than && runner.state != Runner::State::unused && !runner.is_stuck();
  });
}

CleanupThreads::Runner* CleanupThreads::runner_to_start() {
  if (batches_.empty() || has_free_runner(nullptr)) return nullptr;
  for (Runner& runner : runners_) {
    if (runner.state != Runner::State::unused) continue;
    runner.state = Runner::State::idle;
    return &runner;
  }
  return nullptr;
}

void CleanupThreads::start(Runner& runner) {
  {
    const BlockingScope blocking;
    runner.thread.join();  // the one that last had this place
    runner.threads = this;
    if (runner.thread.ensure<&Runner::run>("tenure-cleanup", runner)) return;
  }
  const RuntimeCall call;
  const std::lock_guard lock(mutex_);
  runner.state = Runner::State::unused;  // tried again at the next tick
  ++refusals_;
  progress_.wake_all();
}

// False if there is work after all.
bool CleanupThreads::dismiss_runners() {
  {
    const RuntimeCall call;
    const std::lock_guard lock(mutex_);
    if (!is_idle()) return false;
    for (Runner& runner : runners_) runner.state = Runner::State::unused;
  }
  work_changed_.notify();
  const BlockingScope blocking;
  for (Runner& runner : runners_) runner.thread.join();
  return true;
}

void CleanupThreads::run(Runner& runner) {
  current_runner = &runner;
  while (const std::optional<void*> object = next_task(runner)) run_some(runner, *object);
}

// Null if the runner has to go back to next_task(). A tick sends it there, so ticks add up only within one
// task. So does a pause, and the last object of the batch.
TENURE_INLINE void* CleanupThreads::next_in_batch(Runner& runner) {
  runner.count_finished();
  if (World::get().is_stopping() || is_stopping_ || !exit_gate::is_open()) return nullptr;
  void* object = nullptr;
  runner.is_taking.store(true, std::memory_order_relaxed);
  try_quickly([&](const Mutator&) {
    if (runner.ticks_in_task.load(std::memory_order_relaxed) == 0 && objects_.taken() + 1 < runner.batch.end)
      object = objects_.take();
    return true;
  });
  runner.is_taking.store(false, std::memory_order_release);
  return object;
}

void CleanupThreads::run_some(Runner& runner, void* first) {
  const TaskKind& kind = *runner.batch.kind;
  Root<void> owner(kind.keeps_object_alive ? first : nullptr);
  exit_gate::enter();
  std::size_t weight = kind.run(cleanup_, first);
  while (weight < most_weight_unreported) {
    owner = nullptr;
    void* const object = next_in_batch(runner);
    if (object == nullptr) break;
    if (kind.keeps_object_alive) owner = object;
    weight += kind.run(cleanup_, object);
  }
  kind.finish(cleanup_, weight);
  exit_gate::leave();
}

// Its object, or nothing if the runner is to end.
std::optional<void*> CleanupThreads::next_task(Runner& runner) {
  // A runner that stops here keeps nothing alive, whatever its tasks have left on its stack.
  Mutator::current().set_role(Mutator::Role::service);
  const RuntimeCall call(RuntimeCall::At::safepoint);
  call.mutator().accept_suspend_signal();
  std::unique_lock lock(mutex_);
  bool is_spare = false;
  if (runner.state == Runner::State::in_task) {
    is_spare = runner.ticks_in_task >= ticks_until_stuck && has_free_runner(&runner);
    runner.state = Runner::State::idle;
    runner.count_finished();
    progress_.reach(started_);
    if (is_idle()) objects_.drop_taken();
  }
  const auto must_end = [&] { return is_stopping_ || is_spare || runner.state == Runner::State::unused; };
  while (batches_.empty() && !must_end()) wait_unlocked(work_changed_, lock);
  if (must_end()) {
    runner.state = Runner::State::unused;
    return std::nullopt;
  }

  runner.state = Runner::State::in_task;
  runner.batch_number = started_;
  runner.batch = batches_.front();
  runner.ticks_in_task.store(0, std::memory_order_relaxed);
  call.mutator().set_role(Mutator::Role::cleanup_task);
  return take_object();
}

void* CleanupThreads::take_object() {
  const Batch& batch = batches_.front();
  void* const object = batch.has_objects() ? objects_.take() : nullptr;
  if (objects_.taken() >= batch.end) drop_front_batch();
  return object;
}

void CleanupThreads::drop_front_batch() {
  batches_.drop(1);
  ++started_;
}

// Tasks that await do not wait for each other, or none would finish.
bool CleanupThreads::is_any_running_below(BatchNumber end) const {
  return std::ranges::any_of(runners_, [&](const Runner& runner) {
    return runner.state == Runner::State::in_task && runner.batch_number < end &&
           (!runner.is_awaiting || current_runner == nullptr);
  });
}

bool CleanupThreads::wait_for_batches_below(const RuntimeCall& /*call*/, BatchNumber end, Patience patience) {
  const exit_gate::Override even_during_exit;
  std::unique_lock lock(mutex_);
  const std::uint64_t earlier_refusals = refusals_;
  while (started_ < end || is_any_running_below(end)) {
    // The first refusal may answer an attempt from before this wait.
    if (started_ < end && refusals_ > earlier_refusals + 1) return false;
    const std::uint64_t finished_before = finished();
    const bool was_woken =
        progress_.wait_for(end, lock, patience ? os::Clock::now() + *patience : os::no_deadline);
    if (!was_woken && finished() == finished_before) return false;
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
    return started_ + batches_.size();
  };
  const bool is_done = wait_for_batches_below(call, set_awaiting(true), patience);
  set_awaiting(false);
  return is_done;
}

bool CleanupThreads::stop(const RuntimeCall& call) {
  BatchNumber started = 0;
  bool any_is_stuck = false;
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    if (!batches_.empty() && batches_.front().has_objects()) drop_front_batch();  // it may have begun
    started = started_;
    any_is_stuck = std::ranges::any_of(runners_, &Runner::is_stuck);
  }
  work_changed_.notify();
  const bool all_finished = !any_is_stuck && wait_for_batches_below(call, started, past_one_stuck_task);

  const BlockingScope blocking;
  supervisor_.join();
  for (Runner& runner : runners_) all_finished ? runner.thread.join() : runner.thread.detach();
  if (!all_finished) os::exit_when_program_ends();  // in the supervisor's place
  return all_finished;
}

// The tasks that they had begun are lost. The rest run in the child as well as in the parent.
void CleanupThreads::forget_threads_after_fork() {
  supervisor_.forget_after_fork();
  for (Runner& runner : runners_) {
    if (&runner != current_runner) std::construct_at(&runner);
  }
  exit_gate::reset_after_fork();
}

}  // namespace tenure::internal
