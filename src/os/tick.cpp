#include "os/tick.hpp"

#include <atomic>
#include <ctime>

#include "os/event.hpp"

namespace tenure::os {
namespace {

// With the delay of note_tick(). A tick that comes sooner would be missed, and the next is a whole period
// away.
constexpr std::chrono::microseconds time_to_set_timer{150};

// Recent kernels tick at multiples of the period, so zero is a good first guess.
constinit std::atomic<Clock::time_point> last_tick{};

}  // namespace

void note_tick() { last_tick.store(Clock::now(), std::memory_order_relaxed); }

bool is_tick_within(std::chrono::nanoseconds patience) {
  timespec resolution{};
  if (::clock_getres(CLOCK_MONOTONIC_COARSE, &resolution) != 0) return true;
  const std::chrono::nanoseconds period(resolution.tv_nsec);
  const Clock::duration since = Clock::now() + time_to_set_timer - last_tick.load(std::memory_order_relaxed);
  return period - since % period <= patience;
}

}  // namespace tenure::os
