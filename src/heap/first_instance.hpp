// The first instance of each type is built on the slow path and then examined. Offsets learned from a real
// object are right for every class, even one with virtual bases.
#pragma once

#include "heap/object.hpp"

namespace tenure::internal {

// Records where the object's type has listed Fields. Those become its slot mask if they are all strong, and
// at fixed offsets that one word can describe. With TypeTable::mutex.
void learn_layout(const Object* object);

}  // namespace tenure::internal
