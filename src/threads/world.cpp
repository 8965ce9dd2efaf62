#include "threads/world.hpp"

#include <algorithm>

#include "os/race_detector.hpp"
#include "os/report.hpp"
#include "os/suspend_signal.hpp"
#include "threads/fibers.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

// A signal that finds its thread running has no effect, so it is sent again, less and less often.
constexpr std::chrono::microseconds first_signal_interval = 100us;
constexpr std::chrono::microseconds last_signal_interval = 10ms;

constexpr std::chrono::seconds naming_delay = 2s;

}  // namespace

constinit os::Immortal<World> World::instance;

void WorldLock::acquire() {
  auto& mutex = World::get().mutex_;
  if (mutex.try_lock()) return;
  Mutator* const self = Mutator::current_if_attached();
  if (self != nullptr) self->enter_blocking();
  mutex.lock();
  if (self != nullptr) self->leave_blocking();
}

void World::add(Mutator& mutator) {
  const std::lock_guard lock(mutex_);
  mutators_.push_back(&mutator);
  mutator.state_.store(Mutator::State::running);
}

void World::remove(Mutator& mutator) {
  TENURE_ASSERT(is_locked_here() && !is_stopping());
  *std::ranges::find(mutators_, &mutator) = mutators_.back();
  mutators_.pop_back();
}

template <class Visit>
void World::for_each_straggler(Visit visit) const {
  for (Mutator* mutator : mutators_) {
    if (mutator != Mutator::attached && mutator->state_.load() == Mutator::State::running) visit(*mutator);
  }
}

bool World::stop(Mutator& self, os::Deadline cleanup_deadline) {
  TENURE_ASSERT(is_locked_here() && !is_stopping() && self.is_running_in_runtime());
  stopping_.store(true);
  self.capture();
  all_have_stopped_ = wait_for_stragglers(cleanup_deadline);
  for (Mutator* mutator : mutators_) os::note_acquire(mutator);
  is_stopped_.store(true, std::memory_order_relaxed);
  return all_have_stopped_;
}

bool World::wait_for_stragglers(os::Deadline cleanup_deadline) {
  bool only_cleanup_runs = true;
  const auto all_stopped = [&] {
    bool none_runs = only_cleanup_runs = true;
    for_each_straggler([&](Mutator& straggler) {
      straggler.allocator.close_buffer();
      none_runs = false;
      only_cleanup_runs &= straggler.runs_cleanup();
    });
    return none_runs;
  };
  if (os::spin_until(all_stopped)) return true;

  os::Deadline naming_time = os::Clock::now() + naming_delay;
  for (auto interval = first_signal_interval;; interval = std::min(2 * interval, last_signal_interval)) {
    signal_stragglers();
    if (os::spin_until(all_stopped)) return true;
    const os::Deadline next_signal = os::Clock::now() + interval;
    for (bool woken = true; woken;) {
      const os::Event::Ticket ticket = stopped_.ticket();
      if (all_stopped()) return true;
      woken = stopped_.wait(ticket, next_signal);
    }
    if (next_signal >= cleanup_deadline && only_cleanup_runs) return false;
    if (next_signal >= naming_time) {
      name_stragglers();
      naming_time = os::no_deadline;
    }
  }
}

void World::signal_stragglers() const {
  const int signal = suspend_signal();
  if (signal == 0) return;
  // Only now, so that a program whose threads always stop by themselves never gets a handler.
  os::claim_suspend_signal(signal, Mutator::park_at_system_call);
  for_each_straggler([&](const Mutator& straggler) { os::send_suspend_signal(straggler.handle, signal); });
}

void World::name_stragglers() const {
  const char* const blocking_advice =
      suspend_signal() == 0 ? "With -XX:SuspendSignal=0, a call that blocks needs a tenure::BlockingScope."
                            : "A thread that masks the suspend signal must block in a tenure::BlockingScope.";
  for_each_straggler([&](const Mutator& straggler) {
    os::warn(
        "thread %d (%s) has held up a collection for %d seconds. A loop that neither allocates nor blocks "
        "must call tenure::safepoint(). %s",
        straggler.id, os::thread_name(straggler.handle).data(), static_cast<int>(naming_delay.count()),
        blocking_advice);
  });
}

void World::resume() {
  TENURE_ASSERT(is_locked_here() && is_stopped());
  is_stopped_.store(false, std::memory_order_relaxed);
  // Marked as running here and now, so that each makes progress before the next pause can begin.
  for (Mutator* mutator : mutators_) {
    os::note_release(mutator);
    Mutator::State waiting = Mutator::State::waiting;
    mutator->state_.compare_exchange_strong(waiting, Mutator::State::running);
  }
  stopping_.store(false);
  resumed_.notify();
}

void World::find_stack_words(Span heap, StacksOf owner, bool conservative, os::MappedVector<StackWord>& found,
                             os::MappedVector<StackEnd>* ends) const {
  TENURE_ASSERT(is_stopped());
  const auto scan = [&](Stack& stack, const Mutator* thread) {
    stack.find_words(heap, conservative && (thread == nullptr || thread->role() != Mutator::Role::service),
                     found);
    if (ends != nullptr) ends->push_back({&stack, thread, found.size()});
  };
  // Cleanup tasks too, which may be on a fiber, unless the end of the heap has given up on stopping them.
  const auto show_snapshots = [&](bool are_shown) {
    for (Mutator* thread : mutators_) {
      if (all_have_stopped_ || !thread->runs_cleanup())
        thread->stopped_on_->stopped_thread = are_shown ? &thread->snapshot_ : nullptr;
    }
  };
  show_snapshots(true);
  for (Mutator* mutator : mutators_) {
    Mutator& thread = *mutator;
    if (thread.runs_cleanup() != (owner == StacksOf::cleanup_tasks)) continue;
    if (thread.stopped_on_ != &thread.own_stack_ && !thread.own_stack_.is_suspended()) {
      os::fatal(
          "thread %d switched to a fiber unannounced. Put a tenure::FiberSwitch around each switch, or in C "
          "call tenure_fiber_suspend and tenure_fiber_resume.",
          thread.id);
    }
    scan(thread.own_stack_, &thread);
  }
  if (owner == StacksOf::all_but_cleanup_tasks)
    Fibers::get().for_each([&](Stack& fiber) { scan(fiber, nullptr); });
  show_snapshots(false);
}

bool World::forget_other_threads() {
  Mutator* const self = Mutator::attached;
  bool any_was_running = false;
  for_each_straggler([&](const Mutator& /*straggler*/) { any_was_running = true; });
  for (Mutator* mutator : mutators_) {
    if (mutator == self) continue;
    mutator->allocator.retire(LocalAllocator::Refund::no);
    delete mutator;
  }
  mutators_.clear();
  if (self != nullptr) {
    self->id = os::current_thread_id();
    mutators_.push_back(self);
  }
  mutex_.forget_waiters();
  return any_was_running;
}

}  // namespace tenure::internal
