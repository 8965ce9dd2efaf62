#pragma once

#include "lifecycle/runtime.hpp"

namespace tenure::internal {

// Before the slow path allocates. After every few objects that are anchored or have a finalizer, it keeps the
// thread behind cleanup, and collects if dead ones may be holding too much outside the heap.
void heed_holders(Runtime& runtime, const RuntimeCall& call, const Type& type);

// For one with a finalizer, which inline code does not count.
inline void count_finalizable(const RuntimeCall& call) {
  if (--tenure_this_thread.anchors_left < 0) call.mutator().allocator.close_buffer();
}

}  // namespace tenure::internal
