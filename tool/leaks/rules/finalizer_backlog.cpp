// Dead objects that wait for the one thread that runs finalizers.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "io/text.hpp"
#include "leaks/garbage.hpp"
#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

struct FinalizerLayout {
  std::string_view reference_class;
  std::string_view next;  // declared by Reference: a subclass's `next` lists every finalizable object
  std::string_view object;
};

constexpr std::array finalizer_layouts{
    FinalizerLayout{"java.lang.ref.Finalizer", "next", "referent"},
    FinalizerLayout{"java.lang.ref.FinalizerReference", "queueNext", "zombie"}};

std::vector<Leak> waiting_objects(const Heap& heap, Node queue, const FinalizerLayout& layout) {
  std::vector<Leak> leaks;
  std::vector<bool> is_seen(heap.dump.graph().node_count());
  Garbage garbage(heap);
  // The last reference points at itself.
  for (auto reference = heap.dump.object_field(queue, "head", "java.lang.ref.ReferenceQueue");
       reference && !is_seen[*reference];
       reference = heap.dump.object_field(*reference, layout.next, "java.lang.ref.Reference")) {
    is_seen[*reference] = true;
    if (const auto object = heap.dump.object_field(*reference, layout.object))
      leaks.push_back({*object, queue, garbage.claim_from(*object, [](Node) { return true; })});
  }
  return leaks;
}

std::vector<std::string> finalizer_stack(const Heap& heap) {
  const std::vector<Node> threads = heap.dump.instances_of("java.lang.ref.Finalizer$FinalizerThread");
  if (!threads.empty()) return heap.dump.stack_of(threads.front());
  for (const Node daemon : heap.dump.instances_of("java.lang.Daemons$FinalizerDaemon"))
    if (const auto thread = heap.dump.object_field(daemon, "thread")) return heap.dump.stack_of(*thread);
  return {};
}

std::string blocking_frame(const std::vector<std::string>& stack) {
  const auto frame = std::ranges::find_if(
      stack, [](const std::string& text) { return text.find(".finalize(") != std::string::npos; });
  return frame == stack.end() ? "" : *frame;
}

// Every collection queues some objects, in a healthy program too.
bool is_backlog(const std::vector<Leak>& waiting, bool is_busy) {
  return waiting.size() >= (is_busy ? 100 : 1000) || (is_busy && total_size(waiting) >= mebibyte);
}

}  // namespace

Findings finalizer_backlog(const Heap& heap) {
  Findings findings;
  for (const FinalizerLayout& layout : finalizer_layouts) {
    const auto types = heap.dump.classes_named(layout.reference_class);
    const auto queue = types.empty() ? std::nullopt : heap.dump.object_field(types.front()->node, "queue");
    if (!queue || !heap.retention.is_reachable(*queue)) continue;
    std::vector<Leak> waiting = waiting_objects(heap, *queue, layout);
    std::vector<std::string> stack = finalizer_stack(heap);
    const std::string frame = blocking_frame(stack);
    if (!is_backlog(waiting, !frame.empty())) continue;

    const std::string reason =
        fmt::format("{} dead objects wait for the finalizer thread{}.", io::readable_count(waiting.size()),
                    frame.empty() ? "" : ", which is in " + frame);
    const Leak example = waiting[waiting.size() / 2];
    findings.push_back({.rule = "finalizer_backlog",
                        .leaks = std::move(waiting),
                        .describe =
                            [&heap, reason](const Leak& leak) {
                              return Wording{"Finalizer backlog of " + heap.name_of(leak.object), reason};
                            },
                        .cut = CutAt::nothing,
                        .example = example,
                        .stack = std::move(stack)});
  }
  return findings;
}

}  // namespace tenure::leaks
