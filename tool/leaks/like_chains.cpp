#include "leaks/like_chains.hpp"

#include "hprof/reference_name.hpp"

namespace tenure::leaks {
namespace {

// The kinds of root take the patterns between `first_root` and `first_extension`.
constexpr LikeChains::Pattern underived = 0;
constexpr LikeChains::Pattern behind_a_leak = 1;
constexpr LikeChains::Pattern first_root = 2;
constexpr LikeChains::Pattern first_extension = first_root + 256;

constexpr int longest_repeat = 8;

}  // namespace

LikeChains::LikeChains(const Heap& heap, const std::vector<bool>& is_leak)
    : heap_(heap), is_leak_(is_leak), patterns_(is_leak.size(), 0) {}

std::optional<LikeChains::Pattern> LikeChains::pattern_of(Node node) {
  std::optional<Node> holder = node;
  for (; holder && patterns_[*holder] == underived; holder = heap_.retention.previous_on_chain(*holder))
    pending_.push_back(*holder);
  for (; !pending_.empty(); pending_.pop_back()) {
    patterns_[pending_.back()] = derive(pending_.back(), holder);
    holder = pending_.back();
  }
  const Pattern pattern = patterns_[node];
  return pattern == behind_a_leak ? std::nullopt : std::optional(pattern);
}

LikeChains::Pattern LikeChains::derive(Node node, std::optional<Node> holder) {
  if (!holder) return first_root + static_cast<Pattern>(heap_.chain_to(node).root->kind);
  const Pattern prefix = patterns_[*holder];
  if (prefix == behind_a_leak || is_leak_[*holder]) return behind_a_leak;
  const bool is_list_link = heap_.type_of(*holder) == heap_.type_of(node) && !is_leak_[node];
  if (heap_.is_container(*holder) || is_list_link) return prefix;
  return extend(prefix, step_between(*holder, node));
}

LikeChains::Step LikeChains::step_between(Node holder, Node node) {
  const auto next = static_cast<Step>(steps_.size());
  return steps_
      .try_emplace({heap_.dump.class_of(holder).name, hprof::like_references_name(heap_.dump, holder, node)},
                   next)
      .first->second;
}

// A step that was taken a moment ago closes a loop, and leads back to the pattern it gave then.
LikeChains::Pattern LikeChains::extend(Pattern prefix, Step step) {
  Pattern earlier = prefix;
  for (int back = 0; back < longest_repeat && earlier >= first_extension; ++back) {
    const Extension& last = extensions_[earlier - first_extension];
    if (last.step == step) return earlier;
    earlier = last.prefix;
  }
  const auto next = static_cast<Pattern>(first_extension + extensions_.size());
  const auto [entry, is_new] = extended_.try_emplace({prefix, step}, next);
  if (is_new) extensions_.push_back(entry->first);
  return entry->second;
}

}  // namespace tenure::leaks
