// One run of a pointer operation on a thread of its own, with one collection in the middle of it.
#pragma once

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "support/heap_fixture.hpp"
#include "threads/stepper.hpp"
#include "threads/waiting.hpp"

namespace tenure::test {

// What operations hand around. It has no destructor, so it can move; its `mortal` tells when it dies.
struct Item {
  Item(int id, Mortal* mortal) : mortal(mortal), id(id) {}

  Field<Item> left;
  Field<Item> right;
  Field<Mortal> mortal;
  int id;
  TENURE_FIELDS(left, right, mortal)
};

// How the collection finds the thread.
enum class Stance : std::uint8_t {
  blocked,   // at a stop, in a system call in the handler
  spinning,  // at a stop, in a loop in the handler
  woken,     // in a system call before the operation, until a trace hook wakes it
};

enum class Setting : std::uint8_t {
  young_with_old_holders,
  young_that_promotes_holders,
  full,
};

class Trial {
 public:
  struct Plan {
    Stance stance;
    Setting setting;
    const Stop* stop = nullptr;  // without one, a thread that is not to be woken surveys the operation
    int waking_call = 0;         // which of the collection's calls of a hook wakes the thread
  };

  struct Outcome {
    bool was_interrupted = false;
    std::vector<Stop> stops;
  };

  // Afterwards `script` has dropped everything, so each item must die, once.
  static Outcome run(const Plan& plan, const std::function<void(Trial&)>& script) {
    Trial trial(plan);
    script(trial);
    collect();
    await_cleanup();
    for (std::size_t id = 0; id < max_items; ++id) {
      EXPECT_TRUE(trial.witnesses_[id].expired()) << "item " << id;
      EXPECT_EQ(trial.deaths_[id], trial.was_made_[id] ? 1 : 0) << "item " << id;
    }
    collect();  // frees what was destroyed, so that the next run finds the same heap and takes the same path
    return std::move(trial.outcome_);
  }

  // ---- For scripts, in this order ----

  // Objects of the age that the setting asks for.
  template <class... Holders>
  std::tuple<Root<Holders>...> holders() {
    std::tuple<Root<Holders>...> made{make<Holders>()...};
    age_all();
    return made;
  }

  template <class Holder>
  Root<Holder> holder() {
    return std::get<0>(holders<Holder>());
  }

  void age_all() const {
    if (plan_.setting == Setting::young_with_old_holders) collect();
    if (plan_.setting == Setting::young_that_promotes_holders) collect_young();
  }

  // A young item, which the trial does not own.
  Root<Item> item(std::size_t id) {
    Root made = make<Item>(static_cast<int>(id), make<Mortal>(deaths_.at(id)).get());
    witnesses_[id] = made;
    was_made_[id] = true;
    return made;
  }

  // Runs `operation` with the collection in it, and then one collection of each kind.
  void step(const Stepper::Action& operation) {
    std::thread thread([&] { operate(operation); });
    plan_.stance == Stance::woken ? collect_and_wake() : collect_at_stop();
    has_finished_.wait();
    // A full one first would make up for a card that was not dirtied.
    collect_young();
    reuse_memory();
    may_exit_.post();
    thread.join();
    collect();
    reuse_memory();
    await_cleanup();
  }

  // Memory that was freed can still look right, so this also asks whether the item was ever found dead.
  testing::AssertionResult is(const Item* item, std::size_t id) const {
    if (item == nullptr) return testing::AssertionFailure() << "null in place of item " << id;
    if (witnesses_[id].expired()) return testing::AssertionFailure() << "item " << id << " was found dead";
    if (deaths_[id] != 0) return testing::AssertionFailure() << "item " << id << " was destroyed";
    if (witnesses_[id].lock().get() != item || std::cmp_not_equal(item->id, id) ||
        item->mortal->deaths != &deaths_[id])
      return testing::AssertionFailure() << "something else in place of item " << id;
    return testing::AssertionSuccess();
  }

  testing::AssertionResult is(const auto& owner, std::size_t id) const
    requires requires { owner.get(); }
  {
    return is(owner.get(), id);
  }

