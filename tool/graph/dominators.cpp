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
    Buffer<Climb> climbs(parent_.size());  // early, so that its pages are ready in time
    rank_nodes(roots);
    std::deque<Shortcut> shortcuts = find_semidominators(climbs);
    lift_parents_to_dominators(shortcuts, climbs);
    return {std::move(rank_), std::move(parent_), rank_count_};
  }

 private:
  // A node whose semidominator is not its parent.
  struct Shortcut {
    Rank node;
    Rank semidominator;
  };

  // A way from a node to one of its ancestors. The two words are read together, so they share a cache line.
  struct Climb {
    Rank ancestor;
    std::uint32_t value;  // each step of the algorithm has its own use for it
  };

  static constexpr Edge lookahead = 4;
  static constexpr std::size_t source_lookahead = 48;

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

  // Gives them to `visit` in batches, as pairs of ranks, so that the cache misses overlap.
  template <class Visitor>
  void for_each_edge_outside_tree(const Buffer<Climb>& by_target, Visitor visit) const {
    constexpr std::size_t batch_size = 128;
    std::vector<std::pair<Rank, Node>> batch;
    const auto finish_batch = [&] {
      for (auto& [from, to] : batch) by_target.prefetch(to = rank_[to]);
      visit(std::span(batch));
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
  Buffer<Rank> reverse_edges(Buffer<Climb>& starts) const {
    for_each_edge_outside_tree(starts, [&](auto edges) {
      for (const auto& [from, to] : edges) ++starts[to].value;
    });
    Edge total = 0;
    for (Climb& start : starts) start.value = total += start.value;
    ::malloc_trim(0);  // or what earlier stages have freed would add to the peak
    Buffer<Rank> sources(total);
    for_each_edge_outside_tree(starts, [&](auto edges) {
      for (const auto& [from, to] : edges) sources.prefetch(starts[to].value - 1);
      for (const auto& [from, to] : edges) sources[--starts[to].value] = from;
    });
    return sources;
  }

  // For a finished node, the value is the lowest semidominator from it up to, but without, its ancestor.
  // Until then it is where the node's sources start.
  std::deque<Shortcut> find_semidominators(Buffer<Climb>& climbs) {
    Buffer<Rank> sources = reverse_edges(climbs);
    outside_tree_ = Bits();
    std::deque<Shortcut> shortcuts;
    std::size_t unread = sources.size();
    for (Rank node = rank_count_ - 1; node > 0; --node) {
      Rank semidominator = parent_[node];
      while (unread > climbs[node].value) {
        Rank step = sources[--unread];
        if (unread >= source_lookahead) {
          const auto ahead = [&](std::size_t steps) {
            return sources[unread - (steps * source_lookahead / 3)];
          };
          climbs.prefetch(ahead(3));
          climbs.prefetch(climbs[ahead(2)].ancestor);
          climbs.prefetch(climbs[climbs[ahead(1)].ancestor].ancestor);
        }
        semidominator = std::min(semidominator, step);
        for (; step > node; step = climbs[step].ancestor) {
          Climb& climb = climbs[step];
          if (climb.ancestor > node) {  // halve the path
            const Climb& above = climbs[climb.ancestor];
            climb = {above.ancestor, std::min(climb.value, above.value)};
          }
          semidominator = std::min(semidominator, climb.value);
        }
      }
      climbs[node] = {parent_[node], semidominator};
      if (semidominator != parent_[node]) shortcuts.push_front({node, semidominator});
      // This is the peak of memory, so the shortcuts take the place of the sources that have been read.
      if (sources.size() - unread > huge_page_size / sizeof(Rank)) sources.shrink(unread);
    }
    return shortcuts;
  }

  // The jumps' lengths follow the skew-binary numbers, which bounds a climb by the logarithm of the depth.
  // The value is the node's depth.
  void lift_parents_to_dominators(std::deque<Shortcut>& shortcuts, Buffer<Climb>& jumps) {
    jumps[0] = {0, 0};
    for (Rank node = 1; node < rank_count_; ++node) {
      Rank up = parent_[node];
      if (!shortcuts.empty() && shortcuts.front().node == node) {
        const Rank limit = shortcuts.front().semidominator;
        shortcuts.pop_front();
        while (up > limit) up = jumps[up].ancestor > limit ? jumps[up].ancestor : parent_[up];
        parent_[node] = up;
      }
      const Climb& near = jumps[up];
      const Climb& far = jumps[near.ancestor];
      const bool are_equally_long = near.value - far.value == far.value - jumps[far.ancestor].value;
      jumps[node] = {are_equally_long ? far.ancestor : up, near.value + 1};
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
