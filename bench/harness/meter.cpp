#include "harness/meter.hpp"

#include "harness/collector.hpp"

namespace bench {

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
