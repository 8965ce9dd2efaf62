// Trees whose nodes point back at their parents, so that every one is a cycle. Most die young. Some are kept
// for a while, and so are promoted and die in Old.
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <iostream>

#include <tenure/tenure.hpp>

#include "tours.hpp"

using namespace tenure;

namespace {

constexpr const char* flags = "-Xms128m -Xmx128m -Xmn80m -XX:MaxTenuringThreshold=1 -Xlog:gc";
constexpr int tree_depth = 12;
constexpr std::size_t tree_count = 4000;
constexpr std::size_t trees_per_kept_tree = 16;
constexpr std::size_t kept_tree_count = 64;

struct Node {
  Node(std::uint64_t new_id, Node* new_parent) : id(new_id), parent(new_parent) {}

  std::uint64_t id;
  Field<Node> parent;
  Field<Node> left;
  Field<Node> right;
  TENURE_FIELDS(parent, left, right)
};

Root<Node> build(int depth, Node* parent, std::uint64_t& last_id) {
  Root node = make<Node>(++last_id, parent);
  if (depth > 0) {
    node->left = build(depth - 1, node.get(), last_id);
    node->right = build(depth - 1, node.get(), last_id);
  }
  return node;
}

// Leaves out any subtree that has lost its parent.
std::uint64_t sum_of_ids(const Node* node, const Node* parent = nullptr) {
  if (node == nullptr || node->parent != parent) return 0;
  return node->id + sum_of_ids(node->left.get(), node) + sum_of_ids(node->right.get(), node);
}

struct Outcome {
  std::uint64_t nodes = 0;
  std::uint64_t checksum = 0;
};

// Each tree is summed just before it is dropped.
Outcome churn_trees() {
  Outcome outcome;
  const Root kept = make_array<Field<Node>>(kept_tree_count);
  for (std::size_t number = 0; number < tree_count; ++number) {
    Root tree = build(tree_depth, nullptr, outcome.nodes);
    if (number % trees_per_kept_tree == 0) {
      Field<Node>& place = kept[number / trees_per_kept_tree % kept_tree_count];
      const Root evicted = place;
      place = tree;
      tree = evicted;
    }
    outcome.checksum += sum_of_ids(tree.get());
  }
  for (const Field<Node>& tree : *kept) outcome.checksum += sum_of_ids(tree.get());
  return outcome;
}

double in_ms(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace

bool tour_heap() {
  std::cout << "\n== The " << (stats().objects_move ? "moving" : "default") << " heap: " << tree_count
            << " trees, each full of cycles, of which " << kept_tree_count << " are kept at a time\n   "
            << flags << "\n\n";
  const Heap heap(Options::parse(flags));
  const auto start = std::chrono::steady_clock::now();
  const auto [nodes, checksum] = churn_trees();
  const auto elapsed = std::chrono::steady_clock::now() - start;
  collect();

  const Stats totals = stats();
  const bool is_intact = checksum == nodes * (nodes + 1) / 2;
  std::cout << std::fixed << std::setprecision(1) << '\n'
            << "allocated    " << nodes << " nodes, " << (totals.allocated_bytes >> 20) << " MB, in "
            << in_ms(elapsed) << " ms\n"
            << "collections  " << totals.young_collections << " young, which promoted "
            << (totals.promoted_bytes >> 20) << " MB, and " << totals.full_collections << " full\n"
            << "pauses       " << in_ms(totals.total_pause) << " ms in all, median "
            << in_ms(totals.p50_pause) << " ms, longest " << in_ms(totals.max_pause) << " ms\n"
            << "left over    " << totals.used_bytes << " bytes\n"
            << "checksum     " << checksum << (is_intact ? ", the sum of all ids\n" : ", which is wrong\n");
  return is_intact;
}
