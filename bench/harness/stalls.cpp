#include "harness/stalls.hpp"

#include <ctime>
#include <future>
#include <utility>

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

std::chrono::nanoseconds process_cpu_time() {
  return std::chrono::duration<std::clock_t, std::ratio<1, CLOCKS_PER_SEC>>(std::clock());
}

Pauses summarize(const std::vector<StallLog>& logs) {
  std::vector<std::chrono::nanoseconds> all;
  for (const StallLog& log : logs) all.insert(all.end(), log.stalls().begin(), log.stalls().end());
  return Pauses::of(std::move(all));
}

}  // namespace

Watched watch(std::size_t threads, const std::function<void(std::size_t thread, StallLog&)>& work) {
  std::vector<StallLog> logs(threads);
  const auto run = [&](std::size_t thread) {
    logs[thread].start();
    work(thread, logs[thread]);
  };
  std::vector<std::future<void>> others;
  others.reserve(threads);

  const auto cpu_time_before = process_cpu_time();
  const auto started = Clock::now();
  for (std::size_t thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async, run, thread));
  }
  run(0);
  for (auto& other : others) other.get();
  const auto elapsed = Clock::now() - started;
  const auto cpu_time = process_cpu_time() - cpu_time_before;
  return {.stalls = summarize(logs), .elapsed = elapsed, .cpu_time = cpu_time};
}

Pauses measure_noise(std::size_t threads, std::chrono::nanoseconds duration) {
  const auto end = Clock::now() + duration;
  const auto spin = [end](std::size_t /*thread*/, StallLog& log) {
    while (Clock::now() < end) log.tick();
  };
  return watch(threads, spin).stalls;
}

}  // namespace bench
