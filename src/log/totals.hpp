// The running totals over all collections that stats() reports.
#pragma once

#include <chrono>
#include <cstddef>
#include <tenure/stats.hpp>

#include "log/pause_histogram.hpp"
#include "log/slice.hpp"

namespace tenure::internal {

// Never allocates. The caller keeps record() apart from all other calls.
class Totals {
 public:
  void record(const CollectionEvent& event);
  void record(const Slice& slice);

  // Sets the counts of collections, slices, promoted bytes, promotion failures and references, and the times.
  void fill(Stats& stats) const;

 private:
  std::size_t young_collections_ = 0;
  std::size_t full_collections_ = 0;
  std::size_t promoted_bytes_ = 0;
  std::size_t promotion_failures_ = 0;
  std::chrono::nanoseconds total_pause_{};
  std::size_t concurrent_collections_ = 0;
  std::size_t slices_ = 0;
  std::chrono::nanoseconds total_slice_time_{};
  ReferenceStats references_;
  PauseHistogram pauses_;
};

}  // namespace tenure::internal
