#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

#include "graph/bits.hpp"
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
      : first_edges_(most_nodes + 1), targets_(most_edges, most_nodes) {
    first_edges_.resize(1);
    targets_.resize(0);
  }

  void add_edge(Node target) { targets_.push_back(target); }
  void end_node() { first_edges_.push_back(static_cast<Edge>(targets_.size())); }
  // Several nodes at once. `ends` says where each one's targets end.
  void add_nodes(std::span<const Node> targets, std::span<const Edge> ends) {
    const auto start = static_cast<Edge>(edge_count());
    targets_.resize(start + targets.size());
    std::ranges::copy(targets, targets_.begin() + start);
    Edge* const added = first_edges_.end();
    first_edges_.resize(first_edges_.size() + ends.size());
    std::ranges::transform(ends, added, [start](Edge end) { return start + end; });
  }

  // For a Store.
  [[nodiscard]] auto buffers() { return std::tie(first_edges_, targets_); }

  [[nodiscard]] std::size_t node_count() const { return first_edges_.size() - 1; }
  [[nodiscard]] std::size_t edge_count() const { return targets_.size(); }
  [[nodiscard]] Edge first_edge(Node node) const { return first_edges_[node]; }
  [[nodiscard]] Edge end_edge(Node node) const { return first_edges_[node + 1]; }
  [[nodiscard]] Node target(Edge edge) const { return targets_[edge]; }
  [[nodiscard]] std::span<const Node> successors(Node node) const {
    return {targets_.begin() + first_edge(node), targets_.begin() + end_edge(node)};
  }

  // Calls visit(from, to) for each edge to one of `nodes`. This reads the whole graph.
  template <class Visitor>
  void for_each_edge_into(const Bits& nodes, Visitor visit) const {
    Node from = 0;
    for (Edge edge = 0; edge < edge_count(); ++edge) {
      if (!nodes.contains(target(edge))) continue;
      while (end_edge(from) <= edge) ++from;
      visit(from, target(edge));
    }
  }

  // A search spends its time waiting for memory. It calls these two in turn, for a node it will soon visit.
  void prefetch_node(Node node) const { first_edges_.prefetch(node); }
  void prefetch_edges(Node node) const { targets_.prefetch(first_edge(node)); }
  void prefetch_edges_around(Node node) const {
    constexpr Edge line = 16;
    const Edge first = first_edge(node);
    for (const Edge near :
         {first - std::min(first, line), first, std::min(first + line, static_cast<Edge>(edge_count()))})
      targets_.prefetch(near);
  }

 private:
  Buffer<Edge> first_edges_;
  Buffer<Node> targets_;
};

}  // namespace tenure::graph
