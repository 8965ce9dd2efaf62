#pragma once

#include <memory>
#include <span>
#include <vector>

#include "collect/compaction_plan.hpp"
#include "collect/reference_processor.hpp"
#include "collect/worker_pool.hpp"
#include "heap/space.hpp"
#include "os/event.hpp"

namespace tenure::internal {

// Carries out a CompactionPlan: moves the objects, their marks, and every pointer to them.
//
// Workers take the source regions in address order. One may have to wait until the regions that it writes
// to have been emptied; those come earlier, so they are already in some worker's hands.
class Compactor {
 public:
  Compactor(Space& space, WorkerPool& pool);
  ~Compactor();
  Compactor(const Compactor&) = delete;
  Compactor& operator=(const Compactor&) = delete;

  // Between a full trace and its sweep.
  void run(std::span<Object* const> pinned, Thoroughness thoroughness, ReferenceProcessor& references);

  void discard_tables() { plan_.discard_tables(); }

 private:
  class GatheredBits;
  class Updater;

  void compact(const CompactionPlan::Source& source, Updater& updater);
  void wait_until_emptied(Span targets, Address source);
  void note_emptied(Span region);
  template <class Visit>
  void for_each_group(Span region, Visit visit) const;
  void slide(Span block, Address target) const;
  void settle(Span block, Address start, Updater& updater) const;
  void update_runs();
  void update_roots(ReferenceProcessor& references);

  Space& space_;
  WorkerPool& pool_;
  CompactionPlan plan_{space_};
  std::vector<std::unique_ptr<Updater>> updaters_;
  os::MappedVector<RegionIndex> run_regions_;
  SideTable<bool, region_shift> occupied_;  // a source that has not been emptied yet
  os::Event emptied_;
};

}  // namespace tenure::internal
