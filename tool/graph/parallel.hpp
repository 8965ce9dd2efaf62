#pragma once

#include <cstddef>
#include <functional>

namespace tenure::graph {

// How many tasks run at once.
std::size_t thread_count();

// Calls task(0) to task(count - 1) on the cores that there are. Of their exceptions, that of the lowest index
// is passed on, as from a plain loop.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

// The same for runs [begin, end) that together cover the numbers below `count`.
void in_parallel_runs(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task,
                      std::size_t length = 1 << 18);

}  // namespace tenure::graph
