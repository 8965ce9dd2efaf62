// A splay tree of 100,000 keys, each with a small tree as its payload. A step draws a new key, removes a
// neighbour and inserts it, so most objects outlive a young collection and old links change all the time.
#include <cstdint>
#include <utility>

#include "harness/random.hpp"
#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint32_t base_key_count = 100'000;
constexpr std::uint32_t base_steps = 1'600'000;
constexpr std::uint32_t steps_per_tick = 4;
constexpr unsigned payload_depth = 3;

using Key = std::uint64_t;

struct Payload {
  explicit Payload(std::uint64_t label) : tag(label) {}
  Payload(std::uint64_t label, Root<Payload>&& left_tree, Root<Payload>&& right_tree)
      : left(std::move(left_tree)), right(std::move(right_tree)), tag(label) {}

  Field<Payload> left;
  Field<Payload> right;
  std::uint64_t tag;
  TENURE_FIELDS(left, right)
};

Root<Payload> build_payload(unsigned depth, std::uint64_t tag) {
  if (depth == 0) return make<Payload>(tag);
  Root<Payload> left = build_payload(depth - 1, 2 * tag);
  Root<Payload> right = build_payload(depth - 1, (2 * tag) + 1);
  return make<Payload>(tag, std::move(left), std::move(right));
}

std::uint64_t sum_tags(const Payload& payload) {
  return payload.left ? payload.tag + sum_tags(*payload.left) + sum_tags(*payload.right) : payload.tag;
}

struct Node {
  Node() = default;
  Node(Key new_key, Root<Payload>&& new_payload) : payload(std::move(new_payload)), key(new_key) {}

  Field<Node> left;
  Field<Node> right;
  Field<Payload> payload;
  Key key = 0;
  TENURE_FIELDS(left, right, payload)
};

class SplayTree {
 public:
  void insert(Key key, Root<Payload>&& payload) {
    Root<Node> node = make<Node>(key, std::move(payload));
    if (root_) {
      Root<Node> nearest = splay(std::move(root_), key);
      if (key < nearest->key) {
        node->left = std::move(nearest->left);
        nearest->left = nullptr;
        node->right = std::move(nearest);
      } else {
        node->right = std::move(nearest->right);
        nearest->right = nullptr;
        node->left = std::move(nearest);
      }
    }
    root_ = std::move(node);
  }

  // Removes the last key on the search path to `key`.
  Root<Payload> remove_near(Key key) {
    const Root<Node> removed = splay(std::move(root_), key);
    if (removed->left) {
      root_ = splay(std::move(removed->left), removed->key);
      root_->right = std::move(removed->right);
    } else {
      root_ = std::move(removed->right);
    }
    return std::move(removed->payload);
  }

 private:
  static void rotate_right(Root<Node>& top) {
    Root<Node> child = std::move(top->left);
    top->left = std::move(child->right);
    child->right = std::move(top);
    top = std::move(child);
  }

  static void rotate_left(Root<Node>& top) {
    Root<Node> child = std::move(top->right);
    top->right = std::move(child->left);
    child->left = std::move(top);
    top = std::move(child);
  }

  // Sleator and Tarjan's top-down splay. Returns the new top: the key's node, or else a neighbour.
  Root<Node> splay(Root<Node> top, Key key) {
    Node* last_smaller = side_trees_.get();
    Node* last_larger = side_trees_.get();
    while (key != top->key) {
      if (key < top->key) {
        if (top->left && key < top->left->key) rotate_right(top);
        if (!top->left) break;
        Node* const passed = top.get();
        last_larger->left = std::move(top);
        last_larger = passed;
        top = std::move(passed->left);
      } else {
        if (top->right && key > top->right->key) rotate_left(top);
        if (!top->right) break;
        Node* const passed = top.get();
        last_smaller->right = std::move(top);
        last_smaller = passed;
        top = std::move(passed->right);
      }
    }
    last_smaller->right = std::move(top->left);
    last_larger->left = std::move(top->right);
    top->left = std::move(side_trees_->right);
    top->right = std::move(side_trees_->left);
    return top;
  }

  Root<Node> root_;
  Root<Node> side_trees_ = make<Node>();  // during a splay: smaller keys on its right, larger on its left
};

}  // namespace

Checksum run_splay(Meter& meter) {
  const std::uint32_t key_count = meter.scale() * base_key_count;
  const std::uint32_t steps = meter.scale() * base_steps;
  Checksum checksum;
  StallLog& log = meter.start_watched().log();
  SplayTree tree;
  for (std::uint32_t step = 0; step < key_count + steps; ++step) {
    const Key key = scramble(step) >> 1U;  // 63 bits, to order as Java's signed long does
    if (step >= key_count) checksum.add(sum_tags(*tree.remove_near(key)));
    tree.insert(key, build_payload(payload_depth, key));
    log.tick_every(steps_per_tick, step);
  }
  meter.stop();
  meter.at_peak();
  return checksum;
}

}  // namespace bench
