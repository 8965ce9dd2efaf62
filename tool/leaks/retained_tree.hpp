// The dominator tree, made small enough to draw.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "leaks/heap.hpp"

namespace tenure::leaks {

// Siblings of one class, together with the instances of that class that they dominate, as the links of a list
// do.
struct RetainedTree {
  std::string name;
  std::uint64_t count;
  std::uint64_t retained_size;
  std::uint64_t unlisted_size;         // of the children that are too small or too deep to list
  std::vector<RetainedTree> children;  // the largest, in descending order
};

RetainedTree retained_tree(const Heap& heap);

}  // namespace tenure::leaks
