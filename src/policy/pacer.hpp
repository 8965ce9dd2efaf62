// When a concurrent collection starts, and how far it should have got.
//
// Marking has a *runway*: what Old can still take when it starts. It is due to be as far along as Old has
// used that up, and threads that allocate help whenever it is not. Sweeping is held to the same rule, by what
// is allocated meanwhile. The start comes as late as the last marking's need allows.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>

#include "heap/space.hpp"
#include "options/settings.hpp"
#include "policy/resource_watch.hpp"
#include "policy/sizing.hpp"

namespace tenure::internal {

// With the space's mutex, or in a pause.
class Pacer {
 public:
  Pacer(const Settings& settings, const Space& space, const Sizing& sizing, const ResourceWatch& resources)
      : settings_(settings), space_(space), sizing_(sizing), resources_(resources) {}

  // `request` is about to be allocated in Old. `earliness` stretches the runway.
  [[nodiscard]] bool wants_start(std::size_t request, std::size_t earliness = 1) const;

  // While it is held back, only a flag makes it want to start.
  void hold_back(bool holds) { is_held_back_ = holds; }

  // How much declared memory has grown since the last collection of Old, in units of what calls for the next.
  [[nodiscard]] float native_pressure() const;

  [[nodiscard]] bool is_pressed_by_resources() const { return resource_pressure() > 0.5F; }

  // Returns the bytes that it may expect to mark.
  std::size_t begin_marking();
  void begin_sweeping();
  void end();

  // A marking that had a core to itself has held up a thread, and so used less of its runway than it needed.
  // It needs no lock.
  void note_hold_up() { has_held_up_.store(true, std::memory_order_relaxed); }

  // After Old has grown, or before it does by `request`.
  void update(std::size_t request = 0);

  // From 0 to 1, or beyond once the runway is used up. It needs no lock.
  [[nodiscard]] float due() const { return due_.load(std::memory_order_relaxed); }

 private:
  [[nodiscard]] std::size_t old_taken() const { return space_.usage.old.used + space_.bytes_in_dense(); }
  [[nodiscard]] std::size_t position() const;
  [[nodiscard]] float resource_pressure() const;

  const Settings& settings_;
  const Space& space_;
  const Sizing& sizing_;
  const ResourceWatch& resources_;
  float resource_pressure_at_start_ = 0;
  bool is_held_back_ = false;
  bool is_sweeping_ = false;
  std::size_t start_ = 0;
  std::size_t allocated_at_start_ = 0;
  std::size_t runway_ = 0;  // zero between collections
  std::size_t taken_ = 0;   // of the runway
  std::optional<std::size_t> last_need_;
  std::atomic<bool> has_held_up_{false};
  std::atomic<float> due_{0};
};

}  // namespace tenure::internal
