#include "harness/meter.hpp"

#include <ctime>

namespace bench {
namespace {

constexpr std::chrono::milliseconds usual_noise_time{250};

Meter::Reading read_now() {
  using CpuTime = std::chrono::duration<std::clock_t, std::ratio<1, CLOCKS_PER_SEC>>;
  return {.time = std::chrono::steady_clock::now().time_since_epoch(),
          .cpu_time = CpuTime(std::clock()),
          .totals = totals_so_far()};
}

}  // namespace

void Meter::start() { started_ = read_now(); }

void Meter::stop() {
  if (watch_) watch_->log().tick();
  stopped_ = read_now();
}

Watch& Meter::start_watched(std::size_t threads) {
  if (!noise_) measure_noise(threads, usual_noise_time);
  start();
  return watch_.emplace(threads);
}

void Meter::measure_noise(std::size_t threads, std::chrono::nanoseconds duration) {
  if (!wants_live_size()) noise_ = idle_stalls(threads, duration);
}

void Meter::at_peak(std::size_t holders) {
  if (!wants_live_size()) return;
  std::unique_lock lock(peak_mutex_);
  if (++arrived_ == holders) {
    live_bytes_ = measure_live_bytes();
    peak_measured_.notify_all();
  }
  peak_measured_.wait(lock, [&] { return arrived_ == holders; });
}

}  // namespace bench
