#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "model/vertex.hpp"

namespace tenure::model {

// What the graph should be, in ordinary memory. Ids are never reused.
struct Shadow {
  static constexpr Id anchors = 0;

  struct Edge {
    Id target;
    Strength strength;
  };

  struct Node {
    std::vector<Edge> edges;
    const Holder* address = nullptr;
    std::size_t identity_hash = 0;  // until it is asked for
  };

  [[nodiscard]] Id next_id() const { return static_cast<Id>(nodes.size()); }

  void add(const Holder& holder) {
    Node& node = nodes.emplace_back();
    node.address = &holder;
    std::vector<Edge>& edges = node.edges;
    edges.resize(holder.degree());
    for (std::size_t edge = 0; edge < edges.size(); ++edge) edges[edge] = {none, holder.strength(edge)};
  }

  // By id.
  [[nodiscard]] std::vector<bool> strongly_reachable() const {
    std::vector<bool> reached(nodes.size());
    std::vector<Id> pending(held.begin(), held.end());
    pending.push_back(anchors);
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      if (reached[id]) continue;
      reached[id] = true;
      for (const Edge& edge : nodes[id].edges) {
        if (edge.target != none && edge.strength != Strength::weak) pending.push_back(edge.target);
      }
    }
    return reached;
  }

  std::vector<Node> nodes;
  std::multiset<Id> held;  // by Roots other than the anchors
};

}  // namespace tenure::model
