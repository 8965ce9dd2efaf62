// The messages that are read after "GC(7) ". All others are detail.
//   Pause Young (Normal) (G1 Evacuation Pause) 6M->1M(64M) 3.970ms   Tenure, Serial, Parallel, G1, CMS
//   To-space exhausted                                               Tenure, G1
//   Concurrent Mark Cycle 96.518ms                                   Tenure, G1; or Concurrent Cycle
//   Concurrent Sweep 0.749ms                                         CMS
//   Y: Pause Mark Start (Major) 0.024ms                              ZGC, Shenandoah
//   O:   Live:   -   20M (8%)   20M (8%) ...                         ZGC
//   Major Collection (Warmup) 8M(12%)->10M(16%) 0.010s               ZGC; or Minor or Garbage Collection
//   Concurrent cleanup (Young) 60M->16M(64M) 0.040ms                 Shenandoah
#include "gclog/unified_line.hpp"

#include <string.h>  // NOLINT(modernize-deprecated-headers): memrchr is not in <cstring>

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include "gclog/phrases.hpp"

namespace tenure::gclog {
namespace {

enum class Outcome { event, unrelated, damaged };

// -Xlog:gc* also prints each title alone, when the collection starts.
Outcome without_figures(const Scanner& scanner) {
  return scanner.rest().empty() ? Outcome::unrelated : Outcome::damaged;
}

std::optional<double> take_milliseconds(Scanner& scanner) {
  scanner.skip_spaces();
  const std::optional<double> milliseconds = scanner.take_decimal();
  scanner.skip_spaces();
  return milliseconds <= longest_pause_milliseconds && scanner.take("ms") ? milliseconds : std::nullopt;
}

[[gnu::flatten]] Outcome read_pause(Scanner scanner, Event& event) {
  scanner.skip_spaces();
  const Title title = take_title(scanner);
  if (title.name.empty() || scanner.rest().empty()) return without_figures(scanner);
  event.heap = take_heap_change(scanner);
  const std::optional<double> milliseconds = take_milliseconds(scanner);
  if (!milliseconds) return Outcome::damaged;
  event.pause_milliseconds = *milliseconds;
  describe_pause(title, event);
  return Outcome::event;
}

Outcome read_end_of_cycle(Scanner scanner, Event& event) {
  if (scanner.rest().empty()) return Outcome::unrelated;  // its start
  event.scope = Scope::part_of_old;
  event.role = Role::end_of_cycle;
  return take_milliseconds(scanner) ? Outcome::event : Outcome::damaged;
}

Outcome read_concurrent(Scanner scanner, Event& event) {
  const Title title = take_title(scanner);
  if (title.name == "Concurrent Mark Cycle" || title.name == "Concurrent Cycle" ||
      title.name == "Concurrent Sweep")
    return read_end_of_cycle(scanner, event);
  if (title.name == "Concurrent cleanup") {
    event.scope = scope_of_shenandoah(title);
    event.is_in_order = event.scope != Scope::part_of_old;
  } else if (title.name == "Garbage Collection" || title.name == "Major Collection" ||
             title.name == "Minor Collection") {
    event.scope = title.name == "Minor Collection" ? Scope::young : Scope::whole_heap;
    event.cause = cause_in(title.remarks);
    event.is_in_order = title.name != "Major Collection";
    event.is_cycle = true;
  } else {
    return Outcome::unrelated;
  }
  if (scanner.take("Aborted")) return Outcome::unrelated;
  event.heap = take_heap_change(scanner);
  return event.heap ? Outcome::event : without_figures(scanner);
}

// The first figure of the row is that at the end of marking.
Message parse_live_size(Scanner scanner, std::uint32_t gc_id, bool is_of_young) {
  scanner.take_while([](char character) { return character == ' ' || character == '-'; });
  const std::optional<std::uint64_t> size = take_size(scanner);
  if (!size) return Unrelated{};
  return LiveSize{.gc_id = gc_id, .is_of_young = is_of_young, .size = *size};
}

std::optional<Banner> parse_banner(std::string_view line) {
  constexpr auto collectors = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Using Serial", "Serial"},
      {"Using Parallel", "Parallel"},
      {"Using Concurrent Mark Sweep", "CMS"},
      {"Using G1", "G1"},
      {"Using The Z Garbage Collector", "ZGC"},
      {"Using Shenandoah", "Shenandoah"},
  });
  for (const auto& [message, collector] : collectors) {
    if (!line.ends_with(message.back()) || !line.ends_with(message)) continue;
    line.remove_suffix(message.size());
    return Banner{.stamp = stamp_in_decorators(line), .collector = collector};
  }
  return std::nullopt;
}

