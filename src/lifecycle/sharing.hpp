// Libraries that know nothing of each other share the heap. Each Heap, and each tenure_start, holds a share.
#pragma once

#include <tenure/options.hpp>

namespace tenure::internal {

// Starts a heap if there is none, or else only checks the options. Throws what Heap's constructor does.
void take_heap_share(Options options);

// For a heap that is running. False if there is none, or it is ending.
bool try_take_heap_share();

// The last one ends the heap, unless that is the default heap, whose users hold no share.
void drop_heap_share();

}  // namespace tenure::internal
