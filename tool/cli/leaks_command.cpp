#include "cli/leaks_command.hpp"

#include <algorithm>
#include <future>
#include <limits>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/leak_report.hpp"
#include "io/text.hpp"
#include "page/page_file.hpp"

namespace tenure::cli {
namespace {

leaks::Limits limits_for(const LeaksArguments& arguments) {
  if (arguments.json) return {.suspects = std::numeric_limits<std::size_t>::max(), .objects = 1000};
  if (arguments.html) return {.suspects = std::max<std::size_t>(arguments.top, 100), .objects = 100};
  return {.suspects = arguments.top, .objects = objects_in_text};
}

std::optional<leaks::Baseline> baseline_for(const LeaksArguments& arguments,
                                            std::vector<std::string>& warnings) {
  if (arguments.since.file.empty()) return std::nullopt;
  const OpenDump earlier(earlier_dump(arguments.since, arguments.dump));
  if (earlier.dump.is_partial())
    warnings.emplace_back("The earlier dump is cut short, so what it lacks looks like growth.");
  return leaks::baseline_of(leaks::Heap(earlier.dump, earlier.retention));
}

void warn_of_gaps(const leaks::Heap& heap, std::vector<std::string>& warnings) {
  if (heap.dump.is_partial()) warnings.emplace_back("Rules that need the whole dump were skipped.");
  if (const std::uint64_t count = leaks::count_missing_stacks(heap); count > 0) {
    warnings.push_back(fmt::format(
        "The dump leaves out the stacks of {} parked virtual threads, so what only they hold looks "
        "unreachable. JDK 25 dumps them.",
        io::readable_count(count)));
  }
}

}  // namespace

ExitStatus run_leaks(const LeaksArguments& arguments) {
  std::optional<page::PageFile> page;
  if (arguments.html) page.emplace(*arguments.html, arguments.dump.file);
  std::optional<leaks::KnownSuspects> known;
  if (arguments.ignore) known.emplace(*arguments.ignore);

  std::vector<std::string> warnings;
  const std::optional<leaks::Baseline> baseline = baseline_for(arguments, warnings);
  const OpenDump input(arguments.dump);
  const leaks::Heap heap(input.dump, input.retention);
  leaks::Suspects suspects = leaks::find_suspects(heap, limits_for(arguments), known ? &*known : nullptr,
                                                  baseline ? &*baseline : nullptr);
  warn_of_gaps(heap, warnings);
  for (const std::string& line : known ? known->unused_lines() : std::vector<std::string>())
    warnings.push_back("No suspect matches this line of the list to ignore: " + line);
  const LeakReport report{input,
                          heap,
                          arguments.since.file,
                          std::move(suspects),
                          leaks::thread_out_of_memory(heap),
                          leaks::unreachable_part(heap),
                          std::move(warnings)};

  if (page || arguments.json) {
    // Each of the two reads a whole array of the index.
    std::future<io::Json> contents = std::async(
        [&] { return page && !arguments.omits_contents ? contents_json(report) : io::Json::array(); });
    const io::Json json = leak_report_json(report);
    if (page) {
      io::Json with_contents = json;
      with_contents["contents"] = contents.get();
      page->write_leaks(with_contents, !arguments.omits_contents);
    }
    if (arguments.json) io::print_json(json);
  }
  if (!arguments.json) print_leak_report(report, arguments.top);
  return arguments.fail_on_leak && report.suspect_count() > 0 ? ExitStatus::leak_found : ExitStatus::analysed;
}

}  // namespace tenure::cli
