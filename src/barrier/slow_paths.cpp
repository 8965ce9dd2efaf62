// The barrier for a Field that inline code knows nothing about: one outside the object being built, outside
// the heap, or used by a thread that is not attached yet.
#include <cstring>

#include <tenure/detail/barrier.hpp>

#include "heap/space.hpp"
#include "os/report.hpp"
#include "threads/mutator.hpp"

namespace tenure::detail::barrier {
namespace {

using internal::Space;

void refuse_field_outside_heap(Slot slot) {
  if (Space::is_in_abandoned(slot.address())) return;
  os::fatal(
      "a Field was created outside the managed heap, where the collector cannot see it. For a local, a "
      "global or an element of a standard container, write Root<T>. In a managed object, write "
      "Vector<Field<T>> in place of std::vector. Build a class with Fields by make<T>() or emplace, never "
      "as a temporary. In place of std::stable_sort, stable_partition or inplace_merge, call "
      "tenure::stable_sort or tenure::stable_partition.");
}

const void* place_of(Slot slot) { return reinterpret_cast<const void*>(slot.address()); }

}  // namespace

void store_slowly(Slot slot, void* value) noexcept {
  ensure_attached();
  tenure_this_thread.known_heap_size = tenure_heap.size;
  slot.store(value);
  if (!tenure_barrier(place_of(slot))) follow_temporary(slot);
}

void note_new_field(Slot slot, Origin origin) noexcept {
  ensure_attached();
  // Even for null, so that a young collection reads the note.
  if (tenure_barrier(place_of(slot))) [[likely]] {
    Space::current()->audit.note(slot.address());
  } else {
    origin == Origin::moved ? follow_temporary(slot) : refuse_field_outside_heap(slot);
  }
}

void follow_temporary(Slot slot) noexcept {
  const internal::RuntimeCall call;
  internal::Stack& stack = call.mutator().current_stack();
  stack.contains(place_of(slot)) ? stack.track_field(slot) : refuse_field_outside_heap(slot);
}

// Dirties every card rather than look at each word: a young collection will do that once.
void copy_range(void* to, const void* from, std::size_t bytes) noexcept {
  if (bytes == 0) return;
  ensure_attached();
  std::memmove(to, from, bytes);
  if (is_in_heap(to)) Space::current()->cards.dirty({address_of(to), address_of(to) + bytes});
}

}  // namespace tenure::detail::barrier
