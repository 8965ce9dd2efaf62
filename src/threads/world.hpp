// The attached threads, and the protocol that stops them. tests/protocol/door.pml is a model of it.
//
// THE DOOR. Before a thread gives an object an owner, allocates or reads a weak pointer, it tests a word of
// its own context (detail/fast_paths.h). Anyone may zero those words. Only the thread restores them, and only
// when no pause wants it. Behind a closed door a thread can still read, and can drop owners.
//
// STANCES. A pause begins once each thread is in one of these (threads/lookout.hpp):
//
//                  where it is                               may run   what owns           its hole
//   parked         allocating, safepoint(), BlockingScope    no        its Roots           given back
//   at_door        in the slow path of a closed door         no        stack and registers given back
//   interrupted    in our handler, at any instruction        no        stack and registers kept
//   blocked        in a system call, its door closed         yes       its Roots           given back
//   in_handler     the same, inside a handler of the host's  yes       stack and registers kept
//   absent         computing where no signal reaches it      yes       stack               kept
//
// STEPS, for the thread that has the WorldLock:
//
//   C1  Store `halting_`, and fence.
//   C2  Close each allocation buffer, and wait a moment. Most threads park.
//   C3  For each that has not: close its door, and fence. Read its CPU clock, and then look at it in /proc.
//       It is blocked if it sleeps in a system call, and after that is not busy and still has a closed door.
//       If it runs, set a timer on its clock. The handler stops it as interrupted, unless it is busy.
//   C4  Trace.
//   C5  Confirm: take each thread that may run, and whose clock has moved, through C3 again. If what it now
//       holds was not marked, go back to C4.
//   C6  Clear weak pointers, and sweep. Then store `halting_` = none. Doors stay closed.
//
// And for a thread that finds its door closed:
//
//   T1  Store `busy`, and fence.
//   T2  Load `halting_`. If it is set, publish the stance (release), and wait.
//   T3  Open the door, do the operation, and clear `busy` (release).
//
// WHY NO OBJECT IS LOST. From C3 on no pointer gains an owner. So whatever has an owner at C5 has had it
// throughout the trace, and is marked. A thread can have dropped an owner ahead of the trace and kept the
// pointer, but not across a system call or an allocation; if it is anywhere else, its registers own.
//
// ORDERS. C1 and T1 are Dekker's pair: either the thread sees the pause, or the collector sees that it is
// busy or has opened its door, loading them in that order (acquire). So a thread that is still behind the
// closed door of an earlier pause needs no C3, and idle threads cost one read of a clock. The inline tests
// have no fence. A thread that has passed one is not asleep until it has finished the operation, and the
// kernel fences as it puts a thread to sleep, wakes it or signals it. Publishing a stance and leaving it pair
// with C1 as T1 does.
//
// A root callback reads memory that has no door, and conservative stacks need registers that only a handler
// sees. With either, each thread really stops: see Halting.
//
// A stopped thread may hold any lock of the host's or of libc's. So between stop() and resume() nothing may
// call malloc or stdio, or start a thread.
#pragma once

#include <atomic>

#include "os/checked_mutex.hpp"
#include "os/event.hpp"
#include "os/fair_mutex.hpp"
#include "os/immortal.hpp"
#include "os/mapped_vector.hpp"
#include "os/suspend_signal.hpp"
#include "threads/mutator.hpp"

namespace tenure::internal {

class World {
 public:
  // Outlives every heap and is never destroyed: a thread may use a Root at any time.
  static World& get() { return instance.value; }

  [[nodiscard]] Halting halting() const { return halting_.load(); }
  [[nodiscard]] bool is_stopping() const { return halting() != Halting::none; }

  // For assertions. The first is true from the end of stop() to resume().
  [[nodiscard]] bool is_stopped() const { return is_stopped_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_locked_here() const { return mutex_.is_held_here(); }

  // What decides how the next pause stops threads. They change inside a RuntimeCall.
  std::atomic<bool> has_root_callbacks{false};
  std::atomic<bool> has_plain_stores{false};  // see barrier/whole_objects.cpp
  std::atomic<bool> stack_words_own{false};
  [[nodiscard]] Halting next_halting() const;

  os::SuspendSignal signal{Mutator::on_signal};

  // ---- With the WorldLock ----

  [[nodiscard]] const os::MappedVector<Mutator*>& mutators() const {
    TENURE_ASSERT(is_locked_here());
    return mutators_;
  }

  // Steps C1 to C3. After `cleanup_deadline` it stops waiting for cleanup threads, and returns false if one
  // still runs.
  bool stop(Mutator& self, os::Deadline cleanup_deadline = os::no_deadline);

  // Whether stop() would probably wait longer than this for the timer of a thread that computes.
  [[nodiscard]] bool would_wait_for_tick(std::chrono::nanoseconds patience) const;

  // Step C5. False if no thread has stirred.
  bool confirm();

  void resume();

  // Throughout a pause. Otherwise nothing may move, and an object may be found in the middle of a change.
  [[nodiscard]] bool all_are_parked() const { return all_are_parked_; }

  // In a pause: whether it is known that no thread has been in the middle of an operation.
  [[nodiscard]] bool is_quiet() const;

  // In the child of a fork, where only the calling thread goes on. True if another thread was running at the
  // time.
  bool forget_other_threads();

  // The stacks of those threads, whose locals the child may still use, until their memory is reused.
  os::MappedVector<Stack*> departed;

 private:
  friend class Mutator;
  friend class WorldLock;

  void add(Mutator& mutator);
  void remove(Mutator& mutator);

  bool settle_all(os::Deadline cleanup_deadline);
  void name_stragglers() const;

  static os::Immortal<World> instance;

  os::Checked<os::FairMutex> mutex_;
  os::MappedVector<Mutator*> mutators_;
  os::MappedVector<Mutator*> stragglers_;
  std::atomic<Halting> halting_{Halting::none};
  std::atomic<bool> is_stopped_{false};
  bool all_are_parked_ = true;
  os::Event halted_;
  os::Event resumed_;
};

// Held to stop the world, to start or end a heap, and to attach or detach. Its holder cannot be stopped or
// cancelled. Waiting for it counts as parking, so any number of collections may pass meanwhile.
class WorldLock {
 public:
  explicit WorldLock(const RuntimeCall& /*call*/) {
    ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
    acquire();
  }
  ~WorldLock() {
    release();
    ::pthread_setcancelstate(cancel_state_, nullptr);
  }
  WorldLock(const WorldLock&) = delete;
  WorldLock& operator=(const WorldLock&) = delete;

  // For fork, which must not attach its caller.
  static void acquire();
  static void release() { World::get().mutex_.unlock(); }

 private:
  int cancel_state_ = 0;
};

}  // namespace tenure::internal
