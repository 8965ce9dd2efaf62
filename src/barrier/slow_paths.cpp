// The barrier for a Field that inline code knows nothing about: one outside the object being built, outside
// the heap, or used by a thread whose door is closed.
#include <cstring>
#include <span>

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
      "global or an element of a standard container, write Root<T>. In a managed object, write "
      "Vector<Field<T>> in place of std::vector. Build a class with Fields by make<T>() or emplace, never "
      "as a temporary. In place of std::stable_sort, stable_partition or inplace_merge, call "
      "tenure::stable_sort or tenure::stable_partition.");
}

// One that an algorithm moved to the stack is tracked for as long as it holds something.
void follow_temporary(const RuntimeCall& call, Slot slot) {
  internal::Stack& stack = call.mutator().current_stack();
  if (!stack.admit(reinterpret_cast<const void*>(slot.address()))) return refuse_field_outside_heap(slot);
  call.mutator().seal_roots_on(stack);  // so that a scan from outside goes this deep
  stack.track_field(slot);
}

// False if the slot is not in the heap.
bool dirty_card(const RuntimeCall& /*call*/, Address slot) {
  tenure_this_thread.known_heap_size = tenure_heap.size;
  return tenure_dirty_card(slot, tenure_heap.size);
}

// The C library may then not be used, since the marker could find half of a slot written.
bool is_being_marked(const void* memory) {
  return is_in_heap(memory) && Space::current()->marking() == internal::OldMarking::running;
}

template <class Unit>
void move_in_units(void* to, const void* from, std::size_t bytes) {
  const std::size_t count = bytes / sizeof(Unit);
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t index = to < from ? step : count - 1 - step;
    store_relaxed(static_cast<Unit*>(to)[index], load_relaxed(static_cast<const Unit*>(from)[index]));
  }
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

// Elements with Fields are whole Fields long.
void clear_long_range(void* slots, std::size_t bytes) noexcept {
  const RuntimeCall call;
  if (!is_being_marked(slots)) {
    std::memset(slots, 0, bytes);
    return;
  }
  for (FieldWord::Bits& unit :
       std::span(static_cast<FieldWord::Bits*>(slots), bytes / sizeof(FieldWord::Bits)))
    store_relaxed(unit, FieldWord::Bits{});
}

// Dirties every card rather than look at each word: a young collection will do that once.
void copy_range(void* to, const void* from, std::size_t bytes) noexcept {
  if (bytes == 0) return;
  const RuntimeCall call;
  if (!is_being_marked(to)) {
    std::memmove(to, from, bytes);
  } else if ((address_of(to) | address_of(from) | bytes) % word_size == 0) {
    move_in_units<std::uint64_t>(to, from, bytes);
  } else {
    (address_of(to) | address_of(from) | bytes) % sizeof(std::uint32_t) == 0
        ? move_in_units<std::uint32_t>(to, from, bytes)
        : move_in_units<std::uint8_t>(to, from, bytes);
  }
  if (is_in_heap(to)) Space::current()->cards.dirty({address_of(to), address_of(to) + bytes});
}

}  // namespace tenure::detail::barrier

void tenure_note_store_slowly(uintptr_t slot, uint64_t word) {
  tenure::detail::barrier::dirty_card(tenure::internal::RuntimeCall(), slot);
  tenure_keep(word);
}
