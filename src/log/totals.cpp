#include "log/totals.hpp"

#include "log/reference_kinds.hpp"

namespace tenure::internal {

void Totals::record(const CollectionEvent& event) {
  if (event.kind == CollectionKind::young) {
    ++young_collections_;
    promoted_bytes_ += event.promoted_bytes;
    if (event.promotion_failed) ++promotion_failures_;
  } else {
    ++full_collections_;
  }
  for (const ReferenceKind& kind : reference_kinds) {
    ReferenceCounts& total = references_.*kind.counts;
    const ReferenceCounts& counts = event.references.*kind.counts;
    total = {total.discovered + counts.discovered, total.cleared + counts.cleared, total.time + counts.time};
  }
  if (event.is_concurrent) {
    ++concurrent_collections_;
    return;
  }
  total_pause_ += event.pause;
  pauses_.add(event.pause);
}

void Totals::record(const Slice& slice) {
  ++slices_;
  total_slice_time_ += slice.length;
  total_pause_ += slice.length;
  pauses_.add(slice.length);
}

void Totals::fill(Stats& stats) const {
  stats.young_collections = young_collections_;
  stats.full_collections = full_collections_;
  stats.concurrent_collections = concurrent_collections_;
  stats.slices = slices_;
  stats.total_slice_time = total_slice_time_;
  stats.promoted_bytes = promoted_bytes_;
  stats.promotion_failures = promotion_failures_;
  stats.references = references_;
  stats.total_pause = total_pause_;
  stats.max_pause = pauses_.max();
  stats.p50_pause = pauses_.percentile(50);
  stats.p90_pause = pauses_.percentile(90);
  stats.p99_pause = pauses_.percentile(99);
}

}  // namespace tenure::internal
