// What the searches for large and for growing structures share.
#pragma once

#include <cstdint>
#include <string>

#include "leaks/finding.hpp"

namespace tenure::leaks {

// Follows the weight through containers to something that they hold.
Node sample_of(const Heap& heap, Node structure);

// For a structure whose chain ends at its sample.
std::string structure_title(const Heap& heap, const Leak& structure);

// Whether so many bytes, of which `sample` is typical, are the application's doing or too many for the
// platform's own.
bool is_worth_reporting(const Heap& heap, std::uint64_t size, Node sample);

}  // namespace tenure::leaks
