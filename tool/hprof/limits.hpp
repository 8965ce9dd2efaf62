// What a dump may hold. Each limit is far above what a VM writes.
#pragma once

#include <cstdint>

namespace tenure::hprof::limits {

inline constexpr std::uint64_t file_size = std::uint64_t{1} << 40;
inline constexpr std::uint64_t objects = 4'000'000'000;
inline constexpr std::uint64_t references = 4'000'000'000;  // strong and not null
inline constexpr std::uint64_t classes = 1'000'000'000;
inline constexpr std::uint64_t superclasses = 1'000;
inline constexpr std::uint64_t class_name_bytes = std::uint64_t{1} << 29;  // of all classes together
inline constexpr std::uint64_t object_size = std::uint64_t{1} << 48;

}  // namespace tenure::hprof::limits
