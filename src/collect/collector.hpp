// A collection, young or full:
//
//  1. Find what the stacks and the Pins point at.
//  2. Trace from the roots, and in a young collection from the dirty cards. Some Roots count as Fields: see
//     listed_roots.hpp.
//  3. Confirm that no thread has hidden an object meanwhile (threads/world.hpp), and process the references.
//  4. Doom the dead objects that have destructors.
//  5. In a full collection of a moving program, compact.
//  6. Sweep.
//
// After a full collection every survivor is old. In a young one, an object that fits in neither generation
// simply stays young. The heap is then as sound as ever, and it is up to the Policy to follow with a full
// one. A young collection that has no time for step 2 promotes everything instead (see wholesale.hpp).
#pragma once

#include <optional>
#include <span>

#include <tenure/stats.hpp>

#include "collect/compactor.hpp"
#include "collect/listed_roots.hpp"
#include "collect/marker.hpp"
#include "collect/pins.hpp"
#include "collect/reference_processor.hpp"
#include "collect/sweeper.hpp"
#include "collect/trace.hpp"
#include "collect/worker_pool.hpp"
#include "heap/space.hpp"
#include "options/settings.hpp"
#include "policy/plan.hpp"
#include "policy/sizing.hpp"

namespace tenure::internal {

// Runs single collections and keeps the generations' books. Which to run, and when, is the Policy's choice.
class Collector {
 public:
  Collector(const Settings& settings, Space& space, Sizing& sizing);

  // Makes the heap walkable and the books exact. The world is stopped.
  static void retire_allocators();

  // The world is stopped. Fills in `event` apart from its id, cause, start and pause.
  Outcome collect(const Plan& plan, os::Deadline pause_start, CollectionEvent& event);

  // After a fork that may have caught a thread between a store and its barrier.
  void distrust_cards() { space_.keeps_cards = false; }

  [[nodiscard]] unsigned tenuring_threshold() const { return rules_.tenuring_threshold; }
  // Those that the last collection found dirty.
  [[nodiscard]] std::span<const RegionCards> taken_cards() const { return dirty_; }
  ObjectFinder& finder() { return finder_; }
  Sweeper& sweeper() { return sweeper_; }
  Pins& pins() { return pins_; }
  WorkerPool& workers() { return workers_; }
  DoomedObjects& doomed() { return sweeper_.doomed; }
  ReferenceProcessor& references() { return references_; }

 private:
  std::optional<TraceResult> run(const Plan& plan, os::Deadline pause_start, PhaseTimes& phases);
  void begin(CollectionKind kind, bool moves);
  bool trace_from_roots(CollectionKind kind, bool moves);
  auto owned_by_stacks();
  void claim_listed_roots();
  bool trace_from_stirred_threads();
  bool trace_from_wrong_claims();
  void process_references(CollectionKind kind);
  void judge_sites(bool has_traced, const TraceResult& result) const;
  void remember_hidden_fields() const;
  bool account_for_young(const TraceResult& result, CollectionEvent& event);
  void account_for_full(const TraceResult& result, const Plan& plan, CollectionCause cause);

  const Settings& settings_;
  Space& space_;
  Sizing& sizing_;
  WorkerPool workers_{settings_.workers, settings_.options.verify_heap};
  ObjectFinder finder_{space_};
  Pins pins_{space_, finder_};
  ReferenceProcessor references_{space_, pins_, workers_.max_workers()};
  ListedRoots listed_roots_{space_};
  TraceRules rules_;
  TraceBy<Marker> trace_{workers_, space_, rules_, references_.discovery()};
  Sweeper sweeper_{space_, finder_, workers_};
  Compactor compactor_{space_, workers_};
  std::size_t last_young_work_ = 0;
  os::MappedVector<RegionIndex> swept_;
  os::MappedVector<RegionCards> dirty_;
};

}  // namespace tenure::internal
