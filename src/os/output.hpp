#pragma once

#include <cstddef>
#include <span>

namespace tenure::os {

// Writes until all is written or a write fails, which sets errno, and returns the count. A closed pipe or
// `ulimit -f` is such a failure and no more: the host gets no signal. Safe in a pause.
std::size_t write_all(int descriptor, std::span<const std::byte> bytes) noexcept;

}  // namespace tenure::os
