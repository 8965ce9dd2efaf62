// A stall is a gap of over 0.1 ms between a thread's own readings of the clock. Unlike a collector's log, it
// counts pauses, help with marking and waits for memory alike. java/Stalls.java is the twin.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace bench {

// One thread's. It has a cache line to itself, since every tick writes to it.
class alignas(64) StallLog {
 public:
  void start() { last_ = Clock::now(); }

  // Call it after every few microseconds of work.
  void tick();

  // For a loop whose steps are too short to read the clock in each. `period` is a power of two.
  void tick_every(std::size_t period, std::size_t step) {
    if ((step & (period - 1)) == 0) [[unlikely]] {
      tick();
    }
  }

  [[nodiscard]] const std::vector<std::chrono::nanoseconds>& stalls() const { return stalls_; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point last_;
  std::vector<std::chrono::nanoseconds> stalls_;
};

struct Stalls {
  std::size_t count = 0;
  std::chrono::nanoseconds p99{};
  std::chrono::nanoseconds longest{};
};

// The logs of a number of threads. The thread that makes it is thread 0, and is watched from then on.
class Watch {
 public:
  explicit Watch(std::size_t threads) : logs_(threads) { log().start(); }

  [[nodiscard]] std::size_t threads() const { return logs_.size(); }
  StallLog& log() { return logs_.front(); }

  // Starting the other threads and waiting for them are not stalls.
  void run_on_each(const std::function<void(std::size_t thread, StallLog&)>& work);

  // Of all the threads together.
  [[nodiscard]] Stalls stalls() const;

 private:
  std::vector<StallLog> logs_;
};

// The stalls of threads that only read the clock, for which the machine alone is to blame.
Stalls idle_stalls(std::size_t threads, std::chrono::nanoseconds duration);

}  // namespace bench
