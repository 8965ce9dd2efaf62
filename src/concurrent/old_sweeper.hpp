// Frees what a concurrent marking has not reached, in address order and a few regions at a time.
//
// Adopting the marks takes no time, since it swaps two maps. No thread allocates in a region until it has
// been swept. That needs a pause only for a region with objects to doom.
#pragma once

#include <optional>

#include "collect/sweeper.hpp"
#include "heap/object_finder.hpp"
#include "heap/space.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

class OldSweeper {
 public:
  OldSweeper(Space& space, ObjectFinder& finder, Sweeper& sweeper)
      : space_(space), finder_(finder), sweeper_(sweeper) {}

  // In a pause, after a young collection. It sweeps the young regions at once.
  void begin();
  // Afterwards, memory goes back to the system.
  void trim_to(TrimTarget target) { trim_target_ = target; }
  void clear();

  // Each takes some microseconds, and is false if there was nothing for it to do.
  bool sweep_batch();
  bool doom_batch();  // in a pause

  [[nodiscard]] bool has_work_beside_program() const {
    return next_ < end_ || (trim_target_ && put_off_.empty());
  }
  [[nodiscard]] bool is_done() const { return !has_work_beside_program() && put_off_.empty(); }
  [[nodiscard]] float progress() const;

 private:
  void prepare(RegionIndex region) const;
  void sweep_batch_in_pause();
  void gather_batch();

  Space& space_;
  ObjectFinder& finder_;
  Sweeper& sweeper_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  std::optional<TrimTarget> trim_target_;  // until it is met
  os::MappedVector<RegionIndex> batch_;
  os::MappedVector<RegionIndex> put_off_;
};

}  // namespace tenure::internal
