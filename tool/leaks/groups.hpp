// Sorts the rules' findings into groups, each of which is one leak.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "leaks/finding.hpp"

namespace tenure::leaks {

struct Group {
  std::shared_ptr<const Finding> finding;  // without its leaks
  std::vector<Leak> leaks;
  Leak example;
  Figures figures;
};

// Largest first. A `general` finding is left out where the `specific` ones explain it.
std::vector<Group> groups_of(const Heap& heap, Findings specific, Findings general);

}  // namespace tenure::leaks
