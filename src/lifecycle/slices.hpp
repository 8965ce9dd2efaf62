// What a thread does for the collector outside a pause. Each slice is well within the pause goal, and is
// logged.
#pragma once

#include <cstddef>

#include "lifecycle/runtime.hpp"

namespace tenure::internal {

// Before an allocation's slow path. Helps the concurrent collection if it is behind, or starts one for an
// object that will take `old_bytes` of Old.
void keep_pace(Runtime& runtime, const RuntimeCall& call, std::size_t old_bytes);

// The first of those alone, for taking this much memory of any kind.
void help_if_behind(Runtime& runtime, const RuntimeCall& call, std::size_t bytes);

// For a thread that takes little of the heap, but much that the concurrent collection is to give back.
void hasten_cycle(Runtime& runtime, const RuntimeCall& call);

// For a thread that has found no memory. False if there is nothing left to sweep outside a pause.
bool help_to_sweep(Runtime& runtime, const RuntimeCall& call);

// Ends the concurrent collection if its marking has, since the program may know of its deaths already.
void see_cycle_through(Runtime& runtime, const RuntimeCall& call);

// For a thread that has made this many objects with destructors or finalizers: see cleanup/throttle.hpp.
void keep_behind_cleanup(Runtime& runtime, const RuntimeCall& call, std::size_t made);

// As Cleanup::await, for want of memory. It takes as long as it takes.
bool wait_for_cleanup(Runtime& runtime, const RuntimeCall& call, CleanupThreads::Patience patience);

}  // namespace tenure::internal
