#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.hpp"
#include "graph/store.hpp"

namespace tenure::graph {

// The dominator tree, laid out in preorder: what a node dominates is the run of places that starts at its
// own. In the queries, `no_node` is the top of the tree, which stands for the roots as a whole.
class DominatorTree {
 public:
  using Place = std::uint32_t;
  struct Run {
    Place begin;
    Place end;
  };

  DominatorTree() = default;
  DominatorTree(const Graph& graph, std::span<const Node> roots, Store& store = Store::none());

  [[nodiscard]] bool contains(Node node) const { return places_[node] != 0; }
  [[nodiscard]] std::span<const Node> preorder() const { return {nodes_.begin(), ends_[0][0]}; }

  // Empty for an unreachable node.
  [[nodiscard]] Run run_of(Node node) const {
    if (node == no_node) return {0, ends_[0][0]};
    const Place place = places_[node];
    return {place, place == 0 ? 0 : ends_[0][place]};
  }
  [[nodiscard]] bool dominates(Node holder, Node node) const {
    const Run run = run_of(holder);
    return contains(node) && run.begin <= places_[node] && places_[node] < run.end;
  }
  [[nodiscard]] Place place_of(Node node) const { return places_[node]; }
  [[nodiscard]] Place end_of_run(Place place) const { return ends_[0][place]; }
  void prefetch_run(Node node) const {
    ends_[0].prefetch(places_[node]);
    nodes_.prefetch(places_[node]);
  }
  [[nodiscard]] Node parent(Node node) const;
  [[nodiscard]] std::vector<Node> children(Node node) const;

 private:
  static constexpr std::size_t fan_out = 16;

  void build(const Graph& graph, std::span<const Node> roots);
  void summarise_ends();

  Buffer<Place> places_;  // by node; 0 if it is unreachable
  Buffer<Node> nodes_;    // by place
  // Level 0 is where each place's run ends, and each further level the greatest of `fan_out` entries below.
  // A parent is the nearest earlier place whose run is still open, so this saves a word for every node.
  std::vector<Buffer<Place>> ends_;
};

}  // namespace tenure::graph
