#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include <tenure/options.hpp>
#include <tenure/stats.hpp>

#include "cleanup/cleanup.hpp"
#include "collect/collector.hpp"
#include "concurrent/cycle.hpp"
#include "heap/space.hpp"
#include "lifecycle/background_thread.hpp"
#include "log/gc_log.hpp"
#include "log/totals.hpp"
#include "options/settings.hpp"
#include "os/event.hpp"
#include "policy/policy.hpp"
#include "references/soft_clock.hpp"
#include "threads/world.hpp"

namespace tenure::internal {

// Everything that belongs to one heap.
struct Runtime {
  // Null while there is no heap. It changes only under the WorldLock, and goes away only in a pause.
  static Runtime* current() { return instance.load(std::memory_order_acquire); }

  // Starts the default heap if there is none. It may throw, so call it outside a RuntimeCall.
  static Runtime& current_or_default();

  // There is no heap yet. Throws what Heap's constructor does.
  static Runtime& start(const WorldLock& lock, Options options);

  static void shut_down();

  explicit Runtime(Settings resolved);

  [[nodiscard]] std::chrono::nanoseconds uptime() const { return os::Clock::now() - start_time; }

  // The world is stopped. Runs one collection, and hands what it found to cleanup. For a full one, the
  // concurrent collection has given way.
  Outcome collect(const Plan& plan, os::Deadline pause_start, CollectionEvent& event);
  void hand_over_to_cleanup();

  // False while so many dead objects await their destructors that young collections are slow for it.
  [[nodiscard]] bool may_doom() const;
  [[nodiscard]] bool cycle_can_use_pause() const {
    return cycle.stage() != Cycle::Stage::sweeping || may_doom();
  }

  // For the collector's work lists, should the system run out of memory (see os/spare_memory.hpp).
  void set_spare_memory_aside() const;

  const os::Clock::time_point start_time = os::Clock::now();
  const Settings settings;
  Space space{settings};
  Cleanup cleanup{space};
  Policy policy{settings, space};

  // Under the WorldLock.
  Collector collector{settings, space, policy.sizing()};
  Cycle cycle{settings, space, collector};
  BackgroundThread background_thread{*this, space};
  CollectionEvent cycle_event;         // of the concurrent collection that is running
  bool cycle_is_for_idleness = false;  // it is to leave the heap as small as can be
  SoftClock soft_clock{settings};
  GcLog log{settings};
  Totals totals;
  std::size_t collections = 0;
  std::size_t allocated_by_last_pause = 0;

  std::atomic<bool> has_made_holders{false};  // objects with cleanup, in this process
  std::once_flag out_of_memory_dump;

 private:
  static std::atomic<Runtime*> instance;
};

// Null unless the pointer names a managed object.
const detail::TypeInfo* type_info_of(const void* pointer);

}  // namespace tenure::internal
