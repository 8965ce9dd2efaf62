// The messages that are read, each after "GC(7) ". All others are detail.
//   Pause Young (Normal) (G1 Evacuation Pause) 6M->1M(64M) 3.970ms    Tenure, Serial, Parallel, G1
//   Concurrent Mark Cycle 96.518ms                                    Tenure, G1; "Concurrent Cycle" in JDK
//   11 Y: Pause Mark Start (Major) 0.024ms                               ZGC, Shenandoah Major Collection
//   (Warmup) 8M(12%)->10M(16%) 0.010s                ZGC; also Minor and Garbage Collection Concurrent
//   cleanup (Young) 60M->16M(64M) 0.040ms                  Shenandoah
#include "gclog/line.hpp"

#include <array>
#include <cstddef>
#include <limits>
#include <utility>

#include "gclog/decorators.hpp"
#include "gclog/scanner.hpp"

namespace tenure::gclog {
namespace {

constexpr std::uint64_t largest_heap = std::uint64_t{1} << 46;
constexpr double longest_pause_milliseconds = 1e9;

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// "Young (Normal) (G1 Evacuation Pause)" has the name "Young".
struct Title {
  std::string_view name;
  std::string_view remarks;
};

Title take_title(Scanner& scanner) {
  const std::string_view words = scanner.take_while([](char character) {
    return character == ' ' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
  });
  int depth = 0;  // remarks nest: "(System.gc())"
  const std::string_view remarks = scanner.take_while([&depth](char character) {
    if (character == ')') return depth-- > 0;
    if (character == '(') ++depth;
    return depth > 0 || character == ' ';
  });
  return {.name = words.substr(0, words.find_last_not_of(' ') + 1), .remarks = remarks};
}

// "56M", or ZGC's "56M(88%)"
std::optional<std::uint64_t> take_size(Scanner& scanner) {
  const std::optional<std::uint64_t> amount = scanner.take_integer();
  if (!amount) return std::nullopt;
  std::uint64_t unit = 1;
  for (const std::string_view suffix : {"B", "K", "M", "G"}) {
    if (scanner.take(suffix)) {
      Scanner share = scanner;
      if (share.take("(") && share.take_integer() && share.take("%)")) scanner = share;
      return *amount <= largest_heap / unit ? std::optional(*amount * unit) : std::nullopt;
    }
    unit *= 1024;
  }
  return std::nullopt;
}

// Takes nothing unless the whole change is there.
std::optional<HeapChange> take_heap_change(Scanner& scanner) {
  Scanner ahead = scanner;
  const std::optional<std::uint64_t> before = take_size(ahead);
  if (!before || !ahead.take("->")) return std::nullopt;
  const std::optional<std::uint64_t> after = take_size(ahead);
  if (!after) return std::nullopt;
  std::optional<std::uint64_t> capacity;
  if (ahead.take("(")) {
    capacity = take_size(ahead);
    if (!capacity || !ahead.take(")")) return std::nullopt;
  }
  scanner = ahead;
  return HeapChange{.before = *before, .after = *after, .capacity = capacity};
}

// Shenandoah names the generation only if it has generations.
Scope scope_of_shenandoah(const Title& title) {
  if (contains(title.remarks, "Young")) return Scope::young;
  return contains(title.remarks, "Old") ? Scope::part_of_old : Scope::whole_heap;
}

Scope scope_of_pause(const Title& title) {
  if (title.name == "Full") return Scope::whole_heap;
  if (title.name == "Degenerated GC") return scope_of_shenandoah(title);
  const bool is_g1_old_step =
      title.name == "Cleanup" || title.name == "Mixed" || contains(title.remarks, "Mixed");
  return is_g1_old_step ? Scope::part_of_old : Scope::young;
}

// -Xlog:gc* also prints each title alone, when the collection starts.
Line without_figures(const Scanner& scanner) {
  return scanner.rest().empty() ? Line(Unrelated{}) : Line(Damaged{});
}

Line parse_pause(Scanner scanner, Event event) {
  const Title title = take_title(scanner);
  if (title.name.empty() || scanner.rest().empty()) return without_figures(scanner);
  event.heap = take_heap_change(scanner);
  scanner.skip_spaces();
  const std::optional<double> milliseconds = scanner.take_decimal();
  scanner.skip_spaces();
  if (!milliseconds || *milliseconds > longest_pause_milliseconds || !scanner.take("ms")) return Damaged{};
  event.pause_kind = contains(title.remarks, "(Mixed)") ? "Mixed" : title.name;
  event.pause_milliseconds = *milliseconds;
  event.scope = scope_of_pause(title);
  event.is_in_order = title.name == "Young" || title.name == "Full";
  // Tenure logs each slice of a concurrent collection so, and there may be thousands.
  if ((title.name == "Remark" || title.name == "Cleanup") && event.heap &&
      event.heap->before == event.heap->after) {
    event.heap.reset();
    event.role = Role::step_of_cycle;
  }
  return event;
}

Line parse_end_of_cycle(Scanner scanner, Event event) {
  if (scanner.rest().empty()) return Unrelated{};  // its start
  if (!scanner.take_decimal() || !scanner.take("ms")) return Damaged{};
  event.scope = Scope::part_of_old;
  event.role = Role::end_of_cycle;
  return event;
}

Line parse_concurrent(Scanner scanner, Event event) {
  const Title title = take_title(scanner);
  if (title.name == "Concurrent Mark Cycle" || title.name == "Concurrent Cycle")
    return parse_end_of_cycle(scanner, event);
  if (title.name == "Concurrent cleanup") {
    event.scope = scope_of_shenandoah(title);
    event.is_in_order = event.scope != Scope::part_of_old;
  } else if (title.name == "Garbage Collection" || title.name == "Major Collection" ||
             title.name == "Minor Collection") {
    event.scope = title.name == "Minor Collection" ? Scope::young : Scope::whole_heap;
    event.is_in_order = title.name != "Major Collection";
    event.is_cycle = true;
  } else {
    return Unrelated{};
  }
  if (scanner.take("Aborted")) return Unrelated{};
  event.heap = take_heap_change(scanner);
  if (!event.heap) return without_figures(scanner);

  return event;
}

// `scanner` is just past "GC(".
Line parse_event(Scanner scanner) {
  const std::optional<std::uint64_t> id = scanner.take_integer();
  if (!id || *id > std::numeric_limits<std::uint32_t>::max() || !scanner.take(")")) return Unrelated{};
  scanner.skip_spaces();
  for (const std::string_view zgc_generation : {"y: ", "Y: ", "O: "}) scanner.take(zgc_generation);
  Event event;
  event.gc_id = static_cast<std::uint32_t>(*id);
  return scanner.take("Pause ") ? parse_pause(scanner, event) : parse_concurrent(scanner, event);
}

std::optional<Banner> parse_banner(std::string_view text) {
  constexpr auto collectors = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Using Serial", "Serial"},
      {"Using Parallel", "Parallel"},
      {"Using G1", "G1"},
      {"Using The Z Garbage Collector", "ZGC"},
      {"Using Shenandoah", "Shenandoah"},
  });
  for (const auto& [message, collector] : collectors) {
    if (!text.ends_with(message)) continue;
    text.remove_suffix(message.size());
    return Banner{.time = time_in_decorators(text), .collector = collector};
  }
  return std::nullopt;
}

}  // namespace

Line parse_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  if (const std::optional<Banner> banner = parse_banner(text)) return *banner;

  // The last one, since a program's output or a line that was cut may come before it.
  constexpr std::string_view opening = "GC(";
  const std::size_t start = text.rfind(opening);
  if (start == std::string_view::npos) return Unrelated{};
  Line line = parse_event(Scanner(text.substr(start + opening.size())));
  if (Event* const event = std::get_if<Event>(&line)) event->time = time_in_decorators(text.substr(0, start));
  return line;
}

}  // namespace tenure::gclog
