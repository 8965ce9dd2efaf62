// What the rules for ThreadLocals, WeakHashMaps and Cleaners share. An entry is a weak reference to its key,
// with a strong value.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "leaks/rules/selection.hpp"

namespace tenure::leaks {

// The platform leaves a few small entries of its own behind in weak tables, and nobody can help that.
inline void drop_platform_leftovers(const Heap& heap, std::vector<Leak>& leaks) {
  if (total_size(leaks) >= mebibyte / 16) return;
  std::erase_if(leaks, [&](const Leak& leak) {
    return !heap.is_application(leak.object) && !heap.is_application(leak.chain_end);
  });
}

// The value of a weak table's entry, unless removing the entry would leave it alive.
inline std::optional<Node> value_held_only_by(const Heap& heap, Node entry, std::string_view entry_class,
                                              std::string_view field = "value") {
  const auto value = heap.dump.object_field(entry, field, entry_class);
  return value && heap.retention.dominator(*value) == entry ? value : std::nullopt;
}

// The values that alone keep their own keys alive, each with a chain that goes on to the key.
inline std::vector<Leak> values_that_pin_their_keys(const Heap& heap, std::string_view entry_class,
                                                    std::string_view field = "value") {
  std::vector<Leak> leaks;
  for (const Node entry : heap.live_instances_of(entry_class)) {
    const auto key = referent_of(heap, entry);
    const auto value = key ? value_held_only_by(heap, entry, entry_class, field) : std::nullopt;
    if (key && value && heap.retention.dominates(*value, *key))
      leaks.push_back({*value, *key, heap.retention.retained_size(*value)});
  }
  drop_platform_leftovers(heap, leaks);
  return leaks;
}

}  // namespace tenure::leaks
