// The parts of a dump that no suspect accounts for, if they are most of it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "hprof/portions.hpp"
#include "leaks/heap.hpp"

namespace tenure::leaks {

struct Remainder {
  std::uint64_t size;
  std::vector<hprof::Portion> largest;
};

// What is reachable and not retained by any of `explained`, by the classes that retain it.
std::optional<Remainder> unexplained_part(const Heap& heap, std::vector<Node> explained);

// What is not strongly reachable. Arrays, strings and collections go with the application's object that holds
// them.
std::optional<Remainder> unreachable_part(const Heap& heap);

}  // namespace tenure::leaks
