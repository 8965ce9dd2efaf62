// A workload tells its Meter which part to time and where its live size peaks.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "harness/arguments.hpp"
#include "harness/stalls.hpp"

namespace bench {

class Meter {
 public:
  struct Felt {
    Watched work;
    Pauses noise;
  };

  explicit Meter(const Arguments& arguments) : arguments_(arguments) {}

  [[nodiscard]] std::size_t threads() const { return arguments_.threads; }
  [[nodiscard]] std::uint32_t scale() const { return arguments_.scale; }
  [[nodiscard]] std::size_t live_mib() const { return arguments_.live_mib; }
  [[nodiscard]] std::optional<std::size_t> heap_mib() const { return arguments_.heap_mib; }
  [[nodiscard]] bool wants_live_size() const { return arguments_.live_size; }

  // Stop before the workload's data goes out of scope: reference counting would pay for that teardown
  // and the tracing collectors would not.
  void start() { started_ = Clock::now(); }
  void stop() { elapsed_ = Clock::now() - started_; }

  // In place of start() and stop(), for a workload that watches for stalls.
  void report(const Watched& work, const Pauses& noise) {
    elapsed_ = work.elapsed;
    felt_ = {.work = work, .noise = noise};
  }

  // Does nothing in a timed run. Under --live-size, waits until `holders` threads have called it, each
  // holding its share of the peak, and measures the heap. Each of them calls it once.
  void at_peak(std::size_t holders = 1);

  [[nodiscard]] std::chrono::nanoseconds elapsed() const { return elapsed_; }
  [[nodiscard]] std::optional<std::size_t> live_bytes() const { return live_bytes_; }
  [[nodiscard]] const std::optional<Felt>& felt() const { return felt_; }

 private:
  using Clock = std::chrono::steady_clock;

  Arguments arguments_;
  Clock::time_point started_;
  std::chrono::nanoseconds elapsed_{};
  std::optional<Felt> felt_;

  std::mutex peak_mutex_;
  std::condition_variable peak_measured_;
  std::size_t arrived_ = 0;
  std::optional<std::size_t> live_bytes_;
};

}  // namespace bench
