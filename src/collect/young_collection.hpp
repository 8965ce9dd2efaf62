// A young collection:
//
//  1. Pin what the stacks and the Pins point at.
//  2. Trace from them, from the dirty chunks of the Root table, from the old residents of the nursery and
//     from the dirty cards, copying each young object to a survivor space or to Old.
//  3. Process the references to young objects, and sweep the young immovable objects.
//  4. Free the nursery regions that were emptied, and settle those where something stayed.
//
// If an object fits in neither generation it simply stays. The heap is then as sound as after any other
// young collection, and it is up to the caller to follow with a full one.
#pragma once

#include "collect/parts.hpp"
#include "collect/scavenger.hpp"
#include "collect/trace.hpp"
#include "heap/spaces.hpp"

namespace tenure::internal {

struct YoungLimits {
  unsigned tenuring_threshold;
  std::size_t survivor_bytes;
  std::size_t promoted_bytes;
};

class YoungCollection {
 public:
  explicit YoungCollection(CollectorParts& parts)
      : parts_(parts),
        spaces_(parts.spaces),
        trace_(parts.workers, parts.spaces, rules_, parts.references.discovery()) {}

  ScavengeResult run(const YoungLimits& limits, PhaseTimes& phases);

 private:
  void trace_from_roots();
  void clear_departed_residents();
  void rebuild_nursery();
  void poison_departed(RegionIndex region) const;

  CollectorParts& parts_;
  Spaces& spaces_;
  ScavengeRules rules_;
  TraceBy<Scavenger> trace_;

  os::MappedVector<Object*> old_residents_;
  os::MappedVector<Object*> stayers_;
};

}  // namespace tenure::internal
