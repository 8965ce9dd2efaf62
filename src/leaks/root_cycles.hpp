#pragma once

#include <tenure/heap.hpp>

namespace tenure::internal {

// The error for a heap that is exhausted, outside a RuntimeCall. If much of the heap is garbage that only
// Roots in its own members hold, it names the type that has most of those.
OutOfMemory blame_root_cycles(const char* failure);

}  // namespace tenure::internal
