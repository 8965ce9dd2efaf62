// Which reference of a chain a programmer would most likely clear.
#pragma once

#include <optional>
#include <string>

#include "leaks/heap.hpp"

namespace tenure::leaks {

enum class CutAt : std::uint8_t {
  registration,   // where the object was put into a collection and forgotten, else the nearest field
  nearest_field,  // that is not inside a container
  last_reference,
  thread_local_value,
  nothing,
};

struct Cut {
  std::string reference;       // "static app.Bus.listeners"
  std::optional<Node> holder;  // empty if the reference is the root itself
  Node target;
};

// Where a chain goes from a thread's map to the value of a ThreadLocal that the program can still reach.
struct ThreadLocalStep {
  std::size_t value;   // its index among the nodes
  std::string holder;  // of the ThreadLocal: "static app.Audit.TRAIL"
};

std::optional<ThreadLocalStep> thread_local_on(const Heap& heap, const hprof::Chain& chain);

// An executor's or a timer's thread is a root, so the chain to its queue passes the application by. This is
// the application's field that holds the executor or timer, or empty.
std::string owner_of_tasks(const Heap& heap, const Cut& cut);

// Empty if no reference of the chain is a program's to clear.
std::optional<Cut> choose_cut(const Heap& heap, const hprof::Chain& chain, CutAt place);

}  // namespace tenure::leaks
