#include "leaks/cut.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "hprof/holdings.hpp"
#include "hprof/reference_name.hpp"

namespace tenure::leaks {
namespace {

using Kind = hprof::Link::Kind;

// Fields that compilers add for what an inner class or a lambda captures. No program can clear them.
bool is_capture(std::string_view field) {
  return field.starts_with("this$") || field.starts_with("val$") || field.starts_with("arg$") ||
         field.starts_with("f$");
}

// Higher is likelier, and 0 is out of the question.
int likelihood(const Heap& heap, Node holder, const hprof::Link& link, bool enters_collection) {
  if (link.kind == Kind::implicit || link.is_bookkeeping) return 0;
  if (is_capture(link.name)) return 1;
  const bool is_applications = heap.is_application(link.declarer ? link.declarer->node : holder);
  return 2 + (is_applications ? 2 : 0) + (enters_collection ? 1 : 0);
}

Cut cut_between(const Heap& heap, Node holder, Node target) {
  return {hprof::reference_name(heap.dump, holder, target), holder, target};
}

std::optional<Cut> cut_at_root(const Heap& heap, const hprof::Root& root) {
  const auto cut = [&](std::string reference) { return Cut{std::move(reference), std::nullopt, root.node}; };
  if (root.kind == hprof::RootKind::jni_global) return cut("a JNI global reference");
  if (root.kind == hprof::RootKind::class_value) return cut("the value of a ClassValue");
  if (root.kind != hprof::RootKind::java_frame) return std::nullopt;
  if (hprof::is_stack_root(heap.dump, root)) return cut(std::string(hprof::stack_root_name));
  if (root.frame.empty()) return cut("a local variable");
  if (root.thread && !hprof::is_application_frame(root.frame)) {
    const std::vector<std::string> stack = heap.dump.stack_of(*root.thread);
    const auto caller = std::find_if(stack.begin() + std::min<std::ptrdiff_t>(root.depth, std::ssize(stack)),
                                     stack.end(), hprof::is_application_frame);
    if (caller != stack.end()) return cut("a local variable of a library call in " + *caller);
  }
  return cut(fmt::format("a local variable of {}", root.frame));
}

// The index of the node that the likeliest reference leads to, or 0.
std::size_t likeliest_target(const Heap& heap, const std::vector<Node>& nodes, CutAt place) {
  std::size_t best = 0;
  int best_likelihood = 0;
  for (std::size_t index = nodes.size() - 1; index > 0; --index) {
    const Node holder = nodes[index - 1];
    const Node target = nodes[index];
    if (heap.is_container(holder) || heap.type_of(holder) == heap.type_of(target)) continue;

    const bool starts_list =
        index + 1 < nodes.size() && heap.type_of(target) == heap.type_of(nodes[index + 1]);
    const bool enters_collection = place == CutAt::registration && (heap.is_container(target) || starts_list);
    const hprof::Link link = heap.dump.link(holder, target);
    if (const int here = likelihood(heap, holder, link, enters_collection); here > best_likelihood) {
      best = index;
      best_likelihood = here;
    }
    // What comes before a static only says how its class is loaded.
    if (link.kind == Kind::static_field) break;
  }
  return best;
}

// A closed screen that an open one remembers as its predecessor is no member of a list.
bool is_held_by_its_own_kind(const Heap& heap, const std::vector<Node>& nodes) {
  return nodes.size() >= 2 && !heap.is_container(nodes.back()) &&
         heap.type_of(nodes[nodes.size() - 2]) == heap.type_of(nodes.back());
}

}  // namespace

std::optional<ThreadLocalStep> thread_local_on(const Heap& heap, const hprof::Chain& chain) {
  const std::vector<Node>& nodes = chain.nodes;
  for (std::size_t index = nodes.size() - 1; index > 0; --index) {
    const Node holder = nodes[index - 1];
    if (heap.is_class(holder) && heap.dump.link(holder, nodes[index]).kind == Kind::static_field) break;
    if (!heap.dump.is_a(holder, thread_local_entry)) continue;
    const std::optional<Node> key = heap.key_of(holder);
    if (!key) break;
    return ThreadLocalStep{index, hprof::holder_of(heap.dump, heap.retention, *key)};
  }
  return std::nullopt;
}

std::string owner_of_tasks(const Heap& heap, const Cut& cut) {
  const auto is_a = [&](Node node, std::string_view name) { return heap.dump.is_a(node, name); };
  if (!cut.holder || !(is_a(*cut.holder, "java.util.concurrent.ThreadPoolExecutor") ||
                       is_a(*cut.holder, "java.util.TimerThread")))
    return "";
  graph::Bits handles(heap.dump.graph().node_count());
  handles.insert(*cut.holder);
  for (const char* wrapper : {"java.util.Timer", "java.util.concurrent.Executors$DelegatedExecutorService"}) {
    for (const Node node : heap.live_instances_of(wrapper)) {
      if (std::ranges::count(heap.dump.graph().successors(node), *cut.holder) > 0) handles.insert(node);
    }
  }
  // A static before other fields, and then by name, so that every dump gives the same.
  hprof::ReferenceNames names(heap.dump);
  heap.dump.graph().for_each_edge_into(handles, [&](Node from, Node to) {
    if (heap.is_application(from) && heap.retention.is_reachable(from)) names.number_of(from, to);
  });
  const auto merit = [](const std::string& name) { return std::pair(!name.starts_with("static "), name); };
  return names.all().empty() ? "" : std::ranges::min(names.all(), {}, merit);
}

std::optional<Cut> choose_cut(const Heap& heap, const hprof::Chain& chain, CutAt place) {
  if (place == CutAt::nothing) return std::nullopt;
  const std::vector<Node>& nodes = chain.nodes;
  const bool is_last = place == CutAt::last_reference ||
                       (place == CutAt::registration && is_held_by_its_own_kind(heap, nodes));
  const std::size_t target = is_last ? nodes.size() - 1 : likeliest_target(heap, nodes, place);
  // Nobody can clear a thread's whole map.
  const auto step = place == CutAt::last_reference ? std::nullopt : thread_local_on(heap, chain);
  if (step && (target <= step->value || place == CutAt::thread_local_value))
    return Cut{"the value of the ThreadLocal " + step->holder, nodes[step->value - 1], nodes[step->value]};
  return target == 0 ? cut_at_root(heap, *chain.root) : cut_between(heap, nodes[target - 1], nodes[target]);
}

}  // namespace tenure::leaks
