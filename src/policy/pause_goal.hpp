// How -XX:MaxGCPauseMillis is shared out.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "heap/address.hpp"
#include "options/settings.hpp"
#include "os/event.hpp"

namespace tenure::internal {

// The time that one step of a pause may take.
struct TimeBudget {
  std::chrono::nanoseconds into_pause;  // when it should end
  std::chrono::nanoseconds at_least;    // or slow steps before it would leave it none, pause after pause
  std::size_t least_work = 0;  // in objects. With less done, it is the system that has taken the time.

  [[nodiscard]] os::Deadline deadline(os::Deadline pause_start) const {
    return std::max(pause_start + into_pause, os::Clock::now() + at_least);
  }
};

class PauseGoal {
 public:
  explicit PauseGoal(const Settings& settings) : milliseconds_(settings.options.max_gc_pause_millis) {}

  [[nodiscard]] std::chrono::nanoseconds share(double fraction) const {
    return std::chrono::nanoseconds(static_cast<std::int64_t>(milliseconds_ * fraction * 1e6));
  }

  // A size that suits a goal of one millisecond, scaled to this one.
  [[nodiscard]] std::size_t scale(std::size_t bytes) const {
    return static_cast<std::size_t>(milliseconds_ * static_cast<double>(bytes));
  }

  [[nodiscard]] std::chrono::nanoseconds for_stopping() const { return share(0.25); }

  // Each leaves time for the sweep, and for the threads to get going again.
  [[nodiscard]] TimeBudget for_young_trace() const { return {share(0.65), share(0.4), scale(8192)}; }
  [[nodiscard]] TimeBudget for_concurrent_work() const { return {share(0.75), share(0.2)}; }
  [[nodiscard]] std::chrono::nanoseconds for_slice() const { return share(0.4); }

 private:
  double milliseconds_;
};

}  // namespace tenure::internal
