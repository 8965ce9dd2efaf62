#include "leaks/structures.hpp"

#include <fmt/core.h>

namespace tenure::leaks {
namespace {

// What the platform holds for itself in any process: Android preloads far more than a JVM.
std::uint64_t platform_allowance(hprof::Producer producer) {
  if (producer == hprof::Producer::tenure) return 0;
  return (producer == hprof::Producer::android ? 64 : 4) * mebibyte;
}

// There is one for every finalizable object, and the backlog has a rule of its own.
bool is_finalizer(const Heap& heap, Node node) {
  return heap.dump.is_a(node, "java.lang.ref.Finalizer") ||
         heap.dump.is_a(node, "java.lang.ref.FinalizerReference");
}

// An array often retains its own class, which is larger than a small element, and is not what it holds.
std::optional<Node> heaviest_held(const Heap& heap, Node container, Node structure) {
  constexpr std::size_t enough = 1 << 16;  // a longer array is sampled at even steps
  const std::span<const Node> held = heap.dump.graph().successors(container);
  std::optional<Node> best;
  std::uint64_t best_size = 0;
  for (std::size_t index = 0; index < held.size(); index += 1 + (held.size() / enough)) {
    const Node node = held[index];
    const std::uint64_t size = heap.retention.retained_size(node);
    if (size <= best_size || heap.type_of(node) == heap.type_of(container) || node == structure ||
        node == heap.dump.class_of(container).node || !heap.retention.dominates(structure, node))
      continue;
    best = node;
    best_size = size;
  }
  return best;
}

// The head of a linked queue holds no element, only the node that does.
std::optional<Node> next_full_node(const Heap& heap, Node head, Node structure) {
  if (heap.dump.shape_of(head) != hprof::Shape::instance) return std::nullopt;
  for (const Node next : heap.dump.graph().successors(head)) {
    if (heap.type_of(next) == heap.type_of(head) && heap.retention.dominates(structure, next) &&
        heaviest_held(heap, next, structure))
      return next;
  }
  return std::nullopt;
}

}  // namespace

Node sample_of(const Heap& heap, Node structure) {
  constexpr int deepest_container = 8;
  Node sample = structure;
  for (int depth = 0; depth < deepest_container && heap.is_container(sample); ++depth) {
    std::optional<Node> held = heaviest_held(heap, sample, structure);
    if (!held) held = next_full_node(heap, sample, structure);
    if (!held) break;
    sample = *held;
  }
  return sample;
}

std::string structure_title(const Heap& heap, const Leak& structure) {
  const std::string name = heap.name_of(structure.object);
  if (structure.chain_end != structure.object)
    return fmt::format("{} accumulates {}", name, heap.name_of(structure.chain_end));
  return (heap.is_container(structure.object) ? "Large " : "Linked structure of ") + name;
}

bool is_worth_reporting(const Heap& heap, std::uint64_t size, Node sample) {
  if (is_finalizer(heap, sample)) return false;
  return size >= platform_allowance(heap.dump.producer()) || heap.involves_application(heap.chain_to(sample));
}

}  // namespace tenure::leaks
