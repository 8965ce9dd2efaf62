// Which managed object owns the memory that a Root lies in, as one with a std::vector<Root<T>> or a
// std::function member does. Such a Root is still a root, so a cycle through it never dies.
//
// Nothing records that, so it is inferred: only an object with a destructor owns memory, and it then has a
// word that points at the block. Memory that is further away, such as most nodes of a std::map, goes
// unnoticed.
#pragma once

#include <span>

#include "heap/space.hpp"
#include "inspect/heap_graph.hpp"

namespace tenure::internal {

// Sorts `roots`, which are all in memory and include the null ones, and sets `owners_word` where it can.
void find_root_owners(const Space& space, std::span<GraphRoot> roots);

}  // namespace tenure::internal
