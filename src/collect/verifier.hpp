#pragma once

#include "heap/space.hpp"

namespace tenure::internal {

// -XX:+VerifyHeap: walks the whole heap without the collector's help, and stops the program at the first
// broken invariant. The world is stopped and the heap walkable. `when` goes into the message.
void verify_heap(Space& space, const char* when);

}  // namespace tenure::internal
