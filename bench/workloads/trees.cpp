// Binary trees: keep one of depth 20, then build and count 2^(24-d) of each depth d = 4, 8, ... 20.
// `trees` does it on one thread and `threads` deals the trees of each depth out to one per core.
// `crowd` deals them out to four per core, so a collection has to wait for threads that are not running.
// Each thread holds a tree, so the heap grows with them. Every fifth adds a lap, to fill it five times still.
// At scale N, a forest of N trees stands in for each tree.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "memory.hpp"
#include "workloads/shares.hpp"
#include "workloads/tree_ticks.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr unsigned depth_step = 4;
constexpr unsigned max_depth = 20;
constexpr std::size_t crowding = 4;
constexpr std::size_t holders_per_lap = 5;

constexpr std::size_t trees_of_depth(unsigned depth) { return std::size_t{1} << (24 - depth); }

struct Node {
  Node() = default;
  Node(Root<Node>&& left_tree, Root<Node>&& right_tree)
      : left(std::move(left_tree)), right(std::move(right_tree)) {}

  Field<Node> left;
  Field<Node> right;
  TENURE_FIELDS(left, right)
};

Root<Node> build(unsigned depth) {
  if (depth == 0) return make<Node>();
  Root<Node> left = build(depth - 1);
  Root<Node> right = build(depth - 1);
  return make<Node>(std::move(left), std::move(right));
}

std::uint64_t count(const Node& node) { return node.left ? 1 + count(*node.left) + count(*node.right) : 1; }

Root<Node> build_watched(unsigned depth, StallLog& log) {
  if (tick_if_small(depth, log)) return build(depth);
  Root<Node> left = build_watched(depth - 1, log);
  Root<Node> right = build_watched(depth - 1, log);
  return make<Node>(std::move(left), std::move(right));
}

std::uint64_t count_watched(const Node& node, unsigned depth, StallLog& log) {
  if (tick_if_small(depth, log)) return count(node);
  return 1 + count_watched(*node.left, depth - 1, log) + count_watched(*node.right, depth - 1, log);
}

// The stack holds the trees, so that a forest allocates nothing but its nodes.
template <class Action>
std::uint64_t count_new_forest(std::uint32_t trees, unsigned depth, StallLog& log, Action when_all_stand) {
  const Root<Node> tree = build_watched(depth, log);
  if (trees == 1) when_all_stand();
  const std::uint64_t in_others = trees > 1 ? count_new_forest(trees - 1, depth, log, when_all_stand) : 0;
  return in_others + count_watched(*tree, depth, log);
}

std::uint64_t count_share(std::size_t worker, std::size_t workers, Meter& meter, StallLog& log) {
  const std::size_t holders = std::min(workers, trees_of_depth(max_depth));
  std::uint64_t nodes = 0;
  for (std::size_t lap = 0; lap <= holders / holders_per_lap; ++lap) {
    for (unsigned depth = depth_step; depth <= max_depth; depth += depth_step) {
      const std::size_t period = forests_per_tick(meter.scale(), depth);
      for (std::size_t index = worker, step = 0; index < trees_of_depth(depth); index += workers, ++step) {
        nodes += count_new_forest(meter.scale(), depth, log, [&] {
          if (depth == max_depth && index == worker && lap == 0) meter.at_peak(holders);
        });
        log.tick_every(period, step);
      }
    }
  }
  return nodes;
}

Checksum run_beside_kept_forest(Meter& meter, std::size_t workers) {
  Checksum checksum;
  Watch& watch = meter.start_watched(workers);
  const Root<Array<Field<Node>>> kept = make_array<Field<Node>>(meter.scale());
  for (std::uint32_t i = 0; i < meter.scale(); ++i) kept[i] = build_watched(max_depth, watch.log());
  const std::vector<std::uint64_t> shares = run_shares(
      watch, [&](std::size_t worker, StallLog& log) { return count_share(worker, workers, meter, log); });
  checksum.add(std::reduce(shares.begin(), shares.end()));
  for (std::uint32_t i = 0; i < meter.scale(); ++i)
    checksum.add(count_watched(*kept[i], max_depth, watch.log()));
  meter.stop();
  return checksum;
}

}  // namespace

Checksum run_trees(Meter& meter) { return run_beside_kept_forest(meter, 1); }

Checksum run_threads(Meter& meter) { return run_beside_kept_forest(meter, meter.threads()); }

Checksum run_crowd(Meter& meter) { return run_beside_kept_forest(meter, crowding * meter.threads()); }

}  // namespace bench
