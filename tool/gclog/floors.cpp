#include "gclog/floors.hpp"

#include <cstddef>
#include <optional>

namespace tenure::gclog {

// Where Old is collected in steps, the floor is the lowest size from the last step until the sizes stop
// falling. The step itself may have left Eden as it was, and a sweep or mixed collections may still follow.
std::vector<bool> find_floors(const Run& run) {
  const std::vector<Collection>& collections = run.collections;
  std::vector<bool> floors(collections.size());
  std::optional<std::size_t> lowest;
  for (std::size_t index = 0; index < collections.size(); ++index) {
    const Collection& current = collections[index];
    if (current.scope == Scope::whole_heap) {
      floors[index] = true;
      lowest.reset();
    } else if (current.scope == Scope::part_of_old) {
      lowest = index;
    } else if (lowest && !current.has_failed) {
      if (current.kept <= collections[*lowest].kept) lowest = index;
      if (index + 1 < collections.size() && collections[index + 1].kept < current.kept) continue;
      floors[*lowest] = true;
      lowest.reset();
    }
  }
  return floors;
}

}  // namespace tenure::gclog
