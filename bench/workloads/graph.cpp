// A cyclic graph of 500,000 nodes with two edges each. A step replaces one node and rewires one edge,
// both at random: scattered stores into old objects, with no locality.
//
// A node that leaves drops its edges, or the live size would grow without bound, and lingers while edges
// still lead to it. So no cycle dies during the run and shared_ptr can take part. It leaks the final graph.
#include <cstdint>
#include <utility>

#include "harness/random.hpp"
#include "memory.hpp"
#include "workloads/workloads.hpp"

namespace bench {
namespace {

constexpr std::uint32_t base_node_count = 500'000;
constexpr std::uint32_t base_steps = 15'000'000;
constexpr std::uint32_t steps_per_sample = 16;
constexpr std::uint32_t steps_per_tick = 64;
constexpr std::uint32_t nodes_per_tick = 256;

struct Node {
  explicit Node(std::uint64_t new_id) : id(new_id) {}

  Field<Node> first;
  Field<Node> second;
  std::uint64_t id;
  TENURE_FIELDS(first, second)
};

class Graph {
 public:
  Graph(std::uint32_t node_count, StallLog& log) : node_count_(node_count) {
    for (std::uint32_t slot = 0; slot < node_count; ++slot) {
      log.tick_every(nodes_per_tick, slot);
      nodes_[slot] = make<Node>(next_id_++);
    }
    for (std::uint32_t slot = 0; slot < node_count; ++slot) {
      log.tick_every(nodes_per_tick, slot);
      connect(*nodes_[slot]);
    }
  }

  void replace_node() {
    Root<Node> arriving = make<Node>(next_id_++);
    connect(*arriving);
    Field<Node>& slot = any_node();
    slot->first = nullptr;
    slot->second = nullptr;
    slot = std::move(arriving);
  }

  void rewire_edge() {
    Node& source = *any_node();
    source.first = any_node();
  }

  std::uint64_t follow_edges() {
    const Node& source = *any_node();
    return source.first->id + source.second->id;
  }

 private:
  Field<Node>& any_node() { return nodes_[random_.below(node_count_)]; }

  void connect(Node& node) {
    node.first = any_node();
    node.second = any_node();
  }

  std::uint32_t node_count_;
  Root<Array<Field<Node>>> nodes_ = make_array<Field<Node>>(node_count_);
  Random random_;
  std::uint64_t next_id_ = 0;
};

}  // namespace

Checksum run_graph(Meter& meter) {
  const std::uint32_t steps = meter.scale() * base_steps;
  Checksum checksum;
  StallLog& log = meter.start_watched().log();
  Graph graph(meter.scale() * base_node_count, log);
  for (std::uint32_t step = 0; step < steps; ++step) {
    graph.replace_node();
    graph.rewire_edge();
    if (step % steps_per_sample == 0) checksum.add(graph.follow_edges());
    log.tick_every(steps_per_tick, step);
  }
  meter.stop();
  meter.at_peak();
  return checksum;
}

}  // namespace bench
