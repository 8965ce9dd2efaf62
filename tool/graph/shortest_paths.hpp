#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/bits.hpp"
#include "graph/dominator_tree.hpp"
#include "graph/graph.hpp"
#include "graph/store.hpp"

namespace tenure::graph {

// A path to every reachable node: the shortest from the first tier of roots that reaches it. An edge of last
// resort is taken only to a node that no tier reaches without one.
class ShortestPaths {
 public:
  ShortestPaths() = default;
  ShortestPaths(const Graph& graph, std::span<const std::vector<Node>> tiers, const Bits& last_resorts,
                Store& store = Store::none());

  // Whether it is reached in several ways, each by an edge or as a root.
  [[nodiscard]] bool is_shared(Node node) const { return shared_.contains(node); }
  // `no_node` where a path starts, and for an unreachable node. `tree` is that of all the tiers' roots.
  [[nodiscard]] Node previous(Node node, const DominatorTree& tree) const {
    return is_shared(node) ? previous_[rank_among_shared(node)] : tree.parent(node);
  }

 private:
  void build(const Graph& graph, std::span<const std::vector<Node>> tiers, const Bits& last_resorts);
  [[nodiscard]] std::size_t rank_among_shared(Node node) const;

  // The only way to a node comes from its dominator, so a step is stored just for the shared ones.
  Bits shared_;
  Buffer<std::uint32_t> shared_before_;  // by word of `shared_`
  Buffer<Node> previous_;
};

}  // namespace tenure::graph
