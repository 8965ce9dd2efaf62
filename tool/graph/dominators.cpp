// The Semi-NCA algorithm of Georgiadis and Tarjan:
//   1. Rank the nodes in depth-first order.
//   2. From the last rank to the first, find each node's semidominator: the lowest rank that has a path to
//      the node through higher ranks only.
//   3. From first to last, a node's dominator is the deepest dominator of its parent (the parent included)
//      whose rank is no higher than that semidominator.
// Most objects of a heap have one referrer, which is their parent, semidominator and dominator at once, so
// only the edges outside the search tree are reversed and only the other semidominators are stored. Step 3
// climbs by jump pointers, since the usual step-by-step climb is quadratic on comb-shaped graphs.
#include "graph/dominators.hpp"

#include <malloc.h>

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "graph/bits.hpp"

namespace tenure::graph {
namespace {

class SemiNca {
 public:
  explicit SemiNca(const Graph& graph)
      : graph_(graph),
        rank_(graph.node_count()),
        parent_(graph.node_count() + 1),
        outside_tree_(graph.edge_count()) {}

  Dominators solve(std::span<const Node> roots) && {
    // Early, so that their pages are ready in time.
    Buffer<Rank> first(parent_.size());
    Buffer<Rank> second(parent_.size());
    rank_nodes(roots);
    std::deque<Shortcut> shortcuts = find_semidominators(first, second);
    lift_parents_to_dominators(shortcuts, first, second);
    return {std::move(rank_), std::move(parent_), rank_count_};
  }

 private:
  // A node whose semidominator is not its parent.
  struct Shortcut {
    Rank node;
    Rank semidominator;
  };

  static constexpr Edge lookahead = 4;
  static constexpr std::size_t source_lookahead = 32;

  // An edge into a root changes no dominator, so the search does not follow it.
  void rank_nodes(std::span<const Node> roots) {
    Bits claimed(graph_.node_count());
    for (const Node root : roots) claimed.insert(root);

    struct Visit {
      Rank rank;
      Edge next;
      Edge end;
    };
    std::deque<Visit> unfinished;
    Rank count = 1;
    const auto enter = [&](Node node, Rank parent) {
      claimed.insert(node);
      parent_[count] = parent;
      rank_[node] = count;
      const Visit visit{count++, graph_.first_edge(node), graph_.end_edge(node)};
      for (Edge edge = visit.next; edge < visit.end && edge - visit.next < lookahead; ++edge)
        graph_.prefetch_node(graph_.target(edge));
      return visit;
    };
    for (const Node root : roots) {
      if (rank_[root] != 0) continue;
      for (Visit visit = enter(root, 0); visit.next != visit.end || !unfinished.empty();) {
        if (visit.next == visit.end) {
          visit = unfinished.back();
          unfinished.pop_back();
        }
        const Edge edge = visit.next++;
        if (visit.end - edge > 2 * lookahead) {
          prefetch_around(graph_.target(edge + (2 * lookahead)));
          graph_.prefetch_edges_around(graph_.target(edge + lookahead));
        }
        if (const Node to = graph_.target(edge); claimed.contains(to)) {
          outside_tree_.insert(edge);
        } else if (const Visit inner = enter(to, visit.rank); inner.next != inner.end) {
          if (visit.next != visit.end) unfinished.push_back(visit);
          visit = inner;
        }
      }
    }
    rank_count_ = count;
  }

  // An object lies among those that were made with it, and the search is about to visit them all.
  void prefetch_around(Node node) const {
    constexpr Node reach = 8;
    for (const Node near :
         {node - std::min(node, reach), std::min(node + reach, static_cast<Node>(graph_.node_count() - 1))}) {
      graph_.prefetch_node(near);
      rank_.prefetch(near);
    }
  }

