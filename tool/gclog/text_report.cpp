#include <cstddef>
#include <string_view>

#include <fmt/core.h>

#include "gclog/report.hpp"
#include "io/table.hpp"
#include "io/text.hpp"

namespace tenure::gclog {
namespace {

io::Table table_of_times(std::string_view heading) {
  return io::Table(
      {{heading, io::Table::Align::left}, {"Count"}, {"Total"}, {"p50"}, {"p90"}, {"p99"}, {"Max"}});
}

void add_row(io::Table& table, const std::string& name, const std::optional<PauseStatistics>& times) {
  if (!times) return;
  std::vector<std::string> cells = {name, io::readable_count(times->count)};
  for (const double time : {times->total, times->p50, times->p90, times->p99, times->max})
    cells.push_back(fmt::format("{:.3f}", time));
  table.add_row(cells);
}

std::string pause_table(const Run& run, const Summary& summary) {
  io::Table table = table_of_times("Pauses (ms)");
  add_row(table, "All", summary.pauses);
  for (const KindOfPause& each : summary.pauses_by_kind)
    add_row(table, run.pause_kinds[each.kind], each.statistics);
  return table.text();
}

std::string wait_table(const Summary& summary) {
  io::Table table = table_of_times("Other waits (ms)");
  add_row(table, "Allocation stalls", summary.allocation_stalls);
  add_row(table, "Time to safepoint", summary.time_to_safepoint);
  return table.text();
}

std::string run_text(const Run& run, const Summary& summary) {
  std::string text;
  const auto add_fact = [&text](std::string_view label, const std::string& value) {
    text += fmt::format("{:<14}{}\n", label, value);
  };
  if (run.collector) add_fact("Collector", *run.collector);
  add_fact("Collections", io::readable_count(run.collections.size()));
  if (run.has_times) add_fact("Time covered", fmt::format("{:.3f} s", run.seconds));
  if (summary.paused_share)
    add_fact("Paused", fmt::format("{:.2f}% of the time", *summary.paused_share * 100));
  const std::string rate =
      summary.allocation_rate ? fmt::format(", {}/s", io::readable_size(*summary.allocation_rate)) : "";
  add_fact("Allocated",
           (run.hides_allocation ? "at least " : "") + io::readable_size(summary.allocated) + rate);
  if (summary.pauses) text += "\n" + pause_table(run, summary);
  if (summary.allocation_stalls || summary.time_to_safepoint) text += "\n" + wait_table(summary);
  return text + "\n" + summary.growth.explanation + "\n";
}

}  // namespace

std::string text_report(const Log& log, std::span<const Summary> summaries) {
  std::string text;
  for (const std::string& warning : warnings_about(log)) text += fmt::format("Warning: {}\n", warning);
  for (std::size_t index = 0; index < log.runs.size(); ++index) {
    const Run& run = log.runs[index];
    if (!text.empty()) text += '\n';
    if (log.runs.size() > 1)
      text += fmt::format("Run {} of {}, from line {}\n", index + 1, log.runs.size(), run.first_line);
    text += run_text(run, summaries[index]);
  }
  return text;
}

}  // namespace tenure::gclog
