#pragma once

#include <vector>

#include "gclog/log.hpp"

namespace tenure::gclog {

// For each collection, whether it is a floor: whether Old's garbage was gone after it.
std::vector<bool> find_floors(const Run& run);

}  // namespace tenure::gclog
