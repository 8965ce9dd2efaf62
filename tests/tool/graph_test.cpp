// The graph core, against the definitions of what it computes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "graph/digest.hpp"
#include "graph/dominator_tree.hpp"
#include "graph/running_total.hpp"
#include "graph/shortest_paths.hpp"

namespace tenure::graph {
namespace {

using Successors = std::vector<std::vector<Node>>;

Graph graph_of(const Successors& successors) {
  std::size_t edges = 0;
  for (const std::vector<Node>& targets : successors) edges += targets.size();
  Graph graph(successors.size(), edges);
  for (const std::vector<Node>& targets : successors) {
    for (const Node target : targets) graph.add_edge(target);
    graph.end_node();
  }
  return graph;
}

// Edges to near neighbours make deep trees and those to anywhere shallow ones. Loops, twin edges and repeated
// roots all occur.
struct RandomGraph {
  explicit RandomGraph(unsigned seed) : random(seed) {
    const Node count = 1 + below(seed % 25 == 0 ? 400 : 40);
    const Node most_edges = 1 + below(4);
    const Node rarity_of_far_edges = 1 + below(30);
    Successors successors(count);
    for (Node node = 0; node < count; ++node) {
      if (below(10) != 0) successors[node].push_back((node + 1) % count);
      for (Node left = below(50) == 0 ? 100 : below(most_edges + 1); left > 0; --left) {
        const Node step = below(rarity_of_far_edges) == 0 ? below(count) : (3 * count) + below(6) - 3;
        successors[node].push_back((node + step) % count);
      }
      std::shuffle(successors[node].begin(), successors[node].end(), random);
    }
    graph = graph_of(successors);
    for (Node left = below(5); left > 0; --left) {
      roots.push_back(below(count));
      tiers[below(2)].push_back(roots.back());
    }
  }

  Node below(Node bound) { return random() % bound; }

  std::mt19937 random;
  Graph graph;
  std::vector<Node> roots;
  std::vector<std::vector<Node>> tiers{2};
};

constexpr unsigned out_of_reach = std::numeric_limits<unsigned>::max();

template <class MayFollow>
std::vector<unsigned> distances_from(const Graph& graph, std::vector<Node> queue, MayFollow may_follow) {
  std::vector<unsigned> distances(graph.node_count(), out_of_reach);
  for (const Node root : queue) distances[root] = 0;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const Node from = queue[i];
    for (Edge edge = graph.first_edge(from); edge < graph.end_edge(from); ++edge) {
      const Node to = graph.target(edge);
      if (distances[to] != out_of_reach || !may_follow(from, edge)) continue;
      distances[to] = distances[from] + 1;
      queue.push_back(to);
    }
  }
  return distances;
}

// The nodes that the roots reach, but no longer do once `holder` is taken away. In order.
std::vector<Node> lost_with(const Graph& graph, const std::vector<Node>& roots, Node holder) {
  const auto with = distances_from(graph, roots, [](Node, Edge) { return true; });
  const auto without = distances_from(graph, roots, [&](Node from, Edge) { return from != holder; });
  std::vector<Node> lost;
  for (Node node = 0; node < graph.node_count(); ++node) {
    if (with[node] != out_of_reach && (node == holder || without[node] == out_of_reach)) lost.push_back(node);
  }
  return lost;
}

std::vector<Node> sorted(std::span<const Node> nodes) {
  std::vector<Node> copy(nodes.begin(), nodes.end());
  std::sort(copy.begin(), copy.end());
  return copy;
}

void check_dominators(const Graph& graph, const std::vector<Node>& roots) {
  const DominatorTree tree(graph, roots);
  // A node's parent is the one among its other dominators that dominates least.
  std::vector<std::pair<std::size_t, Node>> closest(graph.node_count(), {graph.node_count() + 1, no_node});
  for (Node holder = 0; holder < graph.node_count(); ++holder) {
    const std::vector<Node> lost = lost_with(graph, roots, holder);
    const auto [begin, end] = tree.run_of(holder);
    ASSERT_EQ(sorted(tree.preorder().subspan(begin, end - begin)), lost) << "under " << holder;
    ASSERT_EQ(tree.contains(holder), !lost.empty());
    for (const Node node : lost) {
      if (node != holder) closest[node] = std::min(closest[node], {lost.size(), holder});
    }
  }
  Successors children(graph.node_count());
  for (Node node = 0; node < graph.node_count(); ++node) {
    const Node parent = closest[node].second;
    ASSERT_EQ(tree.parent(node), parent) << "of " << node;
    ASSERT_EQ(tree.dominates(parent, node), tree.contains(node));
    if (parent == no_node) continue;
    ASSERT_FALSE(tree.dominates(node, parent));
    children[parent].push_back(node);
  }
  for (Node node = 0; node < graph.node_count(); ++node)
    ASSERT_EQ(sorted(tree.children(node)), children[node]);
}

TEST(Buffer, KeepsWhatIsBeforeItsNewEndWhenItShrinks) {
  constexpr std::size_t page = huge_page_size;
  Buffer<char> buffer(3 * page, 0);
  std::ranges::fill(buffer, 'x');
  buffer.shrink(page + 1);
  EXPECT_EQ(std::ranges::count(buffer, 'x'), page + 1);
  buffer.resize(3 * page);
  EXPECT_EQ(buffer[2 * page], '\0') << "the last page was not given back";
}

TEST(Dominators, AgreeWithRemovingEachNodeOfRandomGraphs) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomGraph sample(seed);
    ASSERT_NO_FATAL_FAILURE(check_dominators(sample.graph, sample.roots)) << "seed " << seed;
  }
}

