// Objects that the program itself said should die: to tenure::LeakWatcher, or to LeakCanary.
#include <unordered_map>

#include <fmt/core.h>

#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

// LeakCanary 2 gives an object some seconds to die, and only then sets this time.
bool is_overdue(const Heap& heap, Node watch, std::string_view type) {
  return heap.dump.number_field(watch, "retainedUptimeMillis", type) != -1;
}

std::string name_of_watch(const Heap& heap, Node watch, std::string_view type) {
  const auto name = heap.dump.object_field(
      watch, heap.dump.has_field(watch, "description", type) ? "description" : "name", type);
  return name ? heap.dump.text_of(*name).value_or("") : "";
}

Wording describe_watched(const Heap& heap, Node object, const std::string& name) {
  const bool is_cpp = heap.dump.producer() == hprof::Producer::tenure;
  return {"Watched " + heap.name_of(object) + (name.empty() ? "" : fmt::format(" \"{}\"", name)),
          is_cpp ? "A LeakWatcher was told that it should die, but a Root still reaches it."
                 : "LeakCanary was told that it should die, but it is still strongly reachable."};
}

}  // namespace

Findings watched_objects(const Heap& heap) {
  std::vector<Leak> leaks;
  std::unordered_map<Node, std::pair<Node, std::string_view>> watches;  // by object, with its library's class
  for (const char* type :
       {"tenure::Watch", "leakcanary.KeyedWeakReference", "com.squareup.leakcanary.KeyedWeakReference"}) {
    for (const Node watch : heap.dump.instances_of(type)) {
      const auto object = referent_of(heap, watch);
      if (!object || !heap.retention.is_reachable(*object) || !is_overdue(heap, watch, type)) continue;
      if (watches.try_emplace(*object, watch, type).second) leaks.push_back(leak_of(heap, *object));
    }
  }
  const auto name_of = [&heap, watches = std::move(watches)](Node object) {
    const auto [watch, type] = watches.at(object);
    return name_of_watch(heap, watch, type);
  };
  const auto describe = [&heap, name_of](const Leak& leak) {
    return describe_watched(heap, leak.object, name_of(leak.object));
  };
  return {{.rule = "watched_object", .leaks = std::move(leaks), .describe = describe, .name_of = name_of}};
}

}  // namespace tenure::leaks
