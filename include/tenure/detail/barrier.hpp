// The barriers of a Field. The filter itself is in fast_paths.h.
#pragma once

#include <tenure/detail/layout.hpp>
#include <tenure/detail/slot.hpp>
#include <tenure/detail/thread_context.hpp>

namespace tenure::detail {

// How a Field came to be, which decides whether it may exist outside the heap.
enum class FieldOrigin : std::uint8_t { constructed, moved };

void field_created_elsewhere(Slot slot, FieldOrigin origin);
void field_stored_outside_heap(Slot slot);

// For a pointer into the heap.
TENURE_INLINE RegionKind region_kind_at(const void* pointer) {
  return static_cast<RegionKind>(tenure_region_kind(address_of(pointer) - tenure_heap.base));
}

TENURE_INLINE bool is_in_heap(const void* pointer) {
  return address_of(pointer) - tenure_heap.base < tenure_heap.size;
}

// After a pointer has been stored in `*word`. Working out `target()` is mostly not needed.
template <class Bits, class Target>
TENURE_INLINE void write_barrier(Bits* word, Target target) {
  if (tenure_is_unwatched(word)) [[likely]]
    return;
  if (!tenure_remember(word, target())) [[unlikely]]
    field_stored_outside_heap(word);
}

// The barrier of a Field's constructor. Nearly always the Field is in the object just allocated.
template <class Bits>
TENURE_INLINE void creation_barrier(Bits* word, FieldOrigin origin) {
  if (!is_in_buffer_region(word)) [[unlikely]]
    field_created_elsewhere(word, origin);
}

}  // namespace tenure::detail
