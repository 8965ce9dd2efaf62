// Services that the process's ActivityThread no longer lists as running.
#include <unordered_set>

#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

// The map is a HashMap or an ArrayMap, by version, so look through whatever containers it is made of.
void add_contents(const Heap& heap, Node map, std::unordered_set<Node>& contents) {
  for (std::vector<Node> pending{map}; !pending.empty();) {
    const Node container = pending.back();
    pending.pop_back();
    for (const Node held : heap.dump.graph().successors(container))
      if (contents.insert(held).second && heap.is_container(held)) pending.push_back(held);
  }
}

}  // namespace

Findings android_services(const Heap& heap) {
  constexpr std::string_view activity_thread = "android.app.ActivityThread";
  std::unordered_set<Node> running;
  bool is_listed = false;
  for (const Node thread : heap.live_instances_of(activity_thread)) {
    if (const auto services = heap.dump.object_field(thread, "mServices", activity_thread)) {
      add_contents(heap, *services, running);
      is_listed = true;
    }
  }
  if (!is_listed) return {};
  return {{"android_service",
           live_instances_where(heap, "android.app.Service",
                                [&](Node service) { return !running.contains(service); }),
           titled(heap, "Destroyed Service ",
                  "ActivityThread.mServices no longer lists it, but it is still strongly reachable.")}};
}

}  // namespace tenure::leaks
