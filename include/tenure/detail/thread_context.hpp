// The part of a thread's state that inline code reads.
#pragma once

#include <tenure/detail/layout.hpp>
#include <tenure/threads.hpp>

namespace tenure::detail {

// False if the door is closed: see fast_paths.h.
TENURE_INLINE bool is_on_own_stack(const void* pointer) {
  return address_of(pointer) - TENURE_THREAD.stack_low < TENURE_THREAD.stack_size;
}

// A thread's door is also closed until it is attached.
TENURE_INLINE bool is_door_open() { return TENURE_THREAD.stack_size != 0; }

// A thread must be known to the collector before it changes the heap, or holds an address that may change.
// That stays true, so one test can serve many uses.
TENURE_INLINE bool is_attached() { return TENURE_THREAD.is_attached; }

// After the door. It spares the next uses of Roots their test.
TENURE_INLINE void assume_attached() {
  if (!is_attached()) __builtin_unreachable();
}

// Attaches the thread, and waits for any pause that has closed its door.
TENURE_INLINE void pass_door() {
  if (!is_door_open()) [[unlikely]]
    attach_thread();
  assume_attached();
}

}  // namespace tenure::detail
