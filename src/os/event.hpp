#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "os/processor.hpp"

namespace tenure::os {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline constexpr Deadline no_deadline = Deadline::max();

// A futex. The sleep may end for no reason, and gives false at the deadline.
bool sleep_if_equal(const std::atomic<std::uint32_t>& word, std::uint32_t value,
                    Deadline deadline = no_deadline);
void wake_sleepers(const std::atomic<std::uint32_t>& word, int most);

// An event count: take a ticket, test the condition, and if it is false wait on the ticket. Unlike a
// condition variable it holds no lock, so it works in a signal handler and survives fork.
class Event {
 public:
  enum class Ticket : std::uint32_t {};

  [[nodiscard]] Ticket ticket() const { return Ticket{count_.load()}; }

  // Returns once notify() was called after `ticket` was taken, or with false at the deadline.
  bool wait(Ticket ticket, Deadline deadline = no_deadline);

  template <class Condition>
  void wait_until(Condition condition) {
    for (Ticket seen = ticket(); !condition(); seen = ticket()) wait(seen);
  }

  // Wakes every waiter.
  void notify();

 private:
  std::atomic<std::uint32_t> count_{0};
  std::atomic<std::uint32_t> sleepers_{0};
};

// Unlike the standard's sleeps, it is no cancellation point.
inline void nap(std::chrono::nanoseconds time) {
  Event never;
  never.wait(never.ticket(), Clock::now() + time);
}

// Spins for a few microseconds in the hope that `condition` comes true sooner than a sleep would end.
template <class Condition>
bool spin_until(Condition condition) {
  for (int spins = 0; spins < 400; ++spins) {
    if (condition()) return true;
    relax_in_spin();
  }
  return condition();
}

// The same among the threads of a pause, which have nothing else to do. A core that goes idle takes a good
// part of a pause to wake, and a virtual one may be given away for milliseconds.
template <class Condition>
bool linger_until(Condition condition) {
  if (spin_until(condition)) return true;
  for (const Deadline end = Clock::now() + std::chrono::microseconds(200); Clock::now() < end;) {
    if (spin_until(condition)) return true;
  }
  return false;
}

}  // namespace tenure::os
