#pragma once

#include <memory>
#include <vector>

#include "collect/compaction_plan.hpp"
#include "collect/worker_pool.hpp"
#include "heap/spaces.hpp"
#include "os/event.hpp"

namespace tenure::internal {

// Carries out a CompactionPlan: moves the objects and updates every pointer to them.
//
// Workers take the source regions in address order. One may have to wait until the regions that it writes
// to have been emptied; those come earlier, so they are already in some worker's hands.
class Compactor {
 public:
  Compactor(Spaces& spaces, WorkerPool& pool, const CompactionPlan& plan);
  ~Compactor();
  Compactor(const Compactor&) = delete;
  Compactor& operator=(const Compactor&) = delete;

  // Updates the Root tables too.
  void run();

  // For the other roots, before the plan is finished.
  void update_root(Slot slot);
  void update_roots();

 private:
  class Updater;

  void compact(const CompactionPlan::Source& source, Updater& updater);
  void wait_until_emptied(Span targets, Address source);
  void note_emptied(Span region);
  template <class Visit>
  void for_each_group(Span region, Visit visit) const;
  void slide(Span block, Address target) const;
  void settle(Span block, Address start, Updater& updater) const;
  Address keep(Span blocks, Address first_start, Updater& updater);
  void update_fixed(RegionIndex region, Updater& updater);

  Spaces& spaces_;
  WorkerPool& pool_;
  const CompactionPlan& plan_;
  std::vector<std::unique_ptr<Updater>> updaters_;
  os::MappedVector<RegionIndex> fixed_regions_;
  SideTable<bool, region_shift> occupied_;  // a source that has not been emptied yet
  os::Event emptied_;
};

}  // namespace tenure::internal
