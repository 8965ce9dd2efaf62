#include "gclog/baseline.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tenure::gclog {
namespace {

// Where the readings are taken, as shares of the run. Its first half is left to the warm-up, and the last
// reading stays short of the end so that one burst cannot raise it.
constexpr double first_share = 0.5;
constexpr double middle_share = 0.75;
constexpr double last_share = 0.9;
// How far a reading may move to meet a mark: back by this much, and no nearer to the next than that.
constexpr double longest_move = 0.35;
constexpr double shortest_leg = 0.1;
// The earlier high is the highest level that was held for one such part of the run.
constexpr std::size_t parts = 8;
// A few marks can line up by chance, so the margin has this share of the heap, divided by their number.
constexpr double share_left_to_chance = 0.1;

}  // namespace

Baseline::Baseline(const Run& run)
    : collections_(run.collections), progress_(collections_.size()), sizes_(collections_.size()) {
  const auto clock = [&run](const Collection& each) {
    return run.has_times ? each.moment.seconds - each.paused_seconds : each.allocated;
  };
  double progress = 0;
  for (std::size_t index = 0; index < collections_.size(); ++index) {
    progress_[index] = progress =
        std::max(progress, clock(collections_[index]) - clock(collections_.front()));
    sizes_[index] = collections_[index].kept;
  }
  for (std::size_t index = sizes_.size(); index > 1; --index)
    sizes_[index - 2] = std::min(sizes_[index - 2], sizes_[index - 1]);
}

Evidence Baseline::read(Marks marks) const {
  const double end = progress_[marks.back()];
  const auto before = [&](std::size_t next, double share) {
    return nearest(marks, share * end, (share - longest_move) * end, progress_[next] - shortest_leg * end);
  };
  const std::size_t last = *std::ranges::lower_bound(marks, first_from(last_share * end));
  const std::size_t middle = before(last, middle_share);
  const std::size_t first = before(middle, first_share);
  return {.first = {first, sizes_[first]},
          .middle = {middle, sizes_[middle]},
          .last = {last, sizes_[last]},
          .earlier_high = earlier_high(marks, std::max(first + 1, first_from(first_share * end))),
          .margin = margin(marks, first)};
}

std::size_t Baseline::first_from(double progress) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(progress_, progress) - progress_.begin());
}

// The mark nearest to `ideal` between the bounds. Failing that, the last collection up to there.
std::size_t Baseline::nearest(Marks marks, double ideal, double earliest, double latest) const {
  const auto progress_of = [this](std::size_t mark) { return progress_[mark]; };
  const Marks allowed(std::ranges::lower_bound(marks, std::min(earliest, latest), {}, progress_of),
                      std::ranges::upper_bound(marks, latest, {}, progress_of));
  if (!allowed.empty())
    return std::ranges::min(allowed, {}, [&](std::size_t mark) { return std::abs(progress_[mark] - ideal); });
  return std::max<std::size_t>(first_from(std::min(ideal, latest)), 1) - 1;
}

std::optional<Reading> Baseline::earlier_high(Marks marks, std::size_t until) const {
  const double end = progress_[marks.back()];
  std::array<std::optional<Reading>, parts> lows;
  for (const std::size_t mark : marks) {
    if (mark >= until) break;
    const auto part = static_cast<std::size_t>(progress_[mark] / end * parts);
    std::optional<Reading>& low = lows[std::min(part, lows.size() - 1)];
    if (!low || collections_[mark].kept < low->size) low = Reading{mark, collections_[mark].kept};
  }
  return std::ranges::max(lows, {}, [](const auto& low) { return low ? low->size + 1 : 0; });
}

// How much the marks scatter is their median height above the baseline.
std::uint64_t Baseline::margin(Marks marks, std::size_t from) const {
  std::vector<std::uint64_t> heights;
  for (const std::size_t mark : Marks(std::ranges::lower_bound(marks, from), marks.end()))
    heights.push_back(collections_[mark].kept - sizes_[mark]);
  const auto median = heights.begin() + std::ssize(heights) / 2;
  std::ranges::nth_element(heights, median);
  const double chance =
      share_left_to_chance * static_cast<double>(sizes_[from]) / static_cast<double>(heights.size());
  return std::max(rounding_of_sizes, *median + static_cast<std::uint64_t>(chance));
}

}  // namespace tenure::gclog
