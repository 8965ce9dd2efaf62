// What the collections so far say about the next: how large the young generation should be.
//
// A small one stays in the cache and touches little memory; a large one is collected less often and gives
// objects more time to die. So it is as small as it can be while its collections cost next to nothing. It
// grows at once and shrinks by halves, since too small is the dearer mistake.
#pragma once

#include <chrono>
#include <cstddef>

#include <tenure/stats.hpp>

#include "os/units.hpp"

namespace tenure::internal {

// The outcome of a collection that came because Eden was full.
struct Survival {
  std::size_t collected;  // the young generation before it
  std::size_t survived;   // of that
  std::size_t live;       // both generations after it
  std::size_t free;
};

class YoungForecast {
 public:
  // Much survives of a smaller young generation for want of time to die, and copying it is cheap.
  static constexpr std::size_t telling_size = 32 * mib;

  explicit YoungForecast(std::size_t initial_size);

  void note_survival(const Survival& survival);
  void note_pause(const CollectionEvent& event);

  [[nodiscard]] std::size_t wanted_size() const { return wanted_size_; }

  // How far it is worth growing into Old's share, which means touching more memory.
  [[nodiscard]] std::size_t size_worth_memory() const { return size_worth_memory_; }

  [[nodiscard]] std::size_t last_survived() const { return last_survived_; }

  // Rarely too low, since a smaller share survives of a larger generation.
  [[nodiscard]] std::size_t survivors_of(std::size_t young) const;

 private:
  const std::size_t smallest_size_;
  std::size_t wanted_size_;
  std::size_t size_worth_pause_ = 0;
  std::size_t size_worth_memory_ = telling_size;
  std::size_t last_survived_ = 0;
  std::chrono::nanoseconds last_pause_end_{};
  double survival_rate_ = 0;
};

}  // namespace tenure::internal
