#pragma once

#include <mutex>

#include <tenure/detail/barrier.hpp>
#include <tenure/stats.hpp>

#include "heap/card_table.hpp"
#include "heap/field_audit.hpp"
#include "heap/fixed_space.hpp"
#include "heap/mark_bitmap.hpp"
#include "heap/moving_space.hpp"
#include "heap/object.hpp"
#include "heap/poison.hpp"
#include "heap/prefaulter.hpp"
#include "heap/regions.hpp"
#include "os/checked_mutex.hpp"

namespace tenure::internal {

// The memory of one heap and the tables that describe it. How it is collected is decided elsewhere.
struct Spaces {
  Spaces(std::size_t max_heap, bool poison_freed_memory, bool verify_heap, bool has_spare_core = false,
         std::optional<WindowRest> rest = std::nullopt)
      : poison(poison_freed_memory),
        regions(max_heap, rest),
        audit(regions.reservation(), verify_heap),
        prefaulter(
            {regions.reservation().begin, regions.reservation().begin + (has_spare_core ? max_heap : 0)}) {
    if (poison_freed_memory) regions.delay_reuse();
  }

  // Of the heap that inline code uses. Null while there is none.
  static Spaces* current() { return installed; }
  void install(std::size_t inline_array_limit) {
    installed = this;
    tenure_heap = layout(inline_array_limit);
  }
  static void uninstall() {
    tenure_heap.size = 0;
    installed = nullptr;
  }

  // For a heap that is given up with a task still running on it. Its memory stays for good.
  void abandon() {
    const std::lock_guard lock(mutex);
    window_rest_ = regions.abandon();
    next_abandoned_ = abandoned.load();
    abandoned.store(this);
  }
  static bool is_in_abandoned(Address address) {
    for (const Spaces* spaces = abandoned.load(); spaces != nullptr; spaces = spaces->next_abandoned_) {
      if (spaces->regions.contains(address)) return true;
    }
    return false;
  }
  static std::optional<WindowRest> window_left_by_abandoned() {
    const Spaces* const newest = abandoned.load();
    return newest != nullptr ? newest->window_rest_ : std::nullopt;
  }

  // The object that a slot names. `target` is untagged, and in a region of this kind.
  [[nodiscard]] TENURE_INLINE Object* object_named_by(Address target, RegionKind kind) const {
    return holds_movable(kind) ? Object::at(target - header_size) : fixed.place_at(target);
  }

  // Null if the word does not point into a region in use.
  [[nodiscard]] Object* object_named_by(const void* word) const {
    const RegionKind kind = regions.kind_at(untagged(word));
    return kind == RegionKind::free ? nullptr : object_named_by(untagged(word), kind);
  }

  [[nodiscard]] bool is_young(const void* word) const {
    const RegionKind kind = regions.kind_at(untagged(word));
    return may_hold_young(kind) && !object_named_by(untagged(word), kind)->header().is_old();
  }

  // Calls visit(object) for every object, dead or alive. All allocation buffers must be retired.
  template <class Visit>
  void for_each_object(Visit visit) const {
    regions.for_each([&](RegionIndex region, RegionKind kind) {
      if (holds_movable(kind)) {
        walk(regions.span_of(region), visit);
      } else if (fixed.starts_objects(region, kind)) {
        fixed.for_each_object(regions.span_of(region), visit);
      }
    });
  }

  // What inline code needs to know.
  [[nodiscard]] tenure_heap_layout layout(std::size_t inline_array_limit) const {
    return {.base = regions.reservation().begin,
            .size = regions.reservation().size(),
            .field_base = regions.field_base(),
            .region_kinds = regions.kind_table(),
            .cards = cards.barrier_table(),
            .inline_array_limit = inline_array_limit};
  }

  const Poison poison;
  Regions regions;
  CardTable cards{regions.reservation()};
  MarkBitmap marks{regions.reservation()};
  MovingSpace moving{regions, cards, poison};
  FixedSpace fixed{regions, poison};
  FieldAudit audit;
  Prefaulter prefaulter;

  // Generations are budgets of bytes, not ranges of addresses.
  HeapUsage usage;
  std::size_t allocated_bytes = 0;

  // Guards the regions, the spaces and the figures above: among threads that allocate, and in a pause among
  // workers. No thread is ever stopped while it holds it.
  os::CheckedMutex mutex;

 private:
  static constinit inline Spaces* installed = nullptr;
  static constinit inline std::atomic<Spaces*> abandoned{nullptr};
  Spaces* next_abandoned_ = nullptr;
  std::optional<WindowRest> window_rest_;
};

}  // namespace tenure::internal