// A banner may follow a line that was cut, or a program's own "GC(7)".
Message other_than_event(const NumberedLine& line, Outcome outcome) {
  if (const std::optional<Banner> banner = parse_banner(line.message)) return *banner;
  return outcome == Outcome::damaged ? Message(Damaged{}) : Message(Unrelated{});
}

// The event is built in place, as it is large.
Message parse_event(const NumberedLine& line, Scanner scanner) {
  Message message(std::in_place_type<Event>);
  auto& event = std::get<Event>(message);
  const Outcome outcome =
      scanner.take("Pause ") ? read_pause(scanner, event) : read_concurrent(scanner, event);
  if (outcome == Outcome::event) {
    event.gc_id = line.gc_id;
    event.stamp = stamp_in_decorators(line.front);
  } else {
    message = other_than_event(line, outcome);
  }
  return message;
}

// A wait whose message starts with `opening`, and whose length lies between `label` and `unit`.
struct WaitForm {
  Wait::Kind kind;
  std::string_view opening;
  std::string_view label;
  std::string_view unit;
  double nanoseconds_per_unit;
};

std::optional<Wait> parse_wait(std::string_view line, const WaitForm& form) {
  const std::size_t start = line.find(form.opening);
  if (start == std::string_view::npos) return std::nullopt;
  const std::size_t label = line.rfind(form.label);
  if (label == std::string_view::npos || label < start) return std::nullopt;
  Scanner scanner(line.substr(label + form.label.size()));
  const std::optional<double> amount = scanner.take_decimal();
  scanner.skip_spaces();
  if (!amount || !scanner.take(form.unit)) return std::nullopt;
  const double milliseconds = std::round(*amount * form.nanoseconds_per_unit) / 1e6;
  if (milliseconds > longest_pause_milliseconds) return std::nullopt;
  const std::string_view front = without_trailing_spaces(line.substr(0, start));
  return Wait{.stamp = front.ends_with(':') ? stamp_of_java_8(front) : stamp_in_decorators(front),
              .kind = form.kind,
              .milliseconds = milliseconds};
}

// By the end of the line, which is quicker to test than its middle.
std::optional<Wait> parse_wait(std::string_view line) {
  using enum Wait::Kind;
  if (line.ends_with("ms"))
    return parse_wait(line, {allocation_stall, "Allocation Stall (", ") ", "ms", 1e6});
  if (line.ends_with("seconds"))
    return parse_wait(line, {time_to_safepoint, "Total time for", "Stopping threads took: ", "seconds", 1e9});
  if (line.ends_with("ns") || line.ends_with("total"))
    return parse_wait(line, {time_to_safepoint, "Safepoint \"", "Reaching safepoint: ", "ns", 1});
  return std::nullopt;
}

}  // namespace

// The last "GC(" counts, since a program's output or a line that was cut may come before it.
std::optional<NumberedLine> as_numbered_line(std::string_view line) {
  std::string_view front = line;
  do {
    const void* const parenthesis = ::memrchr(front.data(), '(', front.size());
    if (parenthesis == nullptr) return std::nullopt;
    front = {front.data(), static_cast<const char*>(parenthesis)};
  } while (!front.ends_with("GC"));

  Scanner scanner(line.substr(front.size() + 1));
  const std::optional<std::uint64_t> id = scanner.take_integer();
  if (!id || *id > std::numeric_limits<std::uint32_t>::max() || !scanner.take(")")) return std::nullopt;
  return NumberedLine{.front = front.substr(0, front.size() - 2),
                      .gc_id = static_cast<std::uint32_t>(*id),
                      .message = scanner.rest()};
}

Message parse_numbered_line(const NumberedLine& line) {
  Scanner scanner(line.message);
  scanner.skip_spaces();
  const bool is_minor = scanner.take("y:");
  const bool is_young_of_major = scanner.take("Y:");
  scanner.take("O:");
  scanner.skip_spaces();
  if (scanner.is_at("Pause ") || scanner.is_at("Concurrent ") || scanner.is_at("Garbage C") ||
      scanner.is_at("Major C") || scanner.is_at("Minor C"))
    return parse_event(line, scanner);
  if (scanner.take("Live:") && !is_minor) return parse_live_size(scanner, line.gc_id, is_young_of_major);
  if (scanner.take("To-space exhausted")) return EvacuationFailure{line.gc_id};
  return other_than_event(line, Outcome::unrelated);
}

Message parse_unnumbered_line(std::string_view line) {
  if (const std::optional<Wait> wait = parse_wait(line)) return *wait;
  if (line.ends_with(')') && contains(line, "Out Of Memory (")) return OutOfMemory{};
  if (const std::optional<Banner> banner = parse_banner(line)) return *banner;
  return Unrelated{};
}

}  // namespace tenure::gclog
