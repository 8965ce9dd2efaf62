#include "hprof/retention.hpp"

#include <algorithm>
#include <array>

#include "graph/parallel.hpp"
#include "hprof/class_role.hpp"
#include "io/progress.hpp"

namespace tenure::hprof {
namespace {

// How well a root explains why an object stays, best first.
enum class Tier : std::uint8_t { lasting, applications_frame, passing, other_process, assumed };

Tier tier_of(const Dump& dump, const Root& root) {
  switch (root.kind) {
    case RootKind::jni_global:
      return dump.is_a(root.node, "android.os.Binder") ? Tier::other_process : Tier::lasting;
    case RootKind::sticky_class:
    case RootKind::thread:
    case RootKind::interned_string:
    case RootKind::vm_internal:
      return Tier::lasting;
    case RootKind::unknown:  // which hprof-conv makes of Android's own kinds
      return dump.producer() == Producer::android ? Tier::lasting : Tier::passing;
    case RootKind::class_value:
      return Tier::assumed;
    default:
      return is_application_frame(root.frame) ? Tier::applications_frame : Tier::passing;
  }
}

graph::DominatorTree dominator_tree_of(const Dump& dump) {
  std::vector<Node> roots;
  roots.reserve(dump.roots().size());
  for (const Root& root : dump.roots()) roots.push_back(root.node);
  return {dump.graph(), roots, dump.store()};
}

graph::ShortestPaths shortest_paths_of(const Dump& dump) {
  std::array<std::vector<Node>, static_cast<std::size_t>(Tier::assumed) + 1> tiers;
  for (const Root& root : dump.roots())
    tiers[static_cast<std::size_t>(tier_of(dump, root))].push_back(root.node);
  return {dump.graph(), tiers, dump.bookkeeping_edges(), dump.store()};
}

graph::RunningTotal sizes_in_preorder(const Dump& dump, const graph::DominatorTree& tree) {
  const auto set_all = [&](graph::RunningTotal::Sizes& sizes) {
    graph::in_parallel_runs(dump.graph().node_count(), [&](std::size_t begin, std::size_t end) {
      constexpr Node lookahead = 32;
      for (auto node = static_cast<Node>(begin); node < end; ++node) {
        if (end - node > lookahead) sizes.prefetch(tree.place_of(node + lookahead));
        if (tree.contains(node)) sizes.set(tree.place_of(node), dump.size_of(node));
      }
    });
  };
  return {tree.preorder().size(), set_all, dump.store()};
}

const Root* best_root_on(const Dump& dump, Node node) {
  const std::span<const Root> roots = dump.roots();
  auto root = std::ranges::partition_point(roots, [&](const Root& each) { return each.node < node; });
  const auto merit = [&](const Root& each) {
    return std::tuple(tier_of(dump, each), each.frame.empty(), each.depth);
  };
  const Root* best = &*root;
  for (; root != roots.end() && root->node == node && tier_of(dump, *best) != Tier::lasting; ++root) {
    if (merit(*root) < merit(*best)) best = &*root;
  }
  return best;
}

}  // namespace

Retention::Retention(const Dump& dump) : dump_(dump) {
  const io::Progress progress("Finding what holds each object");
  graph::in_parallel(2, [&](std::size_t task) {
    if (task == 0) {
      tree_ = dominator_tree_of(dump);
    } else {
      paths_ = shortest_paths_of(dump);
    }
  });
  sizes_ = sizes_in_preorder(dump, tree_);
  dump.store().finish();
}

std::uint64_t Retention::retained_count(Node node) const {
  const auto [begin, end] = tree_.run_of(node);
  return end - begin;
}

std::optional<Node> Retention::dominator(Node node) const { return graph::if_any(tree_.parent(node)); }

bool Retention::dominates(Node holder, Node node) const { return tree_.dominates(holder, node); }

std::vector<Node> Retention::dominated_by(std::optional<Node> node) const {
  return tree_.children(node.value_or(graph::no_node));
}

std::optional<Chain> Retention::chain_to(Node node) const {
  if (!is_reachable(node)) return std::nullopt;
  std::vector<Node> nodes;
  for (; node != graph::no_node; node = paths_.previous(node, tree_)) nodes.push_back(node);
  std::ranges::reverse(nodes);
  return Chain{best_root_on(dump_, nodes.front()), std::move(nodes)};
}

std::optional<Node> Retention::previous_on_chain(Node node) const {
  return graph::if_any(paths_.previous(node, tree_));
}

}  // namespace tenure::hprof
