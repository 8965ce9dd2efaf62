#include "gclog/thinning.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace tenure::gclog {
namespace {

constexpr std::size_t most_kept_whole = 20'000;
// A cell is smaller than a chart's dot.
constexpr std::size_t columns = 500;
constexpr std::size_t rows = 100;

struct Point {
  double x;
  double y;
  bool stands_out = false;  // it has another colour, so it competes only with its like
};

std::vector<std::size_t> every_index(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Adds the index of the highest point in each cell. A negative `y` thus keeps the lowest.
template <class PointAt>
void add_highest(std::size_t count, PointAt point_at, std::vector<std::size_t>& indices) {
  const double left = point_at(0).x;
  const double width = point_at(count - 1).x - left;
  double height = 0;
  for (std::size_t index = 0; index < count; ++index) height = std::max(height, std::abs(point_at(index).y));
  const auto slot = [](double offset, double extent, std::size_t slots) {
    return static_cast<std::size_t>(
        extent > 0 ? std::clamp(offset / extent, 0.0, 1.0) * static_cast<double>(slots - 1) : 0);
  };

  std::vector<std::size_t> cells(columns * rows * 2, count);
  for (std::size_t index = 0; index < count; ++index) {
    const Point point = point_at(index);
    const std::size_t place =
        slot(point.x - left, width, columns) * rows + slot(std::abs(point.y), height, rows);
    std::size_t& best = cells[2 * place + (point.stands_out ? 1 : 0)];
    if (best == count || point.y > point_at(best).y) best = index;
  }
  std::ranges::copy_if(cells, std::back_inserter(indices),
                       [count](std::size_t best) { return best != count; });
}

template <class... PointAt>
std::vector<std::size_t> visible(std::size_t count, PointAt... series) {
  if (count <= most_kept_whole) return every_index(count);
  std::vector<std::size_t> indices = {0, count - 1};
  (add_highest(count, series, indices), ...);
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

}  // namespace

Selection select_all(const Run& run) {
  return {.collections = every_index(run.collections.size()),
          .pauses = every_index(run.pauses.size()),
          .allocation_stalls = every_index(run.allocation_stalls.size()),
          .times_to_safepoint = every_index(run.times_to_safepoint.size())};
}

Selection select_visible(const Run& run, const std::vector<bool>& floors) {
  const auto x_of = [&run](const Moment& moment) { return run.has_times ? moment.seconds : moment.gc_id; };
  const auto before = [&](std::size_t index) {
    const Collection& each = run.collections[index];
    return Point{x_of(each.moment), static_cast<double>(each.heap.before)};
  };
  const auto kept = [&](std::size_t index) {
    const Collection& each = run.collections[index];
    return Point{x_of(each.moment), -static_cast<double>(each.kept), floors[index]};
  };
  const auto full =
      static_cast<std::size_t>(std::ranges::find(run.pause_kinds, "Full") - run.pause_kinds.begin());
  const auto pause = [&](std::size_t index) {
    const Pause& each = run.pauses[index];
    return Point{x_of(each.moment), each.milliseconds, each.kind == full};
  };
  const auto visible_delays = [&run](const std::vector<Delay>& delays) {
    return visible(delays.size(), [&](std::size_t index) {
      return Point{run.has_times ? delays[index].seconds : static_cast<double>(index),
                   delays[index].milliseconds};
    });
  };
  return {.collections = visible(run.collections.size(), before, kept),
          .pauses = visible(run.pauses.size(), pause),
          .allocation_stalls = visible_delays(run.allocation_stalls),
          .times_to_safepoint = visible_delays(run.times_to_safepoint)};
}

}  // namespace tenure::gclog
