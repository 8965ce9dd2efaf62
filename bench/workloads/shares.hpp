#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "harness/stalls.hpp"
#include "memory.hpp"

namespace bench {

// Calls `share(thread, log)` on each thread of the watch, where it may use the heap, and returns the results.
template <class Share>
std::vector<std::uint64_t> run_shares(Watch& watch, Share share) {
  std::vector<std::uint64_t> results(watch.threads());
  watch.run_on_each([&](std::size_t thread, StallLog& log) {
    std::optional<ThreadScope> scope;
    if (thread != 0) scope.emplace();
    results[thread] = share(thread, log);
  });
  return results;
}

}  // namespace bench
