// The hot loop of a concurrent marking. Several threads can run it at once, each with an instance of its own.
//
// It marks the small objects whose slots a mask or a runtime's description gives, which nearly all are, and
// leaves the rest to the OldMarker. A region's bits in `reached` change only under its lock.
#pragma once

#include <cstddef>

#include "collect/region_lock.hpp"
#include "concurrent/waiting_values.hpp"
#include "heap/space.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

// Addresses in old objects. Those may be marked already: finding that out would wait for memory.
using Targets = os::MappedVector<Address>;

// Its constructor may be just ending, and its type's mask just being learned.
TENURE_INLINE bool has_mask(Header header) {
  return header.phase() == Phase::whole && !__atomic_load_n(&header.type().traced_by_code, __ATOMIC_ACQUIRE);
}

class alignas(64) MaskMarker {
 public:
  // That many objects take some microseconds.
  static constexpr std::ptrdiff_t batch_size = 1024;

  MaskMarker(const Space& space, RegionLocks& locks, const WaitingValues& waiting)
      : space_(space), waiting_(waiting), held_(locks) {}

  // Works on `stack`, and counts what it visits against the budget.
  void mark(std::ptrdiff_t& budget);

  Targets stack;
  Targets others;  // not for this loop
  std::size_t marked_bytes = 0;

 private:
  // Returns how many objects it visited.
  std::ptrdiff_t mark_from(Address target, std::ptrdiff_t budget);
  template <class Layout, bool has_anchors>
  std::ptrdiff_t mark_stream(Address target, std::ptrdiff_t budget);

  const Space& space_;
  const WaitingValues& waiting_;
  HeldRegion held_;               // nothing between calls
  std::size_t lone_objects_ = 0;  // streams of one, since the last that was longer
};

}  // namespace tenure::internal
