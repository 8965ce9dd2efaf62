#include "harness/stalls.hpp"

#include <algorithm>
#include <future>

namespace bench {

void StallLog::tick() {
  constexpr std::chrono::microseconds shortest_stall{100};
  const Clock::time_point now = Clock::now();
  if (now - last_ > shortest_stall) stalls_.push_back(now - last_);
  last_ = now;
}

void Watch::run_on_each(const std::function<void(std::size_t thread, StallLog&)>& work) {
  const auto run = [&](std::size_t thread) {
    logs_[thread].start();
    work(thread, logs_[thread]);
    logs_[thread].tick();
  };
  log().tick();
  std::vector<std::future<void>> others;
  others.reserve(threads());
  for (std::size_t thread = 1; thread < threads(); ++thread) {
    others.push_back(std::async(std::launch::async, run, thread));
  }
  run(0);
  for (auto& other : others) other.get();
  log().start();
}

Stalls Watch::stalls() const {
  std::vector<std::chrono::nanoseconds> all;
  for (const StallLog& each : logs_) all.insert(all.end(), each.stalls().begin(), each.stalls().end());
  if (all.empty()) return {};
  std::ranges::sort(all);
  const std::size_t nearest_rank = ((all.size() * 99) - 1) / 100;
  return {.count = all.size(), .p99 = all[nearest_rank], .longest = all.back()};
}

Stalls idle_stalls(std::size_t threads, std::chrono::nanoseconds duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  Watch watch(threads);
  watch.run_on_each([end](std::size_t /*thread*/, StallLog& log) {
    while (std::chrono::steady_clock::now() < end) log.tick();
  });
  return watch.stalls();
}

}  // namespace bench
