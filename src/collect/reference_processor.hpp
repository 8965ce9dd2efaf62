// Settles what is less than strong, once the trace from the roots has ended. The order is Java's:
//
//  1. Trace the values of ephemerons whose keys are reached, and the soft referents that there is room for.
//  2. Clear the soft and weak references, weak slots and ephemerons whose targets are still unreached.
//  3. Select every unreached finalizable object, and then trace from all of them.
//  4. Clear the phantom references whose referents are still unreached.
//
// Nothing is enqueued or run here: the results are lists that the runtime takes away.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include <tenure/reference.hpp>
#include <tenure/stats.hpp>

#include "collect/pins.hpp"
#include "collect/trace.hpp"
#include "collect/trace_worker.hpp"
#include "heap/space.hpp"
#include "os/mapped_vector.hpp"
#include "policy/plan.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {

// What a collection has to tell the program. Each entry points at a payload, and is a root until delivered.
struct Notifications {
  // Clears a reference whose referent is dead, and notes what has to follow.
  void clear(Reference& reference);

  os::MappedVector<void*> to_enqueue;    // References
  os::MappedVector<void*> to_call_back;  // References
  os::MappedVector<void*> to_finalize;
};

class ReferenceProcessor {
 public:
  ReferenceProcessor(Space& space, const Pins& pins, unsigned max_workers)
      : space_(space), pins_(pins), tallies_(max_workers) {}

  // By a running thread, once the object's constructor has returned.
  void register_finalizable(void* payload);
  void forget_finalizables();

  [[nodiscard]] const Discovery& discovery() const { return discovery_; }

  // Before the trace from the roots.
  void begin(const SoftRetention& retention);

  // Step 1. It may be repeated.
  void trace_conditionally(Trace& trace);

  // Step 2. From here on all that a trace meets is strong. False if there were no weak slots to look at.
  bool clear_weak(Trace& trace, CollectionKind kind);

  // Steps 3 and 4.
  void finish(Trace& trace, CollectionKind kind);

  // In place of all four, if everything is promoted.
  void promote_finalizables() { old_finalizables.take_all(young_finalizables_); }

  // Calls visit(slot) for each pointer kept here, for compaction to update.
  template <class Visit>
  void for_each_slot(Visit visit) {
    for (os::MappedVector<void*>* list : {&old_finalizables, &notifications.to_enqueue,
                                          &notifications.to_call_back, &notifications.to_finalize}) {
      for (void*& pointer : *list) visit(&pointer);
    }
  }

  os::MappedVector<void*> old_finalizables;  // used only in pauses

  // The outcome of the last collection.
  Notifications notifications;
  ReferenceStats stats;
  bool kept_rationed_soft = false;
  bool refused_rationed_soft = false;

 private:
  struct alignas(64) Tally {
    Notifications notifications;
    std::size_t cleared = 0;
  };

  void resolve_ephemerons(Trace& trace);
  void ration_soft(Trace& trace);
  void clear_references(Trace& trace, ReferenceStrength strength, ReferenceCounts& counts);
  bool clear_weak_slots(Trace& trace, CollectionKind kind);
  void clear_weak_roots_on_stacks(Trace& trace);
  void clear_ephemerons(Trace& trace);
  void select_finalizables(Trace& trace, CollectionKind kind);
  void collect_tallies(ReferenceCounts& counts);

  Space& space_;
  const Pins& pins_;
  Discovery discovery_;
  SoftRetention retention_;
  std::vector<Tally> tallies_;
  Discovered gathered_;

  // Guarded by the space's mutex.
  os::MappedVector<void*> young_finalizables_;
};

}  // namespace tenure::internal
