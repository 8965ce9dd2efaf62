#pragma once

#include <chrono>
#include <utility>

#include "os/event.hpp"

namespace tenure::internal {

// Divides a stretch of time among phases that follow each other.
class PhaseClock {
 public:
  void end(std::chrono::nanoseconds& phase) {
    const os::Clock::time_point start = std::exchange(last_, os::Clock::now());
    phase += last_ - start;
  }

 private:
  os::Clock::time_point last_ = os::Clock::now();
};

}  // namespace tenure::internal
