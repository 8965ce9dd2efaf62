// What keeps each object of a dump alive, and what it keeps alive in turn.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/dominator_tree.hpp"
#include "graph/running_total.hpp"
#include "graph/shortest_paths.hpp"
#include "hprof/dump.hpp"

namespace tenure::hprof {

// `nodes` runs from the root's object to the target.
struct Chain {
  const Root* root;
  std::vector<Node> nodes;
};

class Retention {
 public:
  // The dump must outlive this, and have no other.
  explicit Retention(const Dump& dump);
  Retention(const Retention&) = delete;
  Retention& operator=(const Retention&) = delete;

  [[nodiscard]] bool is_reachable(Node node) const { return tree_.contains(node); }  // strongly
  [[nodiscard]] bool is_shared(Node node) const { return paths_.is_shared(node); }
  [[nodiscard]] std::uint64_t reachable_size() const { return retained_size(graph::no_node); }
  [[nodiscard]] std::uint64_t retained_size(Node node) const {
    const auto [begin, end] = tree_.run_of(node);
    return sizes_.sum(begin, end);
  }
  [[nodiscard]] std::uint64_t retained_count(Node node) const;

  // Empty if only the roots as a whole dominate the node.
  [[nodiscard]] std::optional<Node> dominator(Node node) const;
  [[nodiscard]] bool dominates(Node holder, Node node) const;
  [[nodiscard]] std::vector<Node> dominated_by(std::optional<Node> node) const;  // directly
  // Every reachable node, each followed at once by all that it dominates.
  [[nodiscard]] std::span<const Node> in_dominator_order() const { return tree_.preorder().subspan(1); }
  [[nodiscard]] std::size_t position_of(Node reachable) const { return tree_.run_of(reachable).begin - 1; }

  // For a walk in the order of the nodes, some way ahead of asking about one.
  void prefetch(Node node) const { tree_.prefetch_run(node); }

  // The same facts by position in that order, which is far faster for a walk along it.
  [[nodiscard]] std::size_t end_at(std::size_t position) const {  // of what it dominates
    return tree_.end_of_run(static_cast<graph::DominatorTree::Place>(position + 1)) - 1;
  }
  [[nodiscard]] std::uint64_t size_at(std::size_t position) const {
    return sizes_.sum(position + 1, position + 2);
  }
  [[nodiscard]] std::uint64_t retained_size_at(std::size_t position) const {
    return sizes_.sum(position + 1, end_at(position) + 1);
  }
  [[nodiscard]] Node node_at(std::size_t position) const {  // and fetches the kind of a later one
    constexpr std::size_t lookahead = 48;
    const std::span<const Node> order = in_dominator_order();
    if (position + lookahead < order.size()) dump_.prefetch_kind(order[position + lookahead]);
    return order[position];
  }
  template <class Visitor>
  void for_each_reachable(Visitor visit) const {
    for (std::size_t position = 0, end = in_dominator_order().size(); position < end; ++position)
      visit(position, node_at(position));
  }

  // The shortest chain of the most telling kind: from statics before the application's stack frames, from
  // those before a library's, and through bookkeeping or from a JNI global on an Android Binder only if there
  // is no other.
  [[nodiscard]] std::optional<Chain> chain_to(Node node) const;
  [[nodiscard]] std::optional<Node> previous_on_chain(Node node) const;

 private:
  const Dump& dump_;
  graph::DominatorTree tree_;
  graph::ShortestPaths paths_;
  graph::RunningTotal sizes_;  // in the tree's preorder
};

}  // namespace tenure::hprof
