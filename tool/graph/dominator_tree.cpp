#include "graph/dominator_tree.hpp"

#include <algorithm>
#include <utility>

#include "graph/dominators.hpp"
#include "graph/parallel.hpp"

namespace tenure::graph {

DominatorTree::DominatorTree(const Graph& graph, std::span<const Node> roots, Store& store) : ends_(1) {
  store.provide("dominators", [&] { build(graph, roots); }, places_, nodes_, ends_[0]);
  summarise_ends();
}

// Each array is reused as soon as its contents have served, so that no more than four exist at a time.
void DominatorTree::build(const Graph& graph, std::span<const Node> roots) {
  auto [rank, dominator, count] = find_dominators(graph, roots);

  Buffer<Place> descendants(count);
  Buffer<Place> place(count);  // at first relative to the dominator's
  for (Rank node = count - 1; node > 0; --node) {
    place[node] = descendants[dominator[node]] + 1;
    descendants[dominator[node]] += descendants[node] + 1;
  }
  for (Rank node = 1; node < count; ++node) place[node] += place[dominator[node]];

  ends_[0] = std::move(dominator);
  ends_[0].resize(count);
  in_parallel_runs(count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t node = begin; node < end; ++node)
      ends_[0][place[node]] = place[node] + descendants[node] + 1;
  });

  places_ = std::move(rank);
  nodes_ = std::move(descendants);
  in_parallel_runs(places_.size(), [&](std::size_t begin, std::size_t end) {
    constexpr std::size_t lookahead = 32;
    for (std::size_t node = begin; node < end; ++node) {
      if (node + lookahead < end) place.prefetch(places_[node + lookahead]);
      places_[node] = place[places_[node]];
    }
    for (std::size_t node = begin; node < end; ++node) {
      if (node + lookahead < end) nodes_.prefetch(places_[node + lookahead]);
      if (places_[node] != 0) nodes_[places_[node]] = static_cast<Node>(node);
    }
  });
  nodes_[0] = no_node;
}

void DominatorTree::summarise_ends() {
  for (std::size_t count = preorder().size(); count > fan_out; count = ends_.back().size()) {
    Buffer<Place> level((count + fan_out - 1) / fan_out);
    const Buffer<Place>& below = ends_.back();
    for (std::size_t i = 0; i < count; i += fan_out)
      level[i / fan_out] = std::ranges::max(std::span(&below[i], std::min(fan_out, count - i)));
    ends_.push_back(std::move(level));
  }
}

Node DominatorTree::parent(Node node) const {
  const Place place = places_[node];
  if (place == 0) return no_node;
  // Entry 0 of every level covers the top, whose run never closes, so the search cannot pass it.
  std::size_t level = 0;
  std::size_t entry = place - 1;
  while (ends_[level][entry] <= place) {
    if (entry % fan_out == 0) {
      entry /= fan_out;
      ++level;
    }
    --entry;
  }
  while (level-- > 0) {
    entry = (entry * fan_out) + fan_out - 1;
    while (ends_[level][entry] <= place) --entry;
  }
  return nodes_[entry];
}

std::vector<Node> DominatorTree::children(Node node) const {
  std::vector<Node> children;
  const Run run = run_of(node);
  for (Place place = run.begin + 1; place < run.end; place = ends_[0][place])
    children.push_back(nodes_[place]);
  return children;
}

}  // namespace tenure::graph
