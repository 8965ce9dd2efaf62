// The hot loop of a concurrent marking. Several threads can run it at once, each with an instance of its own.
//
// It marks the small objects whose slots a mask or a runtime's description gives, which nearly all are, and
// leaves the rest to the OldMarker. A region's bits in `reached` change only under its lock.
#pragma once

#include <cstddef>

#include "collect/prefetch.hpp"
#include "collect/region_lock.hpp"
#include "concurrent/target_set.hpp"
#include "concurrent/waiting_values.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

// Its constructor may be just ending, and its type's mask just being learned.
TENURE_INLINE bool has_mask(Header header) {
  return header.phase() == Phase::whole && !__atomic_load_n(&header.type().traced_by_code, __ATOMIC_ACQUIRE);
}

class alignas(64) MaskMarker {
 public:
  // That many objects take some microseconds.
  static constexpr std::ptrdiff_t batch_size = 1024;

  MaskMarker(const Space& space, TargetSet& targets, RegionLocks& locks, const WaitingValues& waiting)
      : found(targets), space_(space), targets_(targets), locks_(locks), waiting_(waiting) {}

  // Marks from the set, and counts what it visits against the budget. The caller flushes `found`.
  void mark(std::ptrdiff_t& budget);

  // Whether it has taken some from the set that it has yet to mark.
  [[nodiscard]] bool has_taken() const { return !taken_.empty(); }
  void put_back();
  void clear();

  TargetBuffer found;
  Targets others;  // not for this loop
  std::size_t marked_bytes = 0;

 private:
  // These return how many objects they visited.
  std::ptrdiff_t mark_in_next_region();
  template <class Layout, bool has_anchors>
  std::ptrdiff_t mark_in(Address region);

  void fetch_ahead();

  const Space& space_;
  TargetSet& targets_;
  RegionLocks& locks_;
  const WaitingValues& waiting_;
  Targets taken_;
  std::size_t unfetched_ = 0;  // the first so many of those
  Targets nearby_;             // empty between regions
  Neighbourhood neighbourhood_;
};

}  // namespace tenure::internal
