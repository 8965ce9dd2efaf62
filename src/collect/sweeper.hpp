#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "collect/worker_pool.hpp"
#include "heap/object_finder.hpp"
#include "heap/space.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

// Dead objects whose destructors are still to run, and the bytes that they take.
struct DoomedObjects {
  os::MappedVector<void*> objects;
  std::size_t bytes = 0;
};

// Turns the marks of a finished trace into generations and holes. The only objects that it reads are the dead
// ones that are anchored.
class Sweeper {
 public:
  Sweeper(Space& space, ObjectFinder& finder, WorkerPool& pool)
      : space_(space), finder_(finder), pool_(pool), tallies_(pool.max_workers()) {}

  // A dead object with a destructor is not freed but *doomed*: it counts as a survivor until that has run.
  void doom(std::span<const RegionIndex> regions);

  // Then this hands the regions back to the space.
  void sweep(std::span<const RegionIndex> regions, CollectionKind kind = CollectionKind::young);

  // Outside a pause, for a region that no other thread uses: all but handing it back. False, with nothing
  // done, if it has dead objects to doom.
  [[nodiscard]] bool try_settle_beside_program(RegionIndex region) const;

  DoomedObjects doomed;

 private:
  struct alignas(64) Tally {
    DoomedObjects doomed;
  };

  bool try_doom(Object* object, DoomedObjects& found) const;
  void doom_in(Span region, DoomedObjects& found) const;
  void drop_dead_anchors(Span region) const;
  void doom_in_kept(Span region);
  void forget_unaligned_entries(RegionIndex region) const;
  void prefetch_maps(RegionIndex region) const;
  void settle(RegionIndex region) const;

  Space& space_;
  ObjectFinder& finder_;
  WorkerPool& pool_;
  std::vector<Tally> tallies_;
  os::MappedVector<RegionIndex> anchored_;
};

}  // namespace tenure::internal
