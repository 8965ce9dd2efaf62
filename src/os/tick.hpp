// When the kernel's next tick is due. A timer on a thread's CPU clock fires only then.
#pragma once

#include <chrono>
#include <optional>

namespace tenure::os {

// For the handler of such a timer's signal.
void note_tick();

// Empty until one has been noted.
std::optional<std::chrono::nanoseconds> time_to_next_tick();

}  // namespace tenure::os
