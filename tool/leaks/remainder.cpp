#include "leaks/remainder.hpp"

#include <algorithm>

#include "leaks/finding.hpp"
#include "leaks/garbage.hpp"

namespace tenure::leaks {
namespace {

// An idle JVM holds nearly this much.
bool is_most_of(std::uint64_t part, std::uint64_t whole) { return part >= 4 * mebibyte && part > whole / 2; }

Remainder remainder_of(std::uint64_t size, hprof::Portions portions) {
  constexpr std::size_t most_portions = 8;
  Remainder remainder{size, std::move(portions).largest(most_portions)};
  const auto is_slight = [&](const hprof::Portion& portion) { return portion.size < size / 50; };
  const auto second = std::ranges::next(remainder.largest.begin(), 1, remainder.largest.end());
  remainder.largest.erase(std::find_if(second, remainder.largest.end(), is_slight), remainder.largest.end());
  return remainder;
}

// What only says where code comes from: a loader, its list of classes, and each class.
bool is_scaffolding(const Heap& heap, Node node) {
  if (heap.is_class(node) || heap.is_root_holder(node)) return true;
  std::optional<Node> owner = node;
  for (int depth = 0; depth < 2 && owner && heap.is_container(*owner); ++depth)
    owner = heap.retention.dominator(*owner);
  return owner && heap.dump.is_a(*owner, "java.lang.ClassLoader");
}

}  // namespace

std::optional<Remainder> unexplained_part(const Heap& heap, std::vector<Node> explained) {
  const hprof::Retention& retention = heap.retention;
  std::erase_if(explained, [&](Node node) { return !retention.is_reachable(node); });
  explained = heap.outermost(std::move(explained));
  std::uint64_t size = retention.reachable_size();
  for (const Node node : explained) size -= retention.retained_size(node);
  if (!is_most_of(size, retention.reachable_size())) return std::nullopt;

  hprof::Portions portions(heap.dump);
  auto next = explained.begin();
  for (std::size_t position = 0; position < retention.in_dominator_order().size();) {
    const Node node = retention.node_at(position);
    const std::uint64_t retained = retention.retained_size_at(position);
    const bool holds_a_suspect = next != explained.end() && retention.dominates(node, *next);
    if (holds_a_suspect && node == *next) {
      ++next;
    } else if (holds_a_suspect || (retained > size / 100 && is_scaffolding(heap, node))) {
      ++position;
      continue;
    } else {
      portions.add(node, retained);
    }
    position = retention.end_at(position);
  }
  return remainder_of(size, std::move(portions));
}

std::optional<Remainder> unreachable_part(const Heap& heap) {
  const std::uint64_t size = heap.total_size() - heap.retention.reachable_size();
  if (!is_most_of(size, heap.total_size())) return std::nullopt;

  const auto is_owner = [&](Node node) { return heap.is_application(node) && !heap.is_class(node); };
  const auto count = static_cast<Node>(heap.dump.graph().node_count());
  hprof::Portions portions(heap.dump);
  Garbage garbage(heap);
  for (Node node = 0; node < count; ++node) {
    if (!heap.retention.is_reachable(node) && is_owner(node))
      portions.add(node, garbage.claim_from(node, [&](Node held) { return !is_owner(held); }));
  }
  for (Node node = 0; node < count; ++node) {
    if (garbage.is_unclaimed(node)) portions.add(node, heap.dump.size_of(node));
  }
  return remainder_of(size, std::move(portions));
}

}  // namespace tenure::leaks
