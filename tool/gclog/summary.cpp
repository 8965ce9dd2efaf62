#include "gclog/summary.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <utility>

namespace tenure::gclog {
namespace {

PauseStatistics statistics_of(std::vector<double> times) {
  const double total = std::round(std::accumulate(times.begin(), times.end(), 0.0) * 1e3) / 1e3;
  auto unsorted = times.begin();
  // For rising shares, since each call leaves what is longer behind its result.
  const auto percentile = [&](std::ptrdiff_t percent) {
    const auto place = times.begin() + (std::ssize(times) * percent + 99) / 100 - 1;
    std::nth_element(std::exchange(unsorted, place), place, times.end());
    return *place;
  };
  return {.count = times.size(),
          .total = total,
          .p50 = percentile(50),
          .p90 = percentile(90),
          .p99 = percentile(99),
          .max = percentile(100)};
}

template <class Item>
std::optional<PauseStatistics> statistics_of_all(const std::vector<Item>& items) {
  if (items.empty()) return std::nullopt;
  std::vector<double> times(items.size());
  std::ranges::transform(items, times.begin(), &Item::milliseconds);
  return statistics_of(std::move(times));
}

void add_pauses(const Run& run, Summary& summary) {
  summary.pauses = statistics_of_all(run.pauses);
  if (summary.pauses && run.has_times && run.seconds > 0)
    summary.paused_share = std::min(1.0, summary.pauses->total / 1e3 / run.seconds);
  std::vector<std::vector<double>> by_kind(run.pause_kinds.size());
  std::vector<std::size_t> counts(by_kind.size());
  for (const Pause& pause : run.pauses) ++counts[pause.kind];
  for (std::size_t kind = 0; kind < by_kind.size(); ++kind) by_kind[kind].reserve(counts[kind]);
  for (const Pause& pause : run.pauses) by_kind[pause.kind].push_back(pause.milliseconds);
  for (std::size_t kind = 0; kind < by_kind.size(); ++kind)
    summary.pauses_by_kind.push_back({kind, statistics_of(std::move(by_kind[kind]))});
  std::ranges::sort(summary.pauses_by_kind, {},
                    [](const KindOfPause& each) { return std::pair(-each.statistics.total, each.kind); });
}

std::uint64_t whole_bytes(double bytes) { return static_cast<std::uint64_t>(std::min(bytes, 1e19)); }

void add_allocation(const Run& run, Summary& summary) {
  const Collection& last = run.collections.back();
  summary.allocated = whole_bytes(last.allocated);
  const double seconds =
      last.moment.seconds - (run.starts_with_program ? 0 : run.collections.front().moment.seconds);
  if (run.has_times && seconds > 0) summary.allocation_rate = whole_bytes(last.allocated / seconds);
}

}  // namespace

Summary summarize(const Run& run) {
  constexpr std::size_t worth_a_thread = 1 << 14;
  const auto judge = [&run] { return judge_growth(run); };
  std::future<Growth> growth =
      run.collections.size() < worth_a_thread ? std::async(std::launch::deferred, judge) : std::async(judge);
  Summary summary;
  add_pauses(run, summary);
  summary.allocation_stalls = statistics_of_all(run.allocation_stalls);
  summary.time_to_safepoint = statistics_of_all(run.times_to_safepoint);
  if (!run.collections.empty()) add_allocation(run, summary);
  summary.growth = growth.get();
  return summary;
}

std::vector<std::string> warnings_about(const Log& log) {
  std::vector<std::string> warnings = log.warnings;
  if (!std::ranges::all_of(log.runs, &Run::has_times))
    warnings.emplace_back(
        "Rates need times, which these lines lack. Log with the decorator `uptime`, or in Java 8 with "
        "-XX:+PrintGCTimeStamps.");
  if (std::ranges::any_of(log.runs,
                          [](const Run& run) { return run.hides_allocation && run.pauses.empty(); }))
    warnings.emplace_back("ZGC logs its pauses only under -Xlog:gc* or -Xlog:gc,gc+phases.");
  return warnings;
}

}  // namespace tenure::gclog
