#pragma once

#include "lifecycle/runtime.hpp"

namespace tenure::internal {

// Before the slow path allocates a type that is anchored or has a finalizer. Every few of those, it keeps the
// thread behind cleanup, and collects if dead ones may be holding too much outside the heap.
void count_holder(Runtime& runtime, const RuntimeCall& call, const Type& type);

}  // namespace tenure::internal
