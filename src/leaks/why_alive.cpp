#include <new>
#include <optional>
#include <stdexcept>

#include <tenure/leaks.hpp>
#include <tenure/root.hpp>

#include "inspect/path_writer.hpp"
#include "lifecycle/pause.hpp"

namespace tenure {
namespace internal {
namespace {

// `owner` keeps the object until the world stops, and is no answer. Empty if it is not into an object.
std::optional<Path> find_path(const Root<const void>& owner) {
  const RuntimeCall call;
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr) return std::nullopt;

  const Stack& callers_stack = call.mutator().current_stack();
  PathStore store;
  std::optional<StoredPath> path;
  {
    const Standstill standstill(call, lock);
    Collector::retire_allocators();
    const HeapGraph graph = graph_of(*runtime);
    if (graph.is_complete()) {
      const Object* const target = graph.index.containing(without_high_tag(address_of(owner.get())));
      if (target == nullptr) return std::nullopt;
      PathWriter writer(graph,
                        {.purpose = PathSearch::Purpose::explain,
                         .targets = {&target, 1},
                         .askers_stack = &callers_stack,
                         .ignored_root = address_of(&owner)},
                        store);
      if (writer.is_complete()) path = writer.write(target);
    }
  }
  if (!path) throw std::bad_alloc();
  return store.read(*path);
}

}  // namespace
}  // namespace internal

std::string why_alive(const void* object) {
  if (object == nullptr) return "The pointer is null.\n";
  const std::optional<internal::Path> path = internal::find_path(object);
  if (!path) throw std::invalid_argument("tenure::why_alive: the pointer does not name a managed object");
  os::GlobalSymbols symbols;
  return path->format(symbols);
}

}  // namespace tenure
