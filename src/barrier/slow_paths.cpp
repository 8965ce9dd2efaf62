// The barrier for a Field that inline code knows nothing about: one outside the object being built, outside
// the heap, or used by a thread whose door is closed.
#include <tenure/detail/barrier.hpp>

#include "heap/space.hpp"
#include "os/report.hpp"
#include "threads/mutator.hpp"

namespace tenure::detail::barrier {
namespace {

using internal::RuntimeCall;
using internal::Space;

void refuse_field_outside_heap(Slot slot) {
  if (Space::is_in_abandoned(slot.address())) return;
  os::fatal(
      "a Field was created outside the managed heap, where the collector cannot see it. For a local, a "
      "parameter, a global or an element of a standard container, write Root<T>. In a managed object, write "
      "Vector<Field<T>> in place of std::vector. Build a class with Fields by make<T>() or emplace, never "
      "as a temporary.");
}

// One that an algorithm moved to the stack is tracked for as long as it holds something.
void follow_temporary(const RuntimeCall& call, Slot slot) {
  internal::Stack& stack = call.mutator().current_stack();
  const auto* const place = reinterpret_cast<const void*>(slot.address());
  if (!stack.admit(place)) return refuse_field_outside_heap(slot);
  const bool is_sealed = call.mutator().sealed_stack() == &stack && is_on_own_stack(place);
  if (!is_sealed) call.mutator().seal_roots_on(stack);  // so that a scan from outside goes this deep
  stack.track_field(slot);
}

// False if the slot is not in the heap.
bool dirty_card(const RuntimeCall& /*call*/, Address slot) {
  tenure_this_thread.known_heap_size = tenure_heap.size;
  return tenure_dirty_card(slot, tenure_heap.size);
}

}  // namespace

void store_slowly(Slot slot, void* value) noexcept {
  const RuntimeCall call;
  slot.store(value);
  if (!dirty_card(call, slot.address())) follow_temporary(call, slot);
}

void note_new_field(Slot slot, Origin origin, std::uint64_t value) noexcept {
  const RuntimeCall call;
  tenure_keep(value);
  // Even for null, so that a young collection reads the note.
  if (dirty_card(call, slot.address())) [[likely]] {
    Space::current()->audit.note(slot.address());
  } else {
    origin == Origin::moved ? follow_temporary(call, slot) : refuse_field_outside_heap(slot);
  }
}

void* read_weak_slowly(Slot slot) noexcept {
  const RuntimeCall call;
  void* const object = slot.load();
  return tenure_heap.has_dead_to_clear && Space::current()->is_unreached(internal::untagged(object)) ? nullptr
                                                                                                     : object;
}

}  // namespace tenure::detail::barrier

void tenure_note_store_slowly(uintptr_t slot, uint64_t word) {
  tenure::detail::barrier::dirty_card(tenure::internal::RuntimeCall(), slot);
  tenure_keep(word);
}
