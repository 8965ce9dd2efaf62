#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "graph/buffer.hpp"

namespace tenure::graph {

using Node = std::uint32_t;
using Edge = std::uint32_t;  // edges are numbered in the order they were added
inline constexpr Node no_node = ~Node{0};

inline std::optional<Node> if_any(Node node) { return node == no_node ? std::nullopt : std::optional(node); }

// A directed graph whose nodes are numbered from zero. It is built a node at a time: its edges, then
// `end_node`.
class Graph {
 public:
  Graph() = default;
  Graph(std::size_t most_nodes, std::size_t most_edges)
      : first_edges_(most_nodes + 1), targets_(most_edges, most_nodes * 3 / 2) {}

  void add_edge(Node target) {
    assert(edge_count_ < targets_.size());
    targets_[edge_count_++] = target;
  }
  void end_node() { first_edges_[++node_count_] = edge_count_; }

  [[nodiscard]] std::size_t node_count() const { return node_count_; }
  [[nodiscard]] std::size_t edge_count() const { return edge_count_; }
  [[nodiscard]] Edge first_edge(Node node) const { return first_edges_[node]; }
  [[nodiscard]] Edge end_edge(Node node) const { return first_edges_[node + 1]; }
  [[nodiscard]] Node target(Edge edge) const { return targets_[edge]; }
  [[nodiscard]] std::span<const Node> successors(Node node) const {
    return {targets_.begin() + first_edge(node), targets_.begin() + end_edge(node)};
  }

  // A search spends its time waiting for memory. It calls these two in turn, for a node it will soon visit.
  void prefetch_node(Node node) const { first_edges_.prefetch(node); }
  void prefetch_edges(Node node) const { targets_.prefetch(first_edge(node)); }

 private:
  Buffer<Edge> first_edges_;
  Buffer<Node> targets_;
  Node node_count_ = 0;
  Edge edge_count_ = 0;
};

}  // namespace tenure::graph
