#include "cli/gclog_command.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "gclog/reader.hpp"
#include "gclog/report.hpp"
#include "io/input_error.hpp"
#include "io/input_stream.hpp"
#include "io/progress.hpp"
#include "io/text.hpp"
#include "page/page_file.hpp"

namespace tenure::cli {
namespace {

gclog::Log read_log(const std::string& path) {
  io::InputStream input(path);
  io::Progress progress("Reading the log");
  gclog::Reader reader(path);
  for (std::string_view block = input.next_block(); !block.empty(); block = input.next_block()) {
    reader.read(block);
    progress.advance_to(input.share_read());
  }
  gclog::Log log = std::move(reader).finish();
  if (input.is_cut_short())
    log.warnings.emplace_back("The gzip file is cut short; this is the part before the cut.");
  return log;
}

std::string json_for_page(const std::string& file, const gclog::Log& log,
                          std::span<const gclog::Summary> summaries) {
  // A browser takes seconds to open this much, which only a log of many runs can reach.
  constexpr std::size_t largest_page = std::size_t{128} << 20;
  std::string json;
  gclog::write_json_report(
      file, log, summaries, gclog::Timeline::visible_in_a_chart, [&json](std::string_view text) {
        json += text;
        if (json.size() <= largest_page) return;
        throw io::InputError(fmt::format("the page would be larger than {}; split the log, or drop --html",
                                         io::readable_size(largest_page)));
      });
  return json;
}

}  // namespace

ExitStatus run_gclog(const GclogArguments& arguments) {
  std::optional<page::PageFile> page;
  if (arguments.html) page.emplace(*arguments.html, arguments.file);

  const gclog::Log log = read_log(arguments.file);
  std::vector<gclog::Summary> summaries(log.runs.size());
  std::ranges::transform(log.runs, summaries.begin(), gclog::summarize);

  if (page) page->write_gclog(json_for_page(arguments.file, log, summaries));
  if (arguments.json) {
    gclog::write_json_report(arguments.file, log, summaries, gclog::Timeline::whole,
                             [](std::string_view text) { fmt::print("{}", text); });
  } else {
    fmt::print("{}", gclog::text_report(log, summaries));
  }

  const bool is_growing = std::ranges::any_of(
      summaries, [](const gclog::Summary& each) { return each.growth.verdict == gclog::Verdict::growing; });
  return arguments.fail_on_leak && is_growing ? ExitStatus::leak_found : ExitStatus::analysed;
}

}  // namespace tenure::cli
