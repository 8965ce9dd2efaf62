#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "collect/trace.hpp"

namespace tenure::internal {

// `count` items, handed to workers `per_task` at a time by calling visit(worker, item). That may return the
// work done, if it is not about that of tracing one object.
template <class Visit>
struct Items {
  std::size_t count;
  std::size_t per_task;
  Visit visit;

  [[nodiscard]] std::size_t tasks() const { return (count + per_task - 1) / per_task; }
};

template <class Visit>
Items(std::size_t, std::size_t, Visit) -> Items<Visit>;

// Runs several sets of Items as the tasks of one trace.
template <class SomeTrace, class... Visits>
void trace_items(SomeTrace& trace, Items<Visits>... sets) {
  trace.run((sets.tasks() + ...), [&](TraceWorker& any_worker, std::size_t task) {
    auto& worker = static_cast<typename SomeTrace::Worker&>(any_worker);
    std::size_t items = 0;
    const auto try_set = [&](auto& set) {
      if (task >= set.tasks()) {
        task -= set.tasks();
        return false;
      }
      const std::size_t end = std::min(set.count, (task + 1) * set.per_task);
      for (std::size_t item = task * set.per_task; item < end; ++item, ++items) {
        if constexpr (std::is_void_v<decltype(set.visit(worker, item))>) {
          set.visit(worker, item);
        } else {
          items += set.visit(worker, item);
        }
      }
      return true;
    };
    (void)(try_set(sets) || ...);
    return items;
  });
}

}  // namespace tenure::internal
