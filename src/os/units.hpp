#pragma once

#include <cstddef>

namespace tenure::internal {

inline constexpr std::size_t kib = std::size_t{1} << 10;
inline constexpr std::size_t mib = std::size_t{1} << 20;
inline constexpr std::size_t gib = std::size_t{1} << 30;

inline constexpr std::size_t cache_line_size = 64;

}  // namespace tenure::internal
