#include "leaks/groups.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "leaks/like_chains.hpp"

namespace tenure::leaks {
namespace {

constexpr std::size_t most_explanations = 100;

// Marks the objects that are leaks in themselves, and leaves each in the first finding that has it.
std::vector<bool> claim_leaks(const Heap& heap, Findings& findings) {
  std::vector<bool> is_leak(heap.dump.graph().node_count());
  std::vector<bool> is_outranked(is_leak.size());
  for (Finding& finding : findings) {
    if (finding.example) continue;
    std::erase_if(finding.leaks, [&](const Leak& leak) {
      if (is_leak[leak.object] || is_outranked[leak.object]) return true;
      is_leak[leak.object] = true;
      return false;
    });
    if (!finding.outranks_holders) continue;
    for (const Leak& leak : finding.leaks) {
      for (std::optional<Node> node = leak.object; node && !is_outranked[*node];
           node = heap.retention.previous_on_chain(*node))
        is_outranked[*node] = true;
    }
  }
  return is_leak;
}

// Whatever is held through another leak is left out.
std::vector<Group> groups_in(const Heap& heap, Finding whole, LikeChains& chains) {
  std::vector<Leak> all = std::exchange(whole.leaks, {});
  const auto finding = std::make_shared<const Finding>(std::move(whole));
  std::vector<Group> groups;
  const auto add = [&](std::vector<Leak>& leaks, Leak example) {
    const Figures figures{leaks.size(), total_size(leaks), total_native_size(heap, leaks)};
    if (!heap.may_be_garbage(example.chain_end))
      groups.push_back({finding, std::move(leaks), example, figures});
  };
  if (const std::optional<Leak> example = finding->example) {
    if (chains.pattern_of(example->chain_end)) add(all, *example);
    return groups;
  }
  std::map<std::pair<LikeChains::Pattern, std::uint64_t>, std::vector<Leak>> alike;
  for (const Leak& leak : all)
    if (const auto pattern = chains.pattern_of(leak.object))
      alike[{*pattern, heap.type_of(leak.object)}].push_back(leak);
  for (auto& [key, leaks] : alike) add(leaks, std::ranges::max(leaks, {}, &Leak::retained_size));
  return groups;
}

// A loader that is held through one of its classes does not dominate that class's statics, but they go with
// it.
bool is_static_of(const Heap& heap, Node object, const Group& loaders) {
  if (!loaders.finding->outranks_holders) return false;
  std::optional<Node> owner = object;
  while (owner && !heap.is_class(*owner)) owner = heap.retention.dominator(*owner);
  return owner && std::ranges::any_of(loaders.leaks, [&](const Leak& loader) {
           return heap.dump.class_of(*owner).loader == loader.object;
         });
}

// A list of destroyed Activities is reported as the Activities, not as a large list.
bool is_explained(const Heap& heap, const Group& accumulation, std::span<const Group> specific) {
  std::uint64_t explained = 0;
  for (const Group& group : specific.first(std::min(specific.size(), most_explanations))) {
    const Node object = group.example.object;
    if (!heap.retention.is_reachable(object)) continue;
    const auto holds_it = [&](const Leak& leak) { return heap.retention.dominates(leak.object, object); };
    if (std::ranges::any_of(accumulation.leaks, holds_it) ||
        is_static_of(heap, accumulation.example.object, group))
      explained += group.figures.retained_size;
  }
  return 2 * explained >= accumulation.figures.retained_size;
}

void rank(std::vector<Group>& groups) {
  std::ranges::sort(groups, [&](const Group& left, const Group& right) {
    return std::pair(right.figures.size(), left.example.object) <
           std::pair(left.figures.size(), right.example.object);
  });
}

}  // namespace

std::vector<Group> groups_of(const Heap& heap, Findings specific, Findings general) {
  const std::vector<bool> is_leak = claim_leaks(heap, specific);
  LikeChains chains(heap, is_leak);

  std::vector<Group> groups;
  for (Finding& finding : specific)
    std::ranges::move(groups_in(heap, std::move(finding), chains), std::back_inserter(groups));
  rank(groups);

  std::vector<Group> unexplained;
  for (Finding& finding : general)
    for (Group& group : groups_in(heap, std::move(finding), chains))
      if (!is_explained(heap, group, groups)) unexplained.push_back(std::move(group));
  std::ranges::move(unexplained, std::back_inserter(groups));
  rank(groups);
  return groups;
}

}  // namespace tenure::leaks
