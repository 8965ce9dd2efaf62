#include "gclog/phrases.hpp"

#include <cstddef>

namespace tenure::gclog {
namespace {

constexpr double largest_heap = 0x1p46;

Scope scope_of_pause(const Title& title, bool mentions_mixed) {
  if (title.name == "Full") return Scope::whole_heap;
  if (title.name == "Degenerated GC") return scope_of_shenandoah(title);
  const bool is_g1_old_step = title.name == "Cleanup" || title.name == "Mixed" || mentions_mixed;
  return is_g1_old_step ? Scope::part_of_old : Scope::young;
}

// "(64M)". Takes nothing unless all of it is there.
bool take_capacity(Scanner& scanner, std::uint64_t& capacity) {
  Scanner ahead = scanner;
  if (!ahead.take("(")) return false;
  const std::optional<std::uint64_t> size = take_size(ahead);
  if (!size || !ahead.take(")")) return false;
  capacity = *size;
  scanner = ahead;
  return true;
}

}  // namespace

Title take_title(Scanner& scanner) {
  const std::string_view words = scanner.take_while([](char character) {
    return character == ' ' || (character >= 'a' && character <= 'z') ||
           (character >= 'A' && character <= 'Z');
  });
  const std::string_view start = scanner.rest();
  while (scanner.take("(") && scanner.take_through(")")) {
    scanner.take(")");  // of "(System.gc())"
    scanner.skip_spaces();
  }
  return {.name = without_trailing_spaces(words),
          .remarks = start.substr(0, start.size() - scanner.rest().size())};
}

std::optional<std::uint64_t> take_size(Scanner& scanner) {
  const std::optional<double> amount = scanner.take_decimal();
  if (!amount) return std::nullopt;
  double size = *amount;
  if (scanner.take("M")) {
    size *= 0x1p20;
  } else if (scanner.take("K")) {
    size *= 0x1p10;
  } else if (scanner.take("G")) {
    size *= 0x1p30;
  } else if (!scanner.take("B")) {
    return std::nullopt;
  }
  Scanner share = scanner;
  if (share.take("(") && share.take_integer() && share.take("%)")) scanner = share;
  if (size > largest_heap) return std::nullopt;
  return static_cast<std::uint64_t>(size);
}

// It deals in plain numbers, since a copy of an optional that was just written stalls the processor.
[[gnu::flatten]] std::optional<HeapChange> take_heap_change(Scanner& scanner) {
  Scanner ahead = scanner;
  std::uint64_t capacity = 0;
  const std::optional<std::uint64_t> before = take_size(ahead);
  take_capacity(ahead, capacity);  // Java 8's G1 gives it on both sides
  if (!before || !ahead.take("->")) return std::nullopt;
  const std::optional<std::uint64_t> after = take_size(ahead);
  const bool has_capacity = take_capacity(ahead, capacity);
  if (!after || (!has_capacity && ahead.take("("))) return std::nullopt;
  scanner = ahead;
  std::optional<HeapChange> change(std::in_place);
  change->before = *before;
  change->after = *after;
  if (has_capacity) change->capacity = capacity;
  return change;
}

Cause cause_in(std::string_view remarks) {
  if (remarks.empty()) return Cause::unstated;
  if (contains(remarks, "System")) return Cause::request;
  for (const std::string_view cause : {"Allocation", "Ergonomics", "G1 Compaction", "G1 Evacuation"}) {
    if (contains(remarks, cause)) return Cause::allocation;
  }
  return Cause::other;
}

Scope scope_of_shenandoah(const Title& title) {
  if (contains(title.remarks, "Young")) return Scope::young;
  return contains(title.remarks, "Old") ? Scope::part_of_old : Scope::whole_heap;
}

void describe_pause(const Title& title, Event& event) {
  const bool mentions_mixed = contains(title.remarks, "Mixed");  // or "Prepare Mixed"
  event.pause_kind = mentions_mixed && contains(title.remarks, "(Mixed)") ? "Mixed" : title.name;
  event.scope = scope_of_pause(title, mentions_mixed);
  if (event.scope == Scope::whole_heap) event.cause = cause_in(title.remarks);
  event.has_failed = contains(title.remarks, "Evacuation Failure") || contains(title.remarks, "to-space");
  event.is_in_order = title.name == "Young" || title.name == "Full";
  // Tenure logs each slice of a concurrent collection so, and there may be thousands.
  const bool is_step = title.name == "Remark" || title.name == "Cleanup" ||
                       (title.name == "Initial Mark" && !contains(title.remarks, "G1"));
  if (is_step && event.heap && event.heap->before == event.heap->after) {
    event.heap.reset();
    event.role = Role::step_of_cycle;
  }
}

}  // namespace tenure::gclog
