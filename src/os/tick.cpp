#include "os/tick.hpp"

#include <atomic>
#include <ctime>

#include "os/event.hpp"

namespace tenure::os {
namespace {

constinit std::atomic<Clock::time_point> last_tick{};

}  // namespace

void note_tick() { last_tick.store(Clock::now(), std::memory_order_relaxed); }

std::optional<std::chrono::nanoseconds> time_to_next_tick() {
  const Clock::time_point last = last_tick.load(std::memory_order_relaxed);
  timespec resolution{};
  if (last == Clock::time_point{} || ::clock_getres(CLOCK_MONOTONIC_COARSE, &resolution) != 0)
    return std::nullopt;
  const std::chrono::nanoseconds period(resolution.tv_nsec);
  return period - (Clock::now() - last) % period;
}

}  // namespace tenure::os
