// A workload tells its Meter which part to time and where its live size peaks.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "harness/arguments.hpp"
#include "harness/collector.hpp"
#include "harness/stalls.hpp"

namespace bench {

class Meter {
 public:
  struct Reading {
    std::chrono::nanoseconds time{};
    std::chrono::nanoseconds cpu_time{};  // of the whole process, so with the collector's threads
    std::optional<Totals> totals;
  };

  explicit Meter(const Arguments& arguments) : arguments_(arguments) {}

  [[nodiscard]] std::size_t threads() const { return arguments_.threads; }
  [[nodiscard]] std::uint32_t scale() const { return arguments_.scale; }
  [[nodiscard]] std::size_t live_mib() const { return arguments_.live_mib; }
  [[nodiscard]] bool wants_live_size() const { return arguments_.live_size; }

  // Stop before the workload's data goes out of scope: reference counting would pay for that teardown
  // and the tracing collectors would not.
  void start();
  void stop();

  // In place of start(), for a workload that reads the clock as it goes. Unless the noise has been measured,
  // it does that first.
  Watch& start_watched(std::size_t threads = 1);
  void measure_noise(std::size_t threads, std::chrono::nanoseconds duration);

  // Does nothing in a timed run. Under --live-size, waits until `holders` threads have called it, each
  // holding its share of the peak, and measures the heap. Each of them calls it once.
  void at_peak(std::size_t holders = 1);

  [[nodiscard]] const Reading& started() const { return started_; }
  [[nodiscard]] const Reading& stopped() const { return stopped_; }
  [[nodiscard]] const std::optional<Watch>& watch() const { return watch_; }
  [[nodiscard]] const std::optional<Stalls>& noise() const { return noise_; }
  [[nodiscard]] std::optional<std::size_t> live_bytes() const { return live_bytes_; }

 private:
  Arguments arguments_;
  Reading started_;
  Reading stopped_;
  std::optional<Watch> watch_;
  std::optional<Stalls> noise_;

  std::mutex peak_mutex_;
  std::condition_variable peak_measured_;
  std::size_t arrived_ = 0;
  std::optional<std::size_t> live_bytes_;
};

}  // namespace bench
