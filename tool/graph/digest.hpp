#pragma once

#include <cstdint>
#include <string_view>

namespace tenure::graph {

// Tells apart texts that differ by accident. It is no defence against one that was made to collide.
std::uint64_t digest_of(std::string_view bytes);

}  // namespace tenure::graph