  testing::AssertionResult is_null_or(const Root<Item>& item, std::size_t id) const {
    const bool has_collected = plan_.stance == Stance::woken || outcome_.was_interrupted;
    return item || !has_collected ? is(item, id) : testing::AssertionSuccess();
  }

 private:
  static constexpr std::size_t max_items = 8;

  struct Waker {
    void trace(Tracer& tracer) {
      tracer(next);
      if (trial->calls_until_waking_-- == 0) trial->wake_from_hook();
    }

    Trial* trial;
    Field<Waker> next{};
  };

  explicit Trial(const Plan& plan) : plan_(plan) {}

  // Small objects go in the small holes.
  static void reuse_memory() {
    for (int count = 0; count < 64; ++count) make<Node>(-1);
    make_garbage(8 * kib);
  }

  // The stack is an earlier thread's, whose stale words would keep what this one loses.
  [[gnu::noinline]] static void wipe_stack() {
    std::array<char, 32 * kib> below;
    ::explicit_bzero(below.data(), below.size());
  }

  void operate(const Stepper::Action& operation) {
    thread_id_ = ::gettid();
    make<Node>();  // attaches the thread and gives it a buffer, so that the operation takes the inline paths
    wipe_stack();
    if (plan_.stance == Stance::woken) {
      stand_still();
      operation();
    } else if (plan_.stop == nullptr) {
      outcome_.stops = Stepper::survey(operation);
      has_arrived_.post();
    } else if (!Stepper::run_to(*plan_.stop, operation, [this] { stand_at_stop(); })) {
      has_arrived_.post();
    }
    make<Node>(-1);  // on top of the operation's objects, if the thread has lost its place in its buffer
    wipe_stack();
    has_finished_.post();
    may_exit_.wait();
  }

  void stand_at_stop() {
    outcome_.was_interrupted = true;
    stand_still();
  }

  void stand_still() {
    has_arrived_.post();
    if (plan_.stance != Stance::spinning) return may_go_on_.wait();
    while (!is_released_) continue;
  }

  void collect_as_planned() const { plan_.setting == Setting::full ? collect() : collect_young(); }

  void collect_at_stop() {
    has_arrived_.wait();
    if (!outcome_.was_interrupted) return;
    if (plan_.stance == Stance::blocked) eventually([this] { return is_asleep(thread_id_); });
    collect_as_planned();
    reuse_memory();
    is_released_ = true;
    may_go_on_.post();
  }

  // Hooks are reached from the stack, from the table of Roots and through an ephemeron, so that the thread
  // wakes before, among and after the operation's objects.
  void collect_and_wake() {
    const Root on_stack = make<Waker>(this);
    on_stack->next = make<Waker>(this);
    const std::vector<Root<Waker>> in_table{make<Waker>(this)};
    const Root last = make<Ephemeron<Waker, Waker>>();
    const Root key = make<Box<Waker>>(make<Waker>(this));
    last->set(key->content.get(), make<Waker>(this).get());

    has_arrived_.wait();
    EXPECT_TRUE(eventually([this] { return is_asleep(thread_id_); }));
    calls_until_waking_ = plan_.waking_call;
    collect_as_planned();
    calls_until_waking_ = -1;
    reuse_memory();
    if (!outcome_.was_interrupted) may_go_on_.post();
  }

  // The thread gets as far as it can: to the end of the operation, or to where it waits for the pause. One
  // that the collector has already stopped does not wake at all.
  void wake_from_hook() {
    outcome_.was_interrupted = true;
    may_go_on_.post();
    eventually([this] { return is_asleep(thread_id_); });
  }

  const Plan plan_;
  Outcome outcome_;

  std::array<Counter, max_items> deaths_{};
  std::array<WeakRoot<Item>, max_items> witnesses_;
  std::array<bool, max_items> was_made_{};

  std::atomic<pid_t> thread_id_ = 0;
  std::atomic<int> calls_until_waking_ = -1;
  std::atomic<bool> is_released_ = false;
  Semaphore has_arrived_;
  Semaphore may_go_on_;
  Semaphore has_finished_;
  Semaphore may_exit_;
};

}  // namespace tenure::test
