#pragma once

#include "collect/pins.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

// For -XX:+VerifyHeap, in the pause in which a concurrent marking ends. Marks again from the roots, in the
// plainest way, and stops the program if that finds an old object which is not in `reached`.
void verify_marking(Space& space, const Pins& pins);

}  // namespace tenure::internal
