// A stall is a gap of over 0.1 ms between a thread's own readings of the clock. Unlike a collector's log, it
// counts pauses, help with marking and waits for memory alike. java/Stalls.java is the twin.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

#include "harness/pauses.hpp"

namespace bench {

// One thread's. It has a cache line to itself, since every tick writes to it.
class alignas(64) StallLog {
 public:
  void start() { last_ = Clock::now(); }

  // Call it after every few microseconds of work.
  void tick() {
    const Clock::time_point now = Clock::now();
    if (now - last_ > shortest_stall) stalls_.push_back(now - last_);
    last_ = now;
  }

  [[nodiscard]] const std::vector<std::chrono::nanoseconds>& stalls() const { return stalls_; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::microseconds shortest_stall{100};

  Clock::time_point last_;
  std::vector<std::chrono::nanoseconds> stalls_;
};

struct Watched {
  Pauses stalls;  // of all the threads together
  std::chrono::nanoseconds elapsed{};
  std::chrono::nanoseconds cpu_time{};  // of the whole process, so with the collector's threads
};

// Runs `work` on that many threads. The caller is thread 0.
Watched watch(std::size_t threads, const std::function<void(std::size_t thread, StallLog&)>& work);

// The stalls of threads that only read the clock, for which the machine alone is to blame.
Pauses measure_noise(std::size_t threads, std::chrono::nanoseconds duration);

}  // namespace bench
