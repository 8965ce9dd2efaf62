#include "graph/shortest_paths.hpp"

#include <algorithm>
#include <bit>
#include <queue>

#include "search/tiered_search.hpp"

namespace tenure::graph {
namespace {

constexpr Edge as_root = ~Edge{0};

struct Step {
  Edge edge;
  Node to;
};

// Notes the edges that the paths take in a bit each, so that it can run beside the search for dominators
// without adding to its peak of memory.
class Search : search::TieredSearch<Search, Step, std::queue> {
 public:
  Search(const Graph& graph, const Bits& last_resorts)
      : taken(graph.edge_count()),
        shared(graph.node_count()),
        graph_(graph),
        last_resorts_(last_resorts),
        stretches_with_last_resorts_(last_resorts.words.size() * 64 / stretch_length),
        reached_(graph.node_count()) {
    last_resorts.for_each(
        [&](std::size_t edge) { stretches_with_last_resorts_.insert(edge / stretch_length); });
  }

  void run(std::span<const std::vector<Node>> tiers) {
    for (const std::vector<Node>& roots : tiers) {
      for (const Node root : roots) take({as_root, root});
      spread();
    }
    spread_through(put_aside_);
  }

  Bits taken;
  Bits shared;

 private:
  friend search::TieredSearch<Search, Step, std::queue>;

  bool claim(Step step) {
    if (reached_.contains(step.to)) {
      shared.insert(step.to);
      return false;
    }
    reached_.insert(step.to);
    if (step.edge != as_root) taken.insert(step.edge);
    graph_.prefetch_node(step.to);
    return true;
  }

  [[nodiscard]] bool is_leaf(Node node) const { return graph_.successors(node).empty(); }
  void prefetch_edges(Node node) const { graph_.prefetch_edges(node); }

  // They are rare, so a summary that stays in the cache answers for most edges.
  [[nodiscard]] bool is_last_resort(Edge edge) const {
    return stretches_with_last_resorts_.contains(edge / stretch_length) && last_resorts_.contains(edge);
  }

  void expand(Node from) {
    for (Edge edge = graph_.first_edge(from), end = graph_.end_edge(from); edge < end; ++edge) {
      const Step step{edge, graph_.target(edge)};
      is_last_resort(edge) ? put_aside_.push(step) : take(step);
    }
  }

  static constexpr Edge stretch_length = 512;  // a cache line of bits

  const Graph& graph_;
  const Bits& last_resorts_;
  Bits stretches_with_last_resorts_;
  Bits reached_;
  std::queue<Step> put_aside_;
};

}  // namespace

ShortestPaths::ShortestPaths(const Graph& graph, std::span<const std::vector<Node>> tiers,
                             const Bits& last_resorts, Store& store) {
  store.provide(
      "paths", [&] { build(graph, tiers, last_resorts); }, shared_.words, shared_before_, previous_);
}

void ShortestPaths::build(const Graph& graph, std::span<const std::vector<Node>> tiers,
                          const Bits& last_resorts) {
  Search search(graph, last_resorts);
  search.run(tiers);
  shared_ = std::move(search.shared);

  shared_before_ = Buffer<std::uint32_t>(shared_.words.size());
  std::uint32_t count = 0;
  for (std::size_t word = 0; word < shared_.words.size(); ++word) {
    shared_before_[word] = count;
    count += static_cast<std::uint32_t>(std::popcount(shared_.words[word]));
  }
  previous_ = Buffer<Node>(count);
  std::ranges::fill(previous_, no_node);
  Node from = 0;
  search.taken.for_each([&](std::size_t edge) {
    const Node to = graph.target(static_cast<Edge>(edge));
    if (!is_shared(to)) return;
    while (graph.end_edge(from) <= edge) ++from;
    previous_[rank_among_shared(to)] = from;
  });
}

std::size_t ShortestPaths::rank_among_shared(Node node) const {
  const std::uint64_t earlier = shared_.words[node / 64] & ((std::uint64_t{1} << (node % 64)) - 1);
  return shared_before_[node / 64] + static_cast<std::size_t>(std::popcount(earlier));
}

}  // namespace tenure::graph
