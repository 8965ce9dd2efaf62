// Makes the Roots in an object's listed containers count as its Fields, for the length of one trace.
//
// Moving a container passes no barrier, so at all other times they are ordinary roots. Once the stacks have
// been traced, each holder that is still unmarked *claims* its Roots. The root set then skips those, and the
// marker visits them if it reaches the holder. Those of a holder that it does not reach become null.
//
// WHY NO OBJECT IS LOST. A thread that has not parked may be changing a container as it is read. So the walk
// may fault, only a Root that is in the table can be claimed, and the claim may be wrong. That is harmless if
// the holder is reached. If it is not, no thread can change it any more, and a second walk is reliable: where
// that differs, the Roots are roots after all.
#pragma once

#include <cstddef>
#include <span>

#include "collect/link_tracer.hpp"
#include "heap/space.hpp"
#include "os/fault_guard.hpp"
#include "os/mapped_vector.hpp"
#include "roots/root_table.hpp"

namespace tenure::internal {

class ListedRoots {
 public:
  explicit ListedRoots(const Space& space) : space_(space) {}

  // For the holders in these regions. Those that one has beyond `most_each` stay roots.
  void claim(std::span<const RegionIndex> regions, std::size_t most_each);

  // By any worker, for an object that it has just marked.
  void keep_those_of(const Object* holder, LinkTracer& trace) const;

  // The second walk, once no thread can reach an unmarked holder. False if it gave `trace` nothing to do.
  bool keep_wrongly_claimed(LinkTracer& trace);

  // After the trace. Unless that was given up, the unmarked holders are dead.
  void release(bool has_traced);
  [[nodiscard]] std::size_t last_nulled() const { return nulled_; }

 private:
  struct Holder {
    const Object* object;
    std::size_t first_cell;
    std::size_t cell_count;
    bool is_doubted;  // its Roots have been kept
  };

  [[nodiscard]] std::span<RootCell* const> cells_of(const Holder& holder) const {
    return std::span(cells_).subspan(holder.first_cell, holder.cell_count);
  }
  [[nodiscard]] bool may_be_dead(const Holder& holder) const {
    return !holder.is_doubted && !space_.marks.has(holder.object->start());
  }

  void find_holders(std::span<const RegionIndex> regions);
  [[nodiscard]] bool is_unchanged(const Holder& holder, os::FaultGuard& guard) const;

  const Space& space_;
  os::MappedVector<RegionIndex> regions_;
  os::MappedVector<Holder> holders_;  // in order of address
  os::MappedVector<RootCell*> cells_;
  std::size_t nulled_ = 0;
};

}  // namespace tenure::internal