TEST(Dominators, OfAnEmptyGraphAreOnlyTheTop) {
  const DominatorTree tree(graph_of({}), {});
  EXPECT_THAT(sorted(tree.preorder()), testing::ElementsAre(no_node));
  EXPECT_THAT(tree.children(no_node), testing::IsEmpty());
}

// A search that recursed would overflow the stack on these, and a quadratic one would not end.
constexpr Node depth = 500'000;

TEST(Dominators, OfADoublyLinkedListAreItsLinks) {
  Graph graph(depth, 2 * depth);
  for (Node node = 0; node < depth; ++node) {
    if (node > 0) graph.add_edge(node - 1);
    if (node + 1 < depth) graph.add_edge(node + 1);
    graph.end_node();
  }
  const std::vector<Node> head{0};
  const DominatorTree tree(graph, head);
  const ShortestPaths paths(graph, std::span(&head, 1), Bits(graph.edge_count()));
  for (Node node = 1; node < depth; ++node) {
    ASSERT_EQ(tree.parent(node), node - 1);
    ASSERT_EQ(paths.previous(node, tree), node - 1);
  }
  EXPECT_THAT(tree.children(no_node), testing::ElementsAre(0));
}

// Every tooth hangs from both ends of the spine, so its dominator lies far above its parent in the search.
TEST(Dominators, OfACombAreItsHandle) {
  Graph graph(2 * depth, 3 * depth);
  for (Node node = 0; node < 2 * depth; ++node) {
    if (node + 1 < depth) graph.add_edge(node + 1);
    if (node == 0 || node + 1 == depth) {
      for (Node tooth = depth; tooth < 2 * depth; ++tooth) graph.add_edge(tooth);
    }
    graph.end_node();
  }
  const DominatorTree tree(graph, std::vector<Node>{0});
  for (Node tooth = depth; tooth < 2 * depth; ++tooth) ASSERT_EQ(tree.parent(tooth), 0);
  EXPECT_EQ(tree.children(0).size(), depth + 1);
}

void check_paths(const RandomGraph& sample, const Bits& last_resorts) {
  const Graph& graph = sample.graph;
  const DominatorTree tree(graph, sample.roots);
  const ShortestPaths paths(graph, sample.tiers, last_resorts);
  const auto is_ordinary = [&](Node, Edge edge) { return !last_resorts.contains(edge); };
  const std::vector distances{distances_from(graph, sample.tiers[0], is_ordinary),
                              distances_from(graph, sample.tiers[1], is_ordinary)};
  for (Node node = 0; node < graph.node_count(); ++node) {
    const std::size_t tier = distances[0][node] == out_of_reach ? 1 : 0;
    const bool needs_last_resort = distances[tier][node] == out_of_reach;
    Node start = node;
    unsigned length = 0;
    for (Node from = 0; (from = paths.previous(start, tree)) != no_node; start = from) {
      bool is_linked = false;
      for (Edge edge = graph.first_edge(from); edge < graph.end_edge(from); ++edge)
        is_linked |= graph.target(edge) == start && (needs_last_resort || !last_resorts.contains(edge));
      ASSERT_TRUE(is_linked) << from << " to " << start;
      ASSERT_LT(++length, graph.node_count());
    }
    if (!tree.contains(node)) {
      ASSERT_EQ(length, 0);
    } else if (needs_last_resort) {
      ASSERT_THAT(sample.roots, testing::Contains(start));
    } else {
      ASSERT_THAT(sample.tiers[tier], testing::Contains(start));
      ASSERT_EQ(length, distances[tier][node]) << "to " << node;
    }
  }
}

TEST(ShortestPaths, AgreeWithASearchFromEachTierOfRandomGraphs) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomGraph sample(seed);
    Bits last_resorts(sample.graph.edge_count());
    for (Edge edge = 0; edge < sample.graph.edge_count(); ++edge) {
      if (sample.below(4) < seed % 3) last_resorts.insert(edge);
    }
    ASSERT_NO_FATAL_FAILURE(check_paths(sample, last_resorts)) << "seed " << seed;
  }
}

TEST(RunningTotal, SumsEveryRunAcrossFourGibibytes) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> sizes{0, 0xffff'ffff, 1, 0, std::uint64_t{1} << 32, 0xffff'ffff, 0xffff'ffff};
  while (sizes.size() < 100) sizes.push_back(random() >> (26 + (sizes.size() % 12)));
  const RunningTotal total(sizes.size(), [&](RunningTotal::Sizes& unsummed) {
    for (std::size_t i = sizes.size(); i-- > 0;) unsummed.set(i, sizes[i]);
  });
  for (std::size_t end = 0; end <= sizes.size(); ++end) {
    for (std::size_t begin = 0; begin <= end; ++begin)
      ASSERT_EQ(total.sum(begin, end), std::reduce(sizes.data() + begin, sizes.data() + end));
  }
}

TEST(Digest, ChangesWithEveryBitAndWithTheLength) {
  std::string text(200, '\0');
  std::set<std::uint64_t> digests;
  for (std::size_t length = 0; length <= text.size(); ++length)
    EXPECT_TRUE(digests.insert(digest_of(text.substr(0, length))).second);
  for (char& byte : text) {
    for (int bit = 0; bit < 8; ++bit) {
      byte = static_cast<char>(1 << bit);
      EXPECT_TRUE(digests.insert(digest_of(text)).second);
    }
    byte = '\0';
  }
}

}  // namespace
}  // namespace tenure::graph
