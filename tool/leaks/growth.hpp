// Tells a leak from a cache by what grew between two dumps.
//
// Objects move between dumps, so a census files every collection, array and linked list under the field that
// holds it. A field leaks if its collections are fuller than they were. If there are only more of them, the
// leak is further out, in whatever holds their owners. Objects that several collections share are filed under
// their class.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "leaks/finding.hpp"

namespace tenure::leaks {

struct Gathering {
  std::uint64_t count = 0;     // of collections, leaving out those inside another of the same field
  std::uint64_t own_size = 0;  // of them and their members, without what the members hold
  std::uint64_t retained_size = 0;
};

using Census = std::map<std::string, Gathering>;

Census census_of(const Heap& heap);

// As accumulations.
Findings growth_since(const Heap& heap, const Census& earlier);

// Whether a size has risen by more than a cache or a working set wavers.
bool has_grown(double before, double after);

}  // namespace tenure::leaks
