// What the collections so far say about the next: how large the young generation should be.
//
// A small one stays in the cache and touches little memory; a large one is collected less often and gives
// objects more time to die. So it is as small as it can be while its collections cost next to nothing. It
// grows at once and shrinks by halves, since too small is the dearer mistake.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include <tenure/stats.hpp>

#include "os/units.hpp"

namespace tenure::internal {

class YoungForecast {
 public:
  // Much survives of a smaller young generation for want of time to die, and tracing it is cheap.
  static constexpr std::size_t telling_size = 32 * mib;

  explicit YoungForecast(std::size_t initial_size);

  // For a collection that came because Eden was full.
  void note_survival(std::size_t survived, std::size_t collected, std::size_t heap_size);
  void note_pause(const CollectionEvent& event, std::chrono::nanoseconds running_time);

  [[nodiscard]] std::size_t wanted_size() const { return wanted_size_; }

  // How far it is worth growing into Old's share, which means touching more memory.
  [[nodiscard]] std::size_t size_worth_memory() const { return size_worth_memory_; }

  // Most of the last collection survived, so the program is probably building something that lasts.
  [[nodiscard]] bool is_building() const { return last_survived_ > last_collected_ / 2; }

  [[nodiscard]] std::size_t last_survived() const { return last_survived_; }

 private:
  const std::size_t smallest_size_;
  std::size_t wanted_size_;
  std::size_t size_worth_pause_ = 0;
  std::size_t size_worth_memory_ = telling_size;
  std::size_t last_survived_ = 0;
  std::size_t last_collected_ = 0;
};

}  // namespace tenure::internal
