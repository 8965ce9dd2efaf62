#include "graph/shortest_paths.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "search/tiered_search.hpp"

namespace tenure::graph {
namespace {

struct Step {
  Node from;
  Node to;
};

template <class Report>
class Search : search::TieredSearch<Search<Report>, Step, std::queue> {
 public:
  Search(const Graph& graph, const std::vector<bool>& is_last_resort, Report report)
      : graph_(graph), is_last_resort_(is_last_resort), report_(report), is_reached_(graph.node_count()) {}

  void run(std::span<const std::vector<Node>> tiers) {
    for (const std::vector<Node>& roots : tiers) {
      for (const Node root : roots) this->take({no_node, root});
      this->spread();
    }
    this->spread_through(last_resorts_);
  }

 private:
  friend search::TieredSearch<Search, Step, std::queue>;

  bool claim(Step step) {
    if (is_reached_[step.to]) return false;
    is_reached_[step.to] = true;
    graph_.prefetch_node(step.to);
    return true;
  }

  void settle(Step step) { report_(step.from, step.to); }
  [[nodiscard]] bool is_leaf(Node node) const { return graph_.successors(node).empty(); }
  void prefetch_edges(Node node) const { graph_.prefetch_edges(node); }

  void expand(Node from) {
    for (Edge edge = graph_.first_edge(from); edge < graph_.end_edge(from); ++edge) {
      const Step step{from, graph_.target(edge)};
      is_last_resort_[edge] ? last_resorts_.push(step) : this->take(step);
    }
  }

  const Graph& graph_;
  const std::vector<bool>& is_last_resort_;
  Report report_;
  std::vector<bool> is_reached_;
  std::queue<Step> last_resorts_;
};

}  // namespace

ShortestPaths::ShortestPaths(const Graph& graph, const DominatorTree& tree,
                             std::span<const std::vector<Node>> tiers,
                             const std::vector<bool>& is_last_resort)
    : tree_(tree), has_detour_(graph.node_count()) {
  Search search(graph, is_last_resort, [this](Node from, Node to) {
    if (tree_.dominates(from, to)) return;
    has_detour_[to] = true;
    detours_.emplace_back(to, from);
  });
  search.run(tiers);
  std::ranges::sort(detours_);
}

Node ShortestPaths::previous(Node node) const {
  if (!has_detour_[node]) return tree_.parent(node);
  return std::ranges::lower_bound(detours_, std::pair(node, Node{0}))->second;
}

}  // namespace tenure::graph
