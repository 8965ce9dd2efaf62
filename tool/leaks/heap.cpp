#include "leaks/heap.hpp"

#include <algorithm>
#include <atomic>
#include <set>
#include <stdexcept>

#include "graph/parallel.hpp"

namespace tenure::leaks {

Heap::Heap(const hprof::Dump& indexed, const hprof::Retention& retained)
    : dump(indexed), retention(retained) {
  graph::in_parallel_runs(dump.graph().node_count(), [&](std::size_t begin, std::size_t end) {
    std::uint64_t garbage = 0;
    for (auto node = static_cast<Node>(begin); node < end; ++node)
      if (!retention.is_reachable(node)) garbage += dump.size_of(node);
    std::atomic_ref(total_size_) += garbage;
  });
}

bool Heap::involves_application(const hprof::Chain& chain) const {
  return hprof::is_application_frame(chain.root->frame) ||
         std::ranges::any_of(chain.nodes, [&](Node node) { return is_application(node); });
}

std::string Heap::name_of(Node node) const {
  if (is_root_holder(node)) return "Roots";
  return (is_class(node) ? "class " : "") + dump.class_of(node).name;
}

std::vector<Node> Heap::live_instances_of(std::string_view class_name) const {
  std::vector<Node> instances = dump.instances_of(class_name);
  std::erase_if(instances, [&](Node node) { return !retention.is_reachable(node); });
  return instances;
}

hprof::Chain Heap::chain_to(Node reachable) const {
  std::optional<hprof::Chain> chain = retention.chain_to(reachable);
  if (!chain) throw std::logic_error("a rule took garbage for a leak");
  return *std::move(chain);
}

bool Heap::is_assumed_alive(Node node) const {
  return retention.is_reachable(node) && chain_to(node).root->kind == hprof::RootKind::class_value;
}

// What a ClassValue has computed lives as long as its class, and the dump does not say which class that is.
// It can be a dead one only if no collection came first, which leaves the StringBuilders of any program
// behind, and if some loader has no other hold on life.
bool Heap::may_be_garbage(Node reachable) const {
  if (!is_assumed_alive(reachable)) return false;
  const auto is_dead = [&](Node node) { return !retention.is_reachable(node); };
  std::set<Node> loaders;
  for (const hprof::Class& type : dump.classes()) {
    if (type.loader && !dump.class_of(*type.loader).name.ends_with("DelegatingClassLoader"))
      loaders.insert(*type.loader);
  }
  return std::ranges::any_of(loaders,
                             [&](Node loader) { return is_dead(loader) || is_assumed_alive(loader); }) &&
         std::ranges::any_of(dump.instances_of("java.lang.StringBuilder"), is_dead);
}

std::optional<Node> Heap::key_of(Node entry) const {
  const std::optional<Node> key = dump.object_field(entry, "referent", "java.lang.ref.Reference");
  return key && retention.is_reachable(*key) ? key : std::nullopt;
}

Node Heap::first_of_its_kind(Node reachable) const {
  Node first = reachable;
  for (auto holder = retention.previous_on_chain(first); holder && type_of(*holder) == type_of(first);
       holder = retention.previous_on_chain(first))
    first = *holder;
  return first;
}

std::vector<Node> Heap::outermost(std::vector<Node> reachable) const {
  std::ranges::sort(reachable, {}, [&](Node node) { return retention.position_of(node); });
  std::vector<Node> tops;
  for (const Node node : reachable)
    if (tops.empty() || !retention.dominates(tops.back(), node)) tops.push_back(node);
  return tops;
}

}  // namespace tenure::leaks
