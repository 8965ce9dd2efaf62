#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "cli/chain_output.hpp"
#include "cli/leak_report.hpp"
#include "io/text.hpp"

namespace tenure::cli {
namespace {

std::string size_text(const leaks::Figures& figures) {
  std::string text = io::readable_size(figures.retained_size);
  if (figures.native_size > 0) text += fmt::format(" and {} native", io::readable_size(figures.native_size));
  return text;
}

std::string size_text(const leaks::Suspect& suspect) {
  return size_text({suspect.count, suspect.retained_size, suspect.native_size});
}

// ", 2.0 MiB before", if there is an earlier dump.
std::string earlier_size_text(const leaks::Suspect& suspect) {
  if (!suspect.before) return "";
  return suspect.before->count > 0 ? ", " + size_text(*suspect.before) + " before" : ", new";
}

void print_failed_thread(const hprof::Dump& dump, const leaks::FailedThread& failed) {
  fmt::print("\nThe thread \"{}\" ran out of memory", io::printable(failed.name));
  if (failed.application_depth) fmt::print(" in {}", io::printable(failed.stack[*failed.application_depth]));
  fmt::print(".\n{}", stack_text(failed.stack, "     "));
  for (const leaks::Local& local : failed.locals) {
    fmt::print("   A local of {} holds {}: {}\n", io::printable(failed.stack[local.depth]),
               io::readable_size(local.size), object_text(hprof::describe_object(dump, local.object)));
  }
  fmt::print("\n");
}

void print_other_objects(const hprof::Dump& dump, const leaks::Suspect& suspect) {
  const std::size_t shown = std::min(suspect.largest.size(), objects_in_text);
  fmt::print("   Also:");
  for (const leaks::ListedObject& other : std::span(suspect.largest).first(shown).subspan(1)) {
    fmt::print(" {}", hprof::id_text(dump.id_of(other.object)));
    if (!other.name.empty()) fmt::print(" \"{}\"", io::printable(other.name));
  }
  fmt::print("{}\n", suspect.count > shown ? " ..." : "");
}

void print_suspect(const LeakReport& report, std::size_t rank, const leaks::Suspect& suspect) {
  fmt::print("\n{}. {}: {} retained", rank, io::printable(suspect.wording.title), size_text(suspect));
  if (suspect.count > 1) fmt::print(" by {} objects", io::readable_count(suspect.count));
  fmt::print("{}\n   {}\n", earlier_size_text(suspect), io::printable(suspect.wording.reason));
  if (suspect.cut) fmt::print("   Likely reference to cut: {}\n", io::printable(suspect.cut->reference));
  fmt::print("{}", chain_text(report.chain_of(suspect), "   ", "  <== cut"));
  if (suspect.count > 1) print_other_objects(report.input.dump, suspect);
  const bool is_shown_above = report.out_of_memory && report.out_of_memory->stack == suspect.stack;
  if (!suspect.stack.empty() && !is_shown_above)
    fmt::print("   The thread's stack:\n{}", stack_text(suspect.stack, "     "));
  fmt::print("   Signature: {}\n", suspect.signature);
}

void print_suspects(const LeakReport& report, std::size_t top) {
  const std::size_t count = report.suspect_count();
  if (count == 0) {
    fmt::print("No leak suspects{}.\n",
               report.input.dump.is_partial() ? " in the part that could be read" : "");
    return;
  }
  fmt::print("{} leak suspect{}.\n", io::readable_count(count), count == 1 ? "" : "s");
  const auto shown = std::span(report.suspects.ranked).first(std::min(top, count));
  for (std::size_t rank = 0; rank < shown.size(); ++rank) print_suspect(report, rank + 1, shown[rank]);
  print_remainder(count, top, "suspects");

  const auto is_large = [](const leaks::Suspect& suspect) { return suspect.rule == "accumulation"; };
  if (std::ranges::none_of(shown, is_large)) return;
  fmt::print("\n`tenure show DUMP ID` looks inside an object.\n");
  if (report.since.empty()) fmt::print("`tenure leaks LATER --since DUMP` tells a leak from a cache.\n");
}

void print_set_aside(std::string_view heading, std::span<const leaks::Suspect> suspects, std::size_t top) {
  if (!suspects.empty()) fmt::print("\n{}:\n", heading);
  for (const leaks::Suspect& suspect : suspects.first(std::min(top, suspects.size())))
    fmt::print("  {} ({}{})\n", suspect.signature, size_text(suspect), earlier_size_text(suspect));
  print_remainder(suspects.size(), top, "of these");
}

void print_remainders(const LeakReport& report) {
  const hprof::Dump& dump = report.input.dump;
  if (const auto& part = report.suspects.unexplained) {
    fmt::print(
        "\nNo suspect explains {}, {}% of what is reachable. The largest parts, by what retains them:\n{}",
        io::readable_size(part->size), part->size * 100 / report.input.retention.reachable_size(),
        portions_text(dump, part->largest));
  }
  if (const auto& part = report.unreachable) {
    fmt::print(
        "{}{}, {}% of the dump, seems unreachable, or is held only softly or weakly. The largest parts:\n{}",
        report.suspect_count() > 0 || report.suspects.unexplained ? "\n" : "", io::readable_size(part->size),
        part->size * 100 / report.heap.total_size(), portions_text(dump, part->largest));
  }
}

}  // namespace

void print_leak_report(const LeakReport& report, std::size_t top) {
  const leaks::Heap& heap = report.heap;
  fmt::print("{}: {} strongly reachable, in {} objects.\n", report.input.title(),
             io::readable_size(heap.retention.reachable_size()),
             io::readable_count(heap.retention.in_dominator_order().size()));
  if (heap.native.size() > 0) {
    fmt::print("Native memory behind {}: {}.\n",
               heap.dump.producer() == hprof::Producer::android ? "registered objects" : "direct buffers",
               io::readable_size(heap.native.size()));
  }
  for (const std::string& warning : report.warnings) fmt::print("{}\n", io::printable(warning));
  if (report.out_of_memory) print_failed_thread(heap.dump, *report.out_of_memory);
  print_suspects(report, top);
  print_set_aside("Not grown since " + io::printable(report.since), report.suspects.steady, top);
  print_set_aside("Ignored", report.suspects.ignored, top);
  print_remainders(report);
}

}  // namespace tenure::cli
