#pragma once

namespace tenure::internal {

// Arranges for the library to hear of a fork, an exit and the main thread's end. Only the first call counts.
bool install_process_hooks() noexcept;

}  // namespace tenure::internal