  // Calls visit(from, by_target[to]) with their ranks. It works in batches, so that its cache misses overlap.
  template <class Visitor>
  void for_each_edge_outside_tree(Buffer<Edge>& by_target, Visitor visit) const {
    constexpr std::size_t batch_size = 128;
    std::vector<std::pair<Rank, Node>> batch;
    const auto finish_batch = [&] {
      for (const auto& [from, to] : batch) by_target.prefetch(rank_[to]);
      for (const auto& [from, to] : batch) visit(from, by_target[rank_[to]]);
      batch.clear();
    };
    Node from = 0;
    outside_tree_.for_each([&](std::size_t edge) {
      while (graph_.end_edge(from) <= edge) ++from;
      const Node to = graph_.target(static_cast<Edge>(edge));
      rank_.prefetch(to);
      batch.emplace_back(rank_[from], to);
      if (batch.size() == batch_size) finish_batch();
    });
    finish_batch();
  }

  // Returns the sources of those edges, grouped by target, and sets `starts` to where each group begins.
  Buffer<Rank> reverse_edges(Buffer<Edge>& starts) const {
    for_each_edge_outside_tree(starts, [](Rank, Edge& count) { ++count; });
    Edge total = 0;
    for (Edge& start : starts) start = total += start;
    ::malloc_trim(0);  // or what earlier stages have freed would add to the peak
    Buffer<Rank> sources(total);
    for_each_edge_outside_tree(starts, [&](Rank from, Edge& start) { sources[--start] = from; });
    return sources;
  }

  // For a finished node, `lowest` is the lowest semidominator from it up to, but without, its `ancestor`.
  // Until then that word holds where the node's sources start.
  std::deque<Shortcut> find_semidominators(Buffer<Rank>& ancestor, Buffer<Rank>& lowest) {
    Buffer<Rank> sources = reverse_edges(lowest);
    outside_tree_ = Bits();
    std::deque<Shortcut> shortcuts;
    std::size_t unread = sources.size();
    for (Rank node = rank_count_ - 1; node > 0; --node) {
      Rank semidominator = parent_[node];
      while (unread > lowest[node]) {
        Rank step = sources[--unread];
        if (unread >= source_lookahead) {
          ancestor.prefetch(sources[unread - source_lookahead]);
          lowest.prefetch(sources[unread - source_lookahead]);
          const Rank above = ancestor[sources[unread - (source_lookahead / 2)]];
          ancestor.prefetch(above);
          lowest.prefetch(above);
        }
        semidominator = std::min(semidominator, step);
        for (; step > node; step = ancestor[step]) {
          if (const Rank above = ancestor[step]; above > node) {  // halve the path
            lowest[step] = std::min(lowest[step], lowest[above]);
            ancestor[step] = ancestor[above];
          }
          semidominator = std::min(semidominator, lowest[step]);
        }
      }
      ancestor[node] = parent_[node];
      lowest[node] = semidominator;
      if (semidominator != parent_[node]) shortcuts.push_front({node, semidominator});
      // This is the peak of memory, so the shortcuts take the place of the sources that have been read.
      if (sources.size() - unread > huge_page_size / sizeof(Rank)) sources.shrink(unread);
    }
    return shortcuts;
  }

  // The jumps' lengths follow the skew-binary numbers, which bounds a climb by the logarithm of the depth.
  void lift_parents_to_dominators(std::deque<Shortcut>& shortcuts, Buffer<Rank>& jump, Buffer<Rank>& depth) {
    jump[0] = depth[0] = 0;
    for (Rank node = 1; node < rank_count_; ++node) {
      Rank up = parent_[node];
      if (!shortcuts.empty() && shortcuts.front().node == node) {
        const Rank limit = shortcuts.front().semidominator;
        shortcuts.pop_front();
        while (up > limit) up = jump[up] > limit ? jump[up] : parent_[up];
        parent_[node] = up;
      }
      const Rank far = jump[up];
      depth[node] = depth[up] + 1;
      jump[node] = depth[up] - depth[far] == depth[far] - depth[jump[far]] ? jump[far] : up;
    }
  }

  const Graph& graph_;
  Buffer<Rank> rank_;
  Buffer<Rank> parent_;
  Bits outside_tree_;  // edges
  Rank rank_count_ = 1;
};

}  // namespace

Dominators find_dominators(const Graph& graph, std::span<const Node> roots) {
  return SemiNca(graph).solve(roots);
}

}  // namespace tenure::graph
