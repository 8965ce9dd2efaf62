// The slow paths of a Field: those for one outside the thread's allocation buffer, or outside the heap.
#include <tenure/detail/barrier.hpp>

#include "lifecycle/runtime.hpp"
#include "os/report.hpp"

namespace tenure::detail {
namespace {

[[noreturn]] void refuse_field_outside_heap() {
  os::fatal(
      "a Field was created outside the managed heap, where the collector cannot see it. For a local, a "
      "global or an element of a standard container, write Root<T>. In a managed object, write "
      "Vector<Field<T>> in place of std::vector. Build a class with Fields by make<T>() or emplace, never "
      "as a temporary. In place of std::stable_sort, stable_partition or inplace_merge, call "
      "tenure::stable_sort or tenure::stable_partition.");
}

}  // namespace

void field_created_elsewhere(Slot slot, FieldOrigin origin) {
  const void* const place = reinterpret_cast<const void*>(slot.address());
  if (is_in_heap(place)) [[likely]] {
    const internal::Spaces& spaces = internal::Runtime::current()->spaces;
    if (spaces.audit.wants_notes()) {
      spaces.audit.note(slot);
      // So that a young collection reads the note.
      if (region_kind_at(place) != RegionKind::nursery) spaces.cards.dirty(slot.address());
    }
    tenure_barrier(place, address_of(slot.load()));
  } else if (origin == FieldOrigin::moved) {
    field_stored_outside_heap(slot);
  } else if (!internal::Runtime::is_in_abandoned_heap(place)) {
    refuse_field_outside_heap();
  }
}

void field_stored_outside_heap(Slot slot) {
  const void* const place = reinterpret_cast<const void*>(slot.address());
  const internal::RuntimeCall call;
  if (internal::Stack& stack = call.mutator().current_stack(); stack.contains(place)) {
    stack.track_field(slot);
  } else if (!internal::Runtime::is_in_abandoned_heap(place)) {
    refuse_field_outside_heap();
  }
}

}  // namespace tenure::detail
