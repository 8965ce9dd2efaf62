#include "hprof/holdings.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "graph/buffer.hpp"
#include "hprof/chain_description.hpp"
#include "hprof/class_role.hpp"
#include "hprof/reference_name.hpp"

namespace tenure::hprof {
namespace {

// Whether a reference is inside an array, a collection or a list.
bool is_inner_link(const Dump& dump, const ClassRoles& roles, Node holder, Node node) {
  if (dump.shape_of(holder) == Shape::class_object) return false;
  return dump.shape_of(holder) == Shape::object_array || &dump.class_of(holder) == &dump.class_of(node) ||
         roles.of(holder) == ClassRole::container;
}

std::string root_name(const Dump& dump, const Retention& retention, Node node) {
  const std::optional<Chain> chain = retention.chain_to(node);
  if (chain && is_stack_root(dump, *chain->root)) return std::string(stack_root_name);
  return std::string("root ").append(name_of(chain ? chain->root->kind : RootKind::unknown));
}

class HoldingFinder {
 public:
  HoldingFinder(const Dump& dump, const Retention& retention, std::size_t questions)
      : names(dump),
        dump_(dump),
        retention_(retention),
        roles_(dump),
        known_(dump.graph().node_count(), questions > many_questions ? dump.graph().node_count() : 0) {}

  // The answer is noted all along the way, so a long list is walked only once.
  std::uint32_t number_for(Node node) {
    while (known_[node] == 0) {
      const std::optional<Node> holder = retention_.previous_on_chain(node);
      if (holder && is_inner_link(dump_, roles_, *holder, node)) {
        walked_.push_back(std::exchange(node, *holder));
      } else {
        known_[node] = 1 + (holder ? names.number_of(*holder, node)
                                   : names.number_of(root_name(dump_, retention_, node)));
      }
    }
    for (; !walked_.empty(); walked_.pop_back()) known_[walked_.back()] = known_[node];
    return known_[node] - 1;
  }

  void prefetch(Node node) const { known_.prefetch(node); }

  ReferenceNames names;

 private:
  static constexpr std::size_t many_questions = 10'000;

  const Dump& dump_;
  const Retention& retention_;
  ClassRoles roles_;
  graph::Buffer<std::uint32_t> known_;  // by node, its holder's number from 1
  std::vector<Node> walked_;
};

}  // namespace

std::string holder_of(const Dump& dump, const Retention& retention, Node object) {
  HoldingFinder finder(dump, retention, 1);
  return finder.names[finder.number_for(object)];
}

std::vector<Holding> holdings_of(const Dump& dump, const Retention& retention,
                                 std::span<const Node> objects) {
  // Related objects lie close together, so the holders are found fastest in the order of the nodes.
  constexpr std::size_t lookahead = 16;
  HoldingFinder finder(dump, retention, objects.size());
  graph::Bits asked(retention.in_dominator_order().size());
  for (std::size_t index = 0; index < objects.size(); ++index) {
    if (index + lookahead < objects.size()) retention.prefetch(objects[index + lookahead]);
    if (!retention.is_reachable(objects[index])) continue;
    asked.insert(retention.position_of(objects[index]));
    finder.number_for(objects[index]);
  }
  std::vector<Node> ordered;
  ordered.reserve(objects.size());
  asked.for_each([&](std::size_t position) { ordered.push_back(retention.in_dominator_order()[position]); });

  struct Progress {
    std::size_t counted_until = 0;  // dominator order brings what an object retains straight after it
    std::uint64_t largest_size = 0;
  };
  std::vector<Holding> holdings;
  for (const std::string& name : finder.names.all()) holdings.push_back({name, {}});
  std::vector<Progress> progress(holdings.size());
  std::size_t index = 0;
  asked.for_each([&](std::size_t position) {
    if (index + lookahead < ordered.size()) finder.prefetch(ordered[index + lookahead]);
    const Node node = ordered[index++];
    const std::uint32_t number = finder.number_for(node);
    Holding& holding = holdings[number];
    holding.objects.push_back(node);
    if (position < progress[number].counted_until) return;
    progress[number].counted_until = retention.end_at(position);
    const std::uint64_t size = retention.retained_size_at(position);
    holding.retained_size += size;
    if (size <= progress[number].largest_size) return;
    progress[number].largest_size = size;
    std::swap(holding.objects.front(), holding.objects.back());
  });
  std::ranges::sort(holdings, [](const Holding& a, const Holding& b) {
    return std::tie(b.retained_size, a.holder) < std::tie(a.retained_size, b.holder);
  });
  return holdings;
}

}  // namespace tenure::hprof
