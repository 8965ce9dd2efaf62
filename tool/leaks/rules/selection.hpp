// Steps that several rules share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "leaks/finding.hpp"

namespace tenure::leaks {

template <class Predicate>
std::vector<Leak> live_instances_where(const Heap& heap, std::string_view class_name, Predicate is_leak) {
  std::vector<Leak> leaks;
  for (const Node node : heap.live_instances_of(class_name))
    if (is_leak(node)) leaks.push_back(leak_of(heap, node));
  return leaks;
}

// Titles a leak with `prefix` and its class.
inline auto titled(const Heap& heap, std::string_view prefix, std::string_view reason) {
  return [&heap, prefix, reason](const Leak& leak) {
    return Wording{std::string(prefix) + heap.name_of(leak.object), std::string(reason)};
  };
}

inline std::optional<Node> referent_of(const Heap& heap, Node reference) {
  return heap.dump.object_field(reference, "referent", "java.lang.ref.Reference");
}

// A subclass may have a field of the same name, so a rule says whose it means.
inline bool is_set(const Heap& heap, Node node, std::string_view flag, std::string_view declarer) {
  return heap.dump.number_field(node, flag, declarer).value_or(0) != 0;
}

}  // namespace tenure::leaks
