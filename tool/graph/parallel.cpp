#include "graph/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <thread>
#include <vector>

namespace tenure::graph {

std::size_t thread_count() {
  constexpr std::size_t most_threads = 8;  // the tasks wait for memory, so more gain little
  static const std::size_t cores = std::thread::hardware_concurrency();
  return std::clamp<std::size_t>(cores, 1, most_threads);
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        task(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(count, thread_count())) helpers.push_back(std::async(work));
  work();
  helpers.clear();  // waits
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void in_parallel_runs(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task,
                      std::size_t length) {
  in_parallel((count + length - 1) / length,
              [&](std::size_t run) { task(run * length, std::min(count, (run + 1) * length)); });
}

}  // namespace tenure::graph
