#pragma once

#include <cstddef>

namespace tenure::internal {

// Adds to the NativeLedger. It may collect first.
void declare_native(std::size_t bytes);

}  // namespace tenure::internal
