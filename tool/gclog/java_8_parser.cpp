#include "gclog/java_8_parser.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gclog/phrases.hpp"

namespace tenure::gclog {
namespace {

using Alias = std::pair<std::string_view, std::string_view>;

constexpr std::string_view shenandoahs_cleanup = "Concurrent cleanup";

[[gnu::always_inline]] inline bool opens(std::string_view text, std::string_view word) {
  return Scanner(text).is_at(word);
}

// `rest` follows a "[".
bool starts_record(std::string_view rest) {
  Scanner scanner(rest);
  if (!scanner.take("GC"))
    return opens(rest, "Full GC") || opens(rest, "Pause ") || opens(rest, shenandoahs_cleanup);
  return !scanner.take(" Worker") && !scanner.take(" concurrent") && !scanner.take(" ref-proc");
}

// "   1:   1234   5678  [B", whose bracket is never closed.
bool is_row_of_histogram(std::string_view line) {
  Scanner scanner(line);
  scanner.skip_spaces();
  return scanner.take_integer() && scanner.take(": ");
}

std::size_t next_bracket(std::string_view line, std::size_t from) {
  while (from < line.size() && line[from] != '[' && line[from] != ']') ++from;
  return from;
}

// "..., 0.0046646 secs", or Shenandoah's "..., 0.419 ms"
std::optional<double> closing_milliseconds(std::string_view text) {
  const bool is_in_seconds = text.ends_with("secs");
  if (!is_in_seconds && !text.ends_with("ms")) return std::nullopt;
  text.remove_suffix(is_in_seconds ? 4 : 2);
  const std::optional<double> amount = Scanner(trailing_number(without_trailing_spaces(text))).take_decimal();
  if (!amount) return std::nullopt;
  const double milliseconds = is_in_seconds ? std::round(*amount * 1e9) / 1e6 : *amount;
  return milliseconds <= longest_pause_milliseconds ? std::optional(milliseconds) : std::nullopt;
}

// What -Xlog calls a pause with this title; empty if the title does not tell.
std::string_view modern_name(const Title& title) {
  if (opens(title.name, "Full GC")) return "Full";
  if (opens(title.name, "Pause ")) return title.name.substr(title.name.find(' ') + 1);
  if (title.name == shenandoahs_cleanup) return title.name;
  if (opens(title.name, "GC pause")) return contains(title.remarks, "(mixed)") ? "Mixed" : "Young";
  if (opens(title.name, "GC remark") || opens(title.remarks, "(CMS Final Remark")) return "Remark";
  if (opens(title.name, "GC cleanup")) return "Cleanup";
  return opens(title.remarks, "(CMS Initial Mark") ? "Initial Mark" : "";
}

}  // namespace

bool Java8Parser::is_header(std::string_view line) { return contains(line, "CommandLine flags: "); }

void Java8Parser::read(std::string_view line, std::uint64_t line_number) {
  line_number_ = line_number;
  if (depth_ > 0 && is_row_of_histogram(line)) return;
  if (!line.ends_with(']')) read_header(line);

  for (std::size_t start = 0; start < line.size();) {
    const std::size_t bracket = depth_ > 0 ? next_bracket(line, start) : line.find('[', start);
    const std::string_view text = line.substr(start, bracket - start);
    if (depth_ > 0 && depth_ <= record_.depth_of_sizes) read_text(text);
    if (bracket >= line.size()) return;
    if (line[bracket] == '[') {
      open_bracket(line.substr(0, bracket), line.substr(bracket + 1));
    } else if (--depth_ == 0) {
      close_record(text);
    }
    start = bracket + 1;
  }
}

// Each file of a rotation repeats the header, after a line that says so.
void Java8Parser::read_header(std::string_view line) {
  continues_a_file_ |= contains(line, "GC log file created");
  if (!is_header(line)) return;
  constexpr auto flags = std::to_array<Alias>({{"+UseSerialGC", "Serial"},
                                               {"+UseParallelGC", "Parallel"},
                                               {"+UseParallelOldGC", "Parallel"},
                                               {"+UseConcMarkSweepGC", "CMS"},
                                               {"+UseG1GC", "G1"},
                                               {"+UseShenandoahGC", "Shenandoah"}});
  flush();
  collector_ = {};
  for (const auto& [flag, collector] : flags) {
    if (contains(line, flag)) collector_ = collector;
  }
  if (std::exchange(continues_a_file_, false)) return;
  next_id_ = cycle_id_ = 0;
  listener_(Banner{.stamp = {.uptime = 0, .date = {}}, .collector = collector_}, line_number_);
}

void Java8Parser::open_bracket(std::string_view front, std::string_view rest) {
  if (starts_record(rest)) {
    const bool is_scavenge_before_remark = depth_ == 1 && record_.name == "Remark" && opens(rest, "GC") &&
                                           record_.depth_of_sizes == 1 && collector_ == "CMS";
    if (!is_scavenge_before_remark) return start_record(front, rest);
    record_.depth_of_sizes = ++depth_;
  } else if (depth_ > 0) {
    if (opens(rest, "0x")) return;  // a range of addresses ends with ")"
    if (depth_++ == 1) read_part(rest);
  } else if (opens(rest, "CMS-concurrent-reset:")) {
    flush();
    report_end_of_cycle(stamp_of_java_8(front));
  } else if (Scanner scanner(rest);
             holds_record_ && scanner.take("Eden: ") && scanner.take_through("Heap: ")) {
    if (const std::optional<HeapChange> heap = take_heap_change(scanner)) record_.event.heap = heap;
  }
}

void Java8Parser::start_record(std::string_view front, std::string_view rest) {
  flush();
  Scanner scanner(rest);
  const Title title = take_title(scanner);
  record_.event = {};
  record_.event.stamp = stamp_of_java_8(front);
  record_.line_number = line_number_;
  record_.name = modern_name(title);
  record_.remarks = title.remarks;
  record_.has_parts = false;
  record_.depth_of_sizes = depth_ = 1;
  holds_record_ = true;

  if (opens(title.name, "GC pause") || opens(title.name, "GC remark")) collector_ = "G1";
  if (opens(title.name, "Pause ")) collector_ = "Shenandoah";
  if (opens(title.remarks, "(CMS")) collector_ = "CMS";
}

// The brackets directly inside a pause name the generations that it collected.
void Java8Parser::read_part(std::string_view rest) {
  struct Part {
    std::string_view opening;
    std::string_view collector;
    std::string_view pause;
  };
  constexpr auto parts = std::to_array<Part>({{"PSYoungGen", "Parallel", ""},
                                              {"ParNew", "CMS", ""},
                                              {"DefNew", "Serial", ""},
                                              {"Tenured", "", "Full"},
                                              {"1 CMS-initial-mark", "CMS", "Initial Mark"},
                                              {"YG occupancy", "CMS", "Remark"},
                                              {"CMS-concurrent", "CMS", ""},
                                              {"CMS", "CMS", "Full"}});
  record_.has_parts = true;
  const auto* const part = std::ranges::find_if(parts, [rest](const Part& each) {
    return rest.starts_with(each.opening[0]) && opens(rest, each.opening);
  });
  if (part == parts.end()) return;
  if (collector_.empty() || part->pause == "Remark") collector_ = part->collector;
  if (record_.name.empty()) record_.name = part->pause;
}

// Text of the record's own, outside its parts.
void Java8Parser::read_text(std::string_view text) {
  const std::size_t arrow = text.find("->");
  if (arrow == std::string_view::npos || arrow == 0) {
    // G1 adds these remarks late, after whatever other options print.
    for (const std::string_view remark : {"(to-space", "(initial-mark)"}) {
      if (collector_ == "G1" && contains(text, remark) && !contains(record_.remarks, remark))
        record_.remarks += remark;
    }
    return;
  }
  Scanner scanner(text.substr(arrow - 1 - trailing_number(text.substr(0, arrow - 1)).size()));
  if (const std::optional<HeapChange> heap = take_heap_change(scanner)) record_.event.heap = heap;
}

void Java8Parser::close_record(std::string_view text) {
  if (const std::optional<double> milliseconds = closing_milliseconds(text)) {
    record_.event.pause_milliseconds = *milliseconds;
    return;
  }
  // Without sizes it was Shenandoah's "[Pause Init Mark, start]", or the program's own text.
  holds_record_ = false;
  if (record_.event.heap) listener_(Damaged{}, record_.line_number);
}

void Java8Parser::flush() {
  if (!std::exchange(holds_record_, false)) return;
  if (std::exchange(depth_, 0) > 0) return listener_(Damaged{}, record_.line_number);
  report_record();
}

void Java8Parser::report_record() {
  Event& event = record_.event;
  // With neither causes nor details, the two pauses of CMS differ from young ones only in having one size.
  if (record_.name.empty() && event.heap) record_.name = "Young";
  if (record_.name.empty()) record_.name = awaits_remark_ ? "Remark" : "Initial Mark";
  const std::string_view name = record_.name;
  if (name == "Remark" || name == "Initial Mark") awaits_remark_ = name != "Remark";

  event.gc_id = number(record_);
  event.collector = collector_;
  event.is_stamped_at_start = true;
  if (name == shenandoahs_cleanup) {
    if (!event.heap) return;
    event.scope = Scope::whole_heap;
    event.pause_milliseconds = 0;
  } else {
    describe_pause({.name = name, .remarks = record_.remarks}, event);
  }
  listener_(event, record_.line_number);

  // Without details, nothing says when CMS has swept.
  const bool is_last_word_of_cms = name == "Remark" && collector_ != "G1" && !record_.has_parts;
  if (name == "Cleanup" || is_last_word_of_cms) report_end_of_cycle(event.stamp);
}

// The steps of a concurrent cycle share a number.
std::uint32_t Java8Parser::number(const Record& record) {
  const std::string_view name = record.name;
  if (name == "Initial Mark" || name == "Init Mark") return cycle_id_ = next_id_++;
  if (name != "Young" && name != "Mixed" && name != "Full") {
    if (next_id_ == 0) ++next_id_;  // the file starts inside a cycle
    return cycle_id_;
  }
  const std::uint32_t id = next_id_++;
  if (collector_ == "G1" && contains(record.remarks, "(initial-mark)")) cycle_id_ = next_id_++;
  return id;
}

void Java8Parser::report_end_of_cycle(const Stamp& stamp) {
  Event event;
  event.stamp = stamp;
  event.gc_id = cycle_id_;
  event.scope = Scope::part_of_old;
  event.role = Role::end_of_cycle;
  listener_(event, line_number_);
}

}  // namespace tenure::gclog
