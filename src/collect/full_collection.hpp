// A full collection:
//
//  1. Pin what the stacks and the Pins point at.
//  2. Mark from them and from the Root table.
//  3. Process the references, and sweep the immovable objects.
//  4. Plan the compaction of the movable ones, then move them and update all pointers.
//
// Every survivor is old afterwards, so no card is dirty.
#pragma once

#include "collect/compaction_plan.hpp"
#include "collect/compactor.hpp"
#include "collect/marker.hpp"
#include "collect/parts.hpp"
#include "collect/trace.hpp"
#include "heap/spaces.hpp"

namespace tenure::internal {

struct FullResult {
  std::size_t live_bytes = 0;
  std::size_t young_bytes = 0;  // of those, what was young until now
};

class FullCollection {
 public:
  explicit FullCollection(CollectorParts& parts)
      : parts_(parts),
        spaces_(parts.spaces),
        trace_(parts.workers, parts.spaces, parts.references.discovery()),
        plan_(parts.spaces),
        compactor_(parts.spaces, parts.workers, plan_) {}

  FullResult run(Thoroughness thoroughness, PhaseTimes& phases);

  // Gives back the memory of the tables that only a collection uses.
  void discard_tables();

 private:
  void mark_from_roots();

  CollectorParts& parts_;
  Spaces& spaces_;
  TraceBy<Marker> trace_;
  CompactionPlan plan_;
  Compactor compactor_;
};

}  // namespace tenure::internal
