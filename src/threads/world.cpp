#include "threads/world.hpp"

#include <algorithm>

#include "os/report.hpp"
#include "os/tick.hpp"

namespace tenure::internal {
namespace {

using namespace std::chrono_literals;

// A thread that falls asleep tells nobody, so stragglers are looked at again, less and less often.
constexpr std::chrono::microseconds first_interval = 20us;
constexpr std::chrono::microseconds last_interval = 500us;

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
  departed.erase_if([&](const Stack* stack) {
    if (!mutator.own_stack().bounds().contains(stack->bounds().low)) return false;
    delete stack;
    return true;
  });
}

void World::remove(Mutator& mutator) {
  TENURE_ASSERT(is_locked_here() && !is_stopping());
  *std::ranges::find(mutators_, &mutator) = mutators_.back();
  mutators_.pop_back();
}

Halting World::next_halting() const {
  if (has_root_callbacks.load() || has_plain_stores.load()) return Halting::at_safepoints;
  return stack_words_own.load() ? Halting::strictly : Halting::loosely;
}

bool World::stop(Mutator& self, os::Deadline cleanup_deadline) {
  TENURE_ASSERT(is_locked_here() && !is_stopping() && self.is_running_in_runtime());
  const Halting halting = next_halting();
  halting_.store(halting);
  os::fence();
  self.capture();
  for (Mutator* mutator : mutators_) {
    if (!mutator->lookout.begin(halting)) stragglers_.push_back(mutator);
  }
  if (!stragglers_.empty())
    os::spin_until([&] { return std::ranges::none_of(stragglers_, &Mutator::is_running); });
  const bool all_have_stopped = settle_all(cleanup_deadline);
  all_are_parked_ = std::ranges::all_of(
      mutators_, [](const Mutator* mutator) { return mutator->lookout.stance() == Stance::parked; });
  store_relaxed(tenure_heap.may_be_in_mid_change, !all_are_parked_);
  is_stopped_.store(true, std::memory_order_relaxed);
  if (next_halting() == halting) return all_have_stopped;
  resume();  // a thread has changed the rules on its way to stopping
  return stop(self, cleanup_deadline);
}

bool World::would_wait_for_tick(std::chrono::nanoseconds patience) const {
  if (next_halting() == Halting::at_safepoints || os::is_tick_within(patience)) return false;
  return std::ranges::any_of(mutators_, [](Mutator* thread) { return thread->lookout.seems_to_compute(); });
}

bool World::confirm() {
  TENURE_ASSERT(is_stopped());
  if (all_are_parked_) return false;
  for (Mutator* mutator : mutators_) {
    if (!mutator->lookout.confirm()) stragglers_.push_back(mutator);
  }
  if (stragglers_.empty()) return false;
  return settle_all(os::no_deadline);
}

bool World::settle_all(os::Deadline cleanup_deadline) {
  if (std::ranges::any_of(stragglers_, &Mutator::is_running)) signal.shield();
  os::Deadline naming_time = os::no_deadline;
  for (auto interval = first_interval;; interval = std::min(2 * interval, last_interval)) {
    stragglers_.erase_if([&](Mutator* straggler) { return straggler->lookout.settle(halting(), signal); });
    if (stragglers_.empty()) return true;

    const os::Deadline now = os::Clock::now();
    if (now >= cleanup_deadline && std::ranges::all_of(stragglers_, &Mutator::runs_cleanup)) {
      stragglers_.clear();
      return false;
    }
    if (interval == first_interval) naming_time = now + naming_delay;
    if (now >= naming_time) {
      name_stragglers();
      naming_time = os::no_deadline;
    }
    const auto all_halted = [&] { return std::ranges::none_of(stragglers_, &Mutator::is_running); };
    if (os::spin_until(all_halted)) continue;
    for (os::Event::Ticket seen = halted_.ticket(); !all_halted() && halted_.wait(seen, now + interval);)
      seen = halted_.ticket();
  }
}

void World::name_stragglers() const {
  const char* advice = "It is stopped, waits for a page, or is in a signal handler that interrupted Tenure.";
  if (halting() != Halting::loosely) {
    advice =
        "With a root callback, tenure_note_changed or conservative stacks, a loop that neither allocates nor "
        "blocks must call "
        "tenure::safepoint(), and a thread that -XX:SuspendSignal cannot reach must block in a "
        "tenure::BlockingScope.";
  }
  for (const Mutator* straggler : stragglers_) {
    os::warn("thread %d (%s) has held up a collection for %d seconds. %s", straggler->id(),
             os::thread_name(straggler->addressee.handle).data(), static_cast<int>(naming_delay.count()),
             advice);
  }
}

bool World::is_quiet() const {
  return std::ranges::all_of(mutators_, [](const Mutator* mutator) { return mutator->lookout.is_quiet(); });
}

void World::resume() {
  TENURE_ASSERT(is_locked_here() && is_stopped());
  is_stopped_.store(false, std::memory_order_relaxed);
  store_relaxed(tenure_heap.may_be_in_mid_change, false);
  for (Mutator* mutator : mutators_) mutator->lookout.end();
  signal.release();
  halting_.store(Halting::none);
  resumed_.notify();
}

bool World::forget_other_threads() {
  Mutator* const self = Mutator::attached;
  bool any_was_running = false;
  for (Mutator* mutator : mutators_) {
    if (mutator == self) continue;
    any_was_running |= mutator->is_running();
    mutator->allocator.retire(LocalAllocator::Refund::no);
    departed.push_back(new Stack(mutator->own_stack().sealed_part()));
    delete mutator;
  }
  mutators_.clear();
  if (self != nullptr) {
    self->addressee.probe = os::ThreadProbe(os::current_thread_id());
    mutators_.push_back(self);
  }
  mutex_.forget_waiters();
  return any_was_running;
}

}  // namespace tenure::internal
