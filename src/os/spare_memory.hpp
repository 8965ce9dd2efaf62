// Address space that is set aside, untouched, for when the system has no more to give.
//
// A collection cannot be undone halfway, so its work lists must be able to grow even after the program's own
// mallocs have reached `ulimit -v`, `ulimit -d` or the commit limit. Unmapping the spare makes that room.
#pragma once

#include <cstddef>
#include <mutex>

#include "os/mapping.hpp"

namespace tenure::os::spare_memory {

// As much of `size` as the system grants.
void set_aside(std::size_t size);
void give_up();

// Sets aside again what grow() has left of it.
void restore();

// Resizes to `wanted` bytes, or at the cost of the spare to `needed`. Failing that, it stops the program.
void grow(Mapping& mapping, std::size_t needed, std::size_t wanted);

// For fork. No other lock is taken under it.
std::mutex& mutex();

}  // namespace tenure::os::spare_memory
