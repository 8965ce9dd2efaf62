// The baseline is read three times in the later half of the run. A leak climbs from each reading to the next
// at a like pace, by more than the margin in all, and to a new high. A warm-up slows down, a step rises only
// once, and a wave has been there before.
#include "gclog/growth.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>

#include <fmt/core.h>

#include "gclog/baseline.hpp"
#include "gclog/floors.hpp"
#include "io/text.hpp"

namespace tenure::gclog {
namespace {

constexpr std::size_t fewest_collections = 8;
constexpr double start_up_seconds = 1;
// The second leg's pace, as a multiple of the first's. Slower is a warm-up, and faster a step.
constexpr double slowest_like_pace = 0.5;
constexpr double fastest_like_pace = 4;

// Both sizes go where `wording` has {0} and {1}.
Growth conclude(Verdict verdict, std::string_view wording, const Reading& earlier, const Evidence& evidence) {
  return {verdict,
          fmt::format(fmt::runtime(wording), io::readable_size(earlier.size),
                      io::readable_size(evidence.last.size)),
          Growth::Sizes{earlier.size, evidence.last.size}, evidence};
}

bool is_climbing(const Baseline& baseline, const Evidence& evidence) {
  const auto pace = [&baseline](const Reading& from, const Reading& to) {
    const double length = baseline.progress_at(to.collection) - baseline.progress_at(from.collection);
    return length > 0 ? static_cast<double>(to.size - from.size) / length : 0;
  };
  const double earlier = pace(evidence.first, evidence.middle);
  const double later = pace(evidence.middle, evidence.last);
  return evidence.last.size - evidence.first.size > rounding_of_sizes && later > 0 &&
         later >= slowest_like_pace * earlier && later <= fastest_like_pace * earlier;
}

Growth judge(const Baseline& baseline, Baseline::Marks marks) {
  const Evidence evidence = baseline.read(marks);
  const auto& [first, middle, last, earlier_high, margin] = evidence;

  if (is_climbing(baseline, evidence)) {
    if (last.size - first.size <= margin) {
      return conclude(
          Verdict::unknown,
          "The heap after collection rose from {0} to {1}, which may be chance. A longer log would "
          "show whether it keeps growing.",
          first, evidence);
    }
    if (earlier_high && last.size <= earlier_high->size + margin) {
      return conclude(
          Verdict::unknown,
          "The heap after collection is rising, but at {1} is not yet clear of the {0} that it held "
          "earlier. A longer log would show whether it keeps growing.",
          *earlier_high, evidence);
    }
    return conclude(Verdict::growing,
                    "The heap after collection keeps growing: from {0} to {1} in the later part of the run.",
                    first, evidence);
  }
  const std::uint64_t at_end = baseline.size_at(marks.back());
  // Between marks, garbage may hide a rise.
  if (at_end - middle.size <= std::max(rounding_of_sizes, margin / 2) &&
      std::ranges::binary_search(marks, middle.collection))
    return conclude(Verdict::steady, "The heap after collection has levelled off at {1}.", middle, evidence);
  if (earlier_high && (last.size <= earlier_high->size || at_end <= earlier_high->size + margin)) {
    return conclude(Verdict::steady, "The heap after collection is not growing: {1} at the end, {0} earlier.",
                    *earlier_high, evidence);
  }
  return conclude(
      Verdict::unknown,
      "The heap after collection ends at {1}, but Old was collected too seldom, or the rise is too "
      "recent or uneven, to tell whether it keeps growing. A longer log would show.",
      first, evidence);
}

// After the last floor a rise may be garbage, but sizes that stay level there do show that nothing grows.
Growth judge_by_baseline(const Run& run, const Baseline& baseline) {
  const std::vector<bool> is_floor = find_floors(run);
  std::vector<std::size_t> floors;
  for (std::size_t index = 0; index < is_floor.size(); ++index) {
    if (is_floor[index]) floors.push_back(index);
  }
  const double share_with_floors =
      floors.empty() ? 0 : baseline.progress_at(floors.back()) / baseline.length();
  if (share_with_floors >= 0.75) return judge(baseline, floors);

  std::vector<std::size_t> all(run.collections.size());
  std::iota(all.begin(), all.end(), 0);
  Growth with_garbage = judge(baseline, all);
  const Evidence evidence = with_garbage.evidence.value_or(Evidence{});
  if (with_garbage.verdict == Verdict::steady &&
      evidence.last.size - evidence.middle.size <= evidence.margin &&
      baseline.progress_at(evidence.middle.collection) >= share_with_floors * baseline.length())
    return with_garbage;
  if (share_with_floors >= 0.5) return judge(baseline, floors);
  return conclude(
      Verdict::unknown,
      "The heap after collection went from {0} to {1} in the second half of the run, but Old was not "
      "collected in that time, so any rise may be garbage. A log that ends with a full collection "
      "would show.",
      evidence.first, evidence);
}

// A program that calls for collections is measuring itself, and is taken at its word.
bool is_start_up(const Run& run, const Growth& growth) {
  if (!growth.evidence) return false;
  const Evidence& evidence = *growth.evidence;
  if (std::ranges::all_of(
          std::array{evidence.first, evidence.middle, evidence.last},
          [&run](const Reading& each) { return run.collections[each.collection].was_requested; }))
    return false;
  if (run.has_times && run.seconds < start_up_seconds) return true;
  const Collection& first = run.collections.front();
  const Collection& last = run.collections[evidence.last.collection];
  const bool keeps_most_of_what_it_allocates =
      2 * (static_cast<double>(evidence.last.size) - static_cast<double>(first.kept)) >
      last.allocated - first.allocated;
  return growth.verdict == Verdict::growing && keeps_most_of_what_it_allocates;
}

// Whatever came before, a run that ends without room has outgrown its heap.
void add_exhaustion(const Run& run, const Baseline& baseline, std::size_t exhaustion, Growth& growth) {
  const std::uint64_t size = run.collections[exhaustion].kept;
  const std::string finding = fmt::format(
      "ran out of memory: collecting the whole heap left {} and made no room.", io::readable_size(size));
  if (baseline.progress_at(exhaustion) < 0.9 * baseline.length()) {
    growth.explanation += " Earlier, the program " + finding;
    return;
  }
  growth.explanation = growth.verdict == Verdict::growing
                           ? growth.explanation + " At the end, the program " + finding
                           : "At the end, the program " + finding;
  if (growth.verdict != Verdict::growing)
    growth.sizes = {growth.evidence ? growth.evidence->first.size : run.collections.front().kept, size};
  growth.verdict = Verdict::growing;
}

}  // namespace

Growth judge_growth(const Run& run) {
  Growth growth = {Verdict::unknown, "There are too few collections to tell whether the heap keeps growing."};
  if (run.collections.empty()) return growth;
  const Baseline baseline(run);
  if (run.collections.size() >= fewest_collections && baseline.length() > 0)
    growth = judge_by_baseline(run, baseline);
  if (is_start_up(run, growth))
    growth = {
        Verdict::unknown,
        "The log shows no more than a start-up. A longer one would show whether the heap keeps growing."};
  if (run.last_exhaustion) add_exhaustion(run, baseline, *run.last_exhaustion, growth);
  return growth;
}

}  // namespace tenure::gclog
