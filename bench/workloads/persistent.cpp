// A persistent search tree of a million keys. An update copies the path from the top to its key, so the
// upper copies die at once and the lower ones live long. A few old versions stay readable.
#include <cstdint>
#include <utility>

#include "harness/random.hpp"
#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint32_t key_count = 1'000'000;
constexpr std::uint32_t kept_versions = 4;
constexpr std::uint32_t versions = 36;
constexpr std::uint32_t updates_per_version = 40'000;
constexpr std::uint32_t reads_per_version = 1'000;
constexpr std::uint32_t keys_per_tick = 1024;
constexpr std::uint32_t operations_per_tick = 8;

struct Node {
  Node(std::uint32_t new_key, std::uint32_t new_value, Root<Node>&& smaller, Root<Node>&& larger)
      : left(std::move(smaller)), right(std::move(larger)), key(new_key), value(new_value) {}

  Field<Node> left;
  Field<Node> right;
  std::uint32_t key;
  std::uint32_t value;
  TENURE_FIELDS(left, right)
};

Root<Node> build(std::uint32_t first_key, std::uint32_t end_key, StallLog& log) {
  if (first_key == end_key) return nullptr;
  const std::uint32_t middle = (first_key + end_key) / 2;
  Root<Node> left = build(first_key, middle, log);
  log.tick_every(keys_per_tick, middle);
  Root<Node> right = build(middle + 1, end_key, log);
  return make<Node>(middle, middle, std::move(left), std::move(right));
}

// The key must be present.
Root<Node> with_value(const Node& node, std::uint32_t key, std::uint32_t value) {
  Root<Node> left = key < node.key ? with_value(*node.left, key, value) : Root<Node>(node.left);
  Root<Node> right = key > node.key ? with_value(*node.right, key, value) : Root<Node>(node.right);
  return make<Node>(node.key, key == node.key ? value : node.value, std::move(left), std::move(right));
}

// The key must be present.
std::uint32_t value_of(const Node& tree, std::uint32_t key) {
  const Node* node = &tree;
  while (node->key != key) node = key < node->key ? node->left.get() : node->right.get();
  return node->value;
}

}  // namespace

Checksum run_persistent(Meter& meter) {
  Checksum checksum;
  Random random;
  StallLog& log = meter.start_watched().log();
  Root<Node> newest = build(0, key_count, log);
  const Root<Array<Field<Node>>> kept = make_array<Field<Node>>(kept_versions);
  for (std::uint32_t i = 0; i < kept_versions; ++i) kept[i] = newest;

  for (std::uint32_t version = 0; version < versions; ++version) {
    Field<Node>& oldest = kept[version % kept_versions];
    for (std::uint32_t i = 0; i < reads_per_version; ++i) {
      checksum.add(value_of(*oldest, random.below(key_count)));
      log.tick_every(operations_per_tick, i);
    }
    oldest = newest;
    for (std::uint32_t i = 0; i < updates_per_version; ++i) {
      newest = with_value(*newest, random.below(key_count), i);
      log.tick_every(operations_per_tick, i);
    }
  }
  meter.stop();
  meter.at_peak();
  return checksum;
}

}  // namespace bench
