#include "leaks/stacks.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "hprof/chain_description.hpp"

namespace tenure::leaks {
namespace {

// A library's frame often holds a part of the application's local, such as the array that it is copying, and
// so the local retains little. Each root is therefore put down to the local that its chain starts from.
std::vector<Local> heavy_locals(const Heap& heap, Node thread) {
  std::set<Node> held;
  for (const hprof::Root& root : heap.dump.roots()) {
    if (root.thread == thread && !root.frame.empty()) held.insert(root.node);
  }
  std::map<const hprof::Root*, std::uint64_t> sizes;
  for (const Node node : held) {
    const hprof::Root* start = heap.chain_to(node).root;
    if (start->thread == thread && !start->frame.empty()) sizes[start] += heap.retention.retained_size(node);
  }
  std::vector<Local> locals;
  for (const auto& [root, size] : sizes) {
    if (size >= heap.retention.reachable_size() / 20) locals.push_back({root->depth, root->node, size});
  }
  std::ranges::sort(locals, std::greater(), &Local::size);
  return locals;
}

// A virtual thread has no name unless it is given one. The JDK then prints its number.
std::string name_or_number(const Heap& heap, Node thread) {
  const std::string name = hprof::thread_name(heap.dump, thread);
  const std::optional<std::int64_t> number = heap.dump.number_field(thread, "tid", "java.lang.Thread");
  return name.empty() && number ? "#" + std::to_string(*number) : name;
}

}  // namespace

// HotSpot puts a made-up frame on top of that thread's stack.
std::optional<FailedThread> thread_out_of_memory(const Heap& heap) {
  for (const hprof::Root& root : heap.dump.roots()) {
    if (root.kind != hprof::RootKind::thread) continue;
    const std::vector<std::string> top = heap.dump.stack_of(root.node, 1);
    if (top.empty() || !top.front().starts_with("java.lang.OutOfMemoryError.<init>(")) continue;

    FailedThread failed{root.node, name_or_number(heap, root.node), heap.dump.stack_of(root.node),
                        std::nullopt, heavy_locals(heap, root.node)};
    const auto frame = std::ranges::find_if(failed.stack, hprof::is_application_frame);
    if (frame != failed.stack.end()) failed.application_depth = frame - failed.stack.begin();
    return failed;
  }
  return std::nullopt;
}

std::uint64_t count_missing_stacks(const Heap& heap) {
  constexpr std::string_view virtual_thread = "java.lang.VirtualThread";
  return static_cast<std::uint64_t>(
      std::ranges::count_if(heap.live_instances_of(virtual_thread), [&](Node thread) {
        const std::optional<Node> continuation = heap.dump.object_field(thread, "cont", virtual_thread);
        return continuation &&
               heap.dump.object_field(*continuation, "tail", "jdk.internal.vm.Continuation") &&
               heap.dump.is_null(thread, "carrierThread", virtual_thread) &&
               heap.dump.stack_of(thread, 1).empty();
      }));
}

}  // namespace tenure::leaks
