// The shape of Ellis, Kovac and Boehm's GCBench at eight times its size: stretch the heap with one large
// tree, then build trees top-down and bottom-up beside a kept tree and a kept array of doubles.
// At scale N, a forest of N trees stands in for each tree, and the array is N times as long.
#include <cstddef>
#include <cstdint>
#include <utility>

#include "memory.hpp"
#include "workloads/tree_ticks.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr unsigned stretch_depth = 21;
constexpr unsigned kept_depth = 19;
constexpr unsigned min_depth = 4;
constexpr unsigned max_depth = 18;
constexpr std::uint32_t base_array_length = 4'000'000;
constexpr std::uint32_t elements_per_tick = 8192;

constexpr std::size_t nodes_in_tree(unsigned depth) { return (std::size_t{2} << depth) - 1; }

struct Node {
  explicit Node(unsigned levels) : height(levels) {}
  Node(unsigned levels, Root<Node>&& left_tree, Root<Node>&& right_tree)
      : left(std::move(left_tree)), right(std::move(right_tree)), height(levels) {}

  Field<Node> left;
  Field<Node> right;
  std::uint64_t height;
  TENURE_FIELDS(left, right)
};

// Parents are older than their children, so every link is a store into an existing object.
inline void add_children(Node& parent, unsigned depth) {
  parent.left = make<Node>(depth - 1);
  parent.right = make<Node>(depth - 1);
}

void grow(Node& parent, unsigned depth) {
  if (depth == 0) return;
  add_children(parent, depth);
  grow(*parent.left, depth - 1);
  grow(*parent.right, depth - 1);
}

void grow_watched(Node& parent, unsigned depth, StallLog& log) {
  if (tick_if_small(depth, log)) {
    grow(parent, depth);
    return;
  }
  add_children(parent, depth);
  grow_watched(*parent.left, depth - 1, log);
  grow_watched(*parent.right, depth - 1, log);
}

Root<Node> build_top_down(unsigned depth, StallLog& log) {
  Root<Node> tree = make<Node>(depth);
  grow_watched(*tree, depth, log);
  return tree;
}

Root<Node> assemble(unsigned depth) {
  if (depth == 0) return make<Node>(depth);
  Root<Node> left = assemble(depth - 1);
  Root<Node> right = assemble(depth - 1);
  return make<Node>(depth, std::move(left), std::move(right));
}

Root<Node> build_bottom_up(unsigned depth, StallLog& log) {
  if (tick_if_small(depth, log)) return assemble(depth);
  Root<Node> left = build_bottom_up(depth - 1, log);
  Root<Node> right = build_bottom_up(depth - 1, log);
  return make<Node>(depth, std::move(left), std::move(right));
}

// Uses a tree without walking it: this workload measures construction.
std::uint64_t sum_left_spine(const Node& tree) {
  std::uint64_t sum = 0;
  for (const Node* node = &tree; node != nullptr; node = node->left.get()) sum += node->height;
  return sum;
}

std::uint64_t sum_all(const Node& node) {
  return node.left ? node.height + sum_all(*node.left) + sum_all(*node.right) : node.height;
}

std::uint64_t sum_watched(const Node& node, unsigned depth, StallLog& log) {
  if (tick_if_small(depth, log)) return sum_all(node);
  return node.height + sum_watched(*node.left, depth - 1, log) + sum_watched(*node.right, depth - 1, log);
}

// The stack holds the trees, so that a forest allocates nothing but its nodes.
template <auto Build>
std::uint64_t sum_new_forest(std::uint32_t trees, unsigned depth, Meter& meter, StallLog& log) {
  const Root<Node> tree = Build(depth, log);
  if (trees == 1 && depth == stretch_depth) meter.at_peak();  // it outweighs all that is live later
  const std::uint64_t in_others = trees > 1 ? sum_new_forest<Build>(trees - 1, depth, meter, log) : 0;
  return in_others + sum_left_spine(*tree);
}

template <auto Build>
void build_passing_forests(unsigned depth, Meter& meter, StallLog& log, Checksum& checksum) {
  const std::size_t forests = 2 * nodes_in_tree(stretch_depth) / nodes_in_tree(depth);
  const std::size_t period = forests_per_tick(meter.scale(), depth);
  for (std::size_t i = 0; i < forests; ++i) {
    checksum.add(sum_new_forest<Build>(meter.scale(), depth, meter, log));
    log.tick_every(period, i);
  }
}

}  // namespace

Checksum run_gcbench(Meter& meter) {
  const std::uint32_t scale = meter.scale();
  const std::uint32_t array_length = scale * base_array_length;
  Checksum checksum;
  StallLog& log = meter.start_watched().log();
  checksum.add(sum_new_forest<build_bottom_up>(scale, stretch_depth, meter, log));

  const Root<Array<Field<Node>>> kept_trees = make_array<Field<Node>>(scale);
  for (std::uint32_t i = 0; i < scale; ++i) kept_trees[i] = build_top_down(kept_depth, log);
  const Root<Array<double>> kept_array = make_array<double>(array_length);
  for (std::uint32_t i = 0; i < array_length; ++i) {
    log.tick_every(elements_per_tick, i);
    kept_array[i] = 0.5 * i;
  }

  for (unsigned depth = min_depth; depth <= max_depth; depth += 2) {
    build_passing_forests<build_top_down>(depth, meter, log, checksum);
    build_passing_forests<build_bottom_up>(depth, meter, log, checksum);
  }

  for (std::uint32_t i = 0; i < scale; ++i) checksum.add(sum_watched(*kept_trees[i], kept_depth, log));
  checksum.add(static_cast<std::uint64_t>(kept_array[array_length - 1]));
  meter.stop();
  return checksum;
}

}  // namespace bench
