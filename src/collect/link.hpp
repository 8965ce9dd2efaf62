#pragma once

#include "heap/address.hpp"

namespace tenure::internal {

// A pointer that a trace has yet to follow.
struct Link {
  Address target = 0;  // without a tag
  Slot slot = {};      // null if nothing needs doing there, whatever becomes of the target
};

TENURE_INLINE Link link_in(Slot slot) { return {untagged(slot.load()), slot}; }

}  // namespace tenure::internal
