#pragma once

#include <chrono>

#include <tenure/stats.hpp>

#include "options/settings.hpp"

namespace tenure::internal {

// Notices a program that does little but collect, so that it fails instead of crawling on.
class OverheadLimit {
 public:
  explicit OverheadLimit(const Settings& settings) : settings_(settings) {}

  void record(const CollectionEvent& event) {
    paused_ += event.pause;
    if (event.kind != CollectionKind::full) return;
    const std::chrono::nanoseconds end = event.start + event.pause;
    if (event.cause == CollectionCause::allocation_failure) {
      const bool is_slow = paused_ * 100 > (end - last_full_end_) * settings_.options.gc_time_limit;
      const bool is_full = (settings_.max_heap - event.after.used()) * 100 <
                           settings_.max_heap * settings_.options.gc_heap_free_limit;
      futile_collections_ = is_slow && is_full ? futile_collections_ + 1 : 0;
    }
    last_full_end_ = end;
    paused_ = {};
  }

  [[nodiscard]] bool is_exceeded() const {
    return settings_.options.use_gc_overhead_limit && futile_collections_ >= 5;
  }

  // After the error is thrown, so that a program that catches it gets a fresh start.
  void reset() { futile_collections_ = 0; }

 private:
  const Settings& settings_;
  std::chrono::nanoseconds last_full_end_{};
  std::chrono::nanoseconds paused_{};  // since then
  unsigned futile_collections_ = 0;
};

}  // namespace tenure::internal
