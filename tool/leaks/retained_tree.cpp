#include "leaks/retained_tree.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "hprof/id_map.hpp"

namespace tenure::leaks {
namespace {

constexpr std::size_t most_drawn = 3000;
constexpr std::size_t deepest_drawn = 24;
// A tree of mixed classes has nearly as many paths as objects. Past this many, only large objects open a new
// one.
constexpr std::size_t most_small_cells = 1 << 18;

// Sorts every reachable object into a cell, by the classes on its path down the dominator tree.
class Cells {
 public:
  explicit Cells(const Heap& heap) : heap_(heap), large_size_(heap.retention.reachable_size() / most_drawn) {
    cells_.push_back({.retained_size = heap.retention.reachable_size(), .count = 1});
    const std::span<const Node> nodes = heap.retention.in_dominator_order();
    std::vector<Open> path{{0, nodes.size()}};
    for (std::size_t position = 0; position < nodes.size();) {
      while (path.back().end <= position) path.pop_back();
      const Node node = heap.retention.node_at(position);
      const Index parent = path.back().cell;
      const std::uint64_t type = heap.type_of(node);
      if (cells_[parent].type == type) {
        ++cells_[parent].count;
        ++position;
        continue;
      }
      const std::uint64_t size = heap.retention.retained_size_at(position);
      const std::size_t end = heap.retention.end_at(position);
      cells_[parent].size_of_children += size;
      if (const auto index = child_of(parent, type, node, path.size())) {
        ++cells_[*index].count;
        cells_[*index].retained_size += size;
        if (end > ++position) path.push_back({*index, end});
      } else {
        position = end;
      }
    }
  }

  [[nodiscard]] RetainedTree largest() const {
    // A cell is made after its parent and is no larger, so this keeps the parent ahead.
    std::vector<Index> order(cells_.size() - 1);
    std::iota(order.begin(), order.end(), Index{1});
    std::ranges::sort(order, [&](Index left, Index right) {
      return std::pair(cells_[right].retained_size, left) < std::pair(cells_[left].retained_size, right);
    });
    order.resize(std::min(order.size(), most_drawn));
    Children children;
    for (const Index index : order) children[cells_[index].parent].push_back(index);
    return tree_of(0, children);
  }

 private:
  using Index = std::uint32_t;
  using Children = std::unordered_map<Index, std::vector<Index>>;

  struct Open {
    Index cell;
    std::size_t end;  // of what its object dominates
  };

  struct Cell {
    std::uint64_t type = ~std::uint64_t{0};
    std::uint64_t retained_size = 0;
    std::uint64_t size_of_children = 0;  // with those that have no cell
    std::uint64_t count = 0;
    Node sample = 0;
    Index parent = 0;
  };

  // Empty if that is finer than is worth drawing.
  std::optional<Index> child_of(Index parent, std::uint64_t type, Node node, std::size_t depth) {
    const std::uint64_t key = type << 31 | parent;
    if (const Index* known = children_.find(key)) return *known;

    if (depth > deepest_drawn) return std::nullopt;
    if (cells_.size() >= most_small_cells && heap_.retention.retained_size(node) < large_size_)
      return std::nullopt;
    cells_.push_back({.type = type, .sample = node, .parent = parent});
    return children_[key] = static_cast<Index>(cells_.size() - 1);
  }

  [[nodiscard]] RetainedTree tree_of(Index index, Children& children) const {
    const Cell& cell = cells_[index];
    RetainedTree tree{index == 0 ? "all reachable objects" : heap_.name_of(cell.sample),
                      cell.count,
                      cell.retained_size,
                      cell.size_of_children,
                      {}};
    for (const Index child : children[index]) {
      tree.children.push_back(tree_of(child, children));
      tree.unlisted_size -= cells_[child].retained_size;
    }
    return tree;
  }

  const Heap& heap_;
  std::uint64_t large_size_;
  std::vector<Cell> cells_;
  hprof::IdMap<Index> children_;  // by type and parent
};

}  // namespace

RetainedTree retained_tree(const Heap& heap) { return Cells(heap).largest(); }

}  // namespace tenure::leaks
