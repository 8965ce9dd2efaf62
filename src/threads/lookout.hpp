// The collector's half of the protocol in world.hpp, for one thread. Used with the WorldLock.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "os/mapped_vector.hpp"
#include "os/suspend_signal.hpp"
#include "threads/stack.hpp"

namespace tenure::internal {

class Mutator;

// How a pause stops threads.
enum class Halting : std::uint8_t {
  none,
  loosely,        // in any stance
  strictly,       // in none that may run. A blocked thread is signalled, and parks in the handler.
  at_safepoints,  // the same, and only as parked. Doors stay open.
};

enum class Stance : std::uint8_t { running, parked, at_door, interrupted, blocked, in_handler, absent };

class Lookout {
 public:
  explicit Lookout(Mutator& thread) : thread_(thread) {}

  // Steps C2, C3 and C5. Each is true if the thread now has a stance; if not, call settle() until it has.
  bool begin(Halting halting);
  bool settle(Halting halting, os::SuspendSignal& signal);
  bool confirm();

  // Lets the thread go on.
  void end();

  [[nodiscard]] Stance stance() const { return stance_; }
  [[nodiscard]] const Standpoint& standpoint() const { return standpoint_; }

  // For want of its stack pointer: one that takes in all its sealed Roots.
  [[nodiscard]] Standpoint standpoint_from_seals() const;

  // Whether the last confirm() found that it had run.
  [[nodiscard]] bool has_stirred() const { return has_stirred_; }

  // It may be in the middle of an allocation.
  [[nodiscard]] bool keeps_hole() const {
    return stance_ == Stance::interrupted || stance_ == Stance::in_handler || stance_ == Stance::absent;
  }
  // It may be in the middle of any other operation.
  [[nodiscard]] bool holds_words() const { return keeps_hole() || stance_ == Stance::at_door; }

  // The same for the last pause. The thread itself may ask, without the lock.
  [[nodiscard]] bool was_last_in_mid_operation() const {
    return last_held_words_.load(std::memory_order_relaxed);
  }

  [[nodiscard]] bool is_quiet() const;

  // Outside a pause, and only a guess: it has a core, and does not allocate.
  bool seems_to_compute();

 private:
  // The thread's clocks when it was first seen to run with its door closed.
  struct Start {
    std::chrono::nanoseconds cpu_time;
    long ticks;
    long ticks_in_program;
  };

  bool take(Stance stance, const Standpoint& standpoint);
  bool take_if_halted(Halting halting);
  [[nodiscard]] bool is_outside(Halting halting) const;
  bool stay_blocked();
  bool may_yet_park();
  bool take_as_blocked(const os::SystemCall& call);
  bool chase(Halting halting, os::SuspendSignal& signal);
  [[nodiscard]] bool is_out_of_reach(const Start& start, bool has_timer) const;

  Mutator& thread_;
  Stance stance_ = Stance::running;
  Standpoint standpoint_;
  std::atomic<bool> last_held_words_{false};
  bool has_stirred_ = false;
  bool was_absent_ = false;              // and has not opened its door since
  std::chrono::nanoseconds cpu_time_{};  // just before the last look
  Address last_top_ = 0;                 // of its allocation buffer, when it last seemed to compute
  std::optional<Start> start_;
  std::optional<std::chrono::nanoseconds> cpu_time_when_asked_;
  os::MappedVector<Address> unknown_stack_;  // a copy of its top
};

}  // namespace tenure::internal
