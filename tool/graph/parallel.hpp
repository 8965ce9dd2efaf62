#pragma once

#include <cstddef>
#include <functional>

namespace tenure::graph {

// Calls task(0) to task(count - 1) on the cores that there are. Of their exceptions, that of the lowest index
// is passed on, as from a plain loop.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

// The same for runs [begin, end) that together cover the numbers below `count`.
void in_parallel_runs(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task);

}  // namespace tenure::graph
