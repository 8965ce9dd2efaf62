// Zeroes the free regions that Eden is about to take, so that a spare core does it and not the program.
//
// It starts with the last of them. So it is in nobody's way until the program meets it, and then it is done.
#pragma once

#include <atomic>
#include <cstddef>

#include "heap/space.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

class Zeroer {
 public:
  explicit Zeroer(Space& space) : space_(space) {}

  // After each pause. The program is likely to take about as many as it did before that.
  void plan(bool has_spare_core);

  [[nodiscard]] bool has_work() const { return has_work_.load(std::memory_order_relaxed); }

  // Takes some microseconds, in which there must be no pause, fork or sweep.
  void zero_some();

 private:
  Space& space_;

  // They change under the space's mutex.
  std::size_t to_list_ = 0;
  os::MappedVector<RegionIndex> stale_;
  std::atomic<bool> has_work_{false};
};

}  // namespace tenure::internal
