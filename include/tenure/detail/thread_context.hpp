// The part of a thread's state that inline code reads.
#pragma once

#include <tenure/detail/layout.hpp>
#include <tenure/threads.hpp>

namespace tenure::detail {

TENURE_INLINE bool is_on_own_stack(const void* pointer) {
  return address_of(pointer) - tenure_this_thread.stack_low < tenure_this_thread.stack_size;
}

// A thread must be known to the collector before it changes the heap, or holds an address that may change.
TENURE_INLINE bool is_attached() { return tenure_this_thread.stack_size != 0; }

// After an allocation. It spares the constructor's uses of Roots their test.
TENURE_INLINE void assume_attached() {
  if (!is_attached()) __builtin_unreachable();
}

TENURE_INLINE void ensure_attached() {
  if (!is_attached()) [[unlikely]]
    attach_thread();
  assume_attached();
}

}  // namespace tenure::detail
