// Values whose ThreadLocal the program can no longer reach. A thread drops a stale one only if it happens to
// probe its slot again, and never one that keeps its own ThreadLocal alive.
#include "leaks/rules/rules.hpp"
#include "leaks/rules/weak_tables.hpp"

namespace tenure::leaks {
namespace {

std::vector<Leak> stale_values(const Heap& heap) {
  std::vector<Leak> leaks;
  for (const Node entry : heap.live_instances_of(thread_local_entry)) {
    if (referent_of(heap, entry)) continue;
    if (const auto value = value_held_only_by(heap, entry, thread_local_entry))
      leaks.push_back(leak_of(heap, *value));
  }
  drop_platform_leftovers(heap, leaks);
  return leaks;
}

}  // namespace

Findings thread_locals(const Heap& heap) {
  std::vector<Leak> pinning = values_that_pin_their_keys(heap, thread_local_entry);
  for (Leak& leak : pinning) leak.chain_end = leak.object;
  return {{"stale_thread_local", stale_values(heap),
           titled(heap, "Stale ThreadLocal value ",
                  "Its ThreadLocal was collected, but the thread still holds the value. Call remove() before "
                  "dropping a ThreadLocal."),
           CutAt::last_reference},
          {"thread_local_pin", std::move(pinning),
           titled(heap, "ThreadLocal pinned by its value ",
                  "Only this value keeps its ThreadLocal alive, so it lasts as long as the thread. Call "
                  "remove() before dropping a ThreadLocal."),
           CutAt::last_reference}};
}

}  // namespace tenure::leaks
