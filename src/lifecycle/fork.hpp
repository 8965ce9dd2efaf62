#pragma once

namespace tenure::internal {

// Makes the heap usable in the child of a fork. Call it once.
bool install_fork_handlers() noexcept;

}  // namespace tenure::internal
