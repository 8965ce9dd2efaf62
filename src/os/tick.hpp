// When the kernel's next tick is due. A timer on a thread's CPU clock fires only then.
#pragma once

#include <chrono>

namespace tenure::os {

// For the handler of such a timer's signal.
void note_tick();

// Whether a timer that is set now should fire within this time.
bool is_tick_within(std::chrono::nanoseconds patience);

}  // namespace tenure::os
