// The queues of Loopers that have quit, which will never deliver another message.
#include "leaks/rules/rules.hpp"
#include "leaks/rules/selection.hpp"

namespace tenure::leaks {
namespace {

constexpr std::string_view queue_class = "android.os.MessageQueue";

// The lock-free queue has no flag. It pushes a marked message onto its stack.
bool has_quitting_message(const Heap& heap, Node queue) {
  const auto stack = heap.dump.object_field(queue, "mStack", queue_class);
  const auto top = stack ? heap.dump.object_field(*stack, "mTopValue") : std::nullopt;
  if (!stack || !top || heap.dump.class_of(*stack).node == graph::no_node) return false;
  const auto mark = heap.dump.object_field(heap.dump.class_of(*stack).node, "QUITTING_NODE_OBJ");
  return mark && heap.dump.object_field(*top, "obj", "android.os.Message") == mark;
}

// A recent queue has the fields of several implementations, and uses one. The top bit of the count of
// references to its native half says that this is being freed.
bool has_quit(const Heap& heap, Node queue) {
  for (const char* flag : {"mQuitting", "mQuiting", "mQuittingValue"}) {
    if (is_set(heap, queue, flag, queue_class)) return true;
  }
  return heap.dump.number_field(queue, "mMptrRefCountValue", queue_class).value_or(0) < 0 ||
         has_quitting_message(heap, queue);
}

}  // namespace

Findings android_message_queues(const Heap& heap) {
  const auto is_kept_after_quitting = [&](Node queue) {
    return has_quit(heap, queue) && heap.involves_application(heap.chain_to(queue));
  };
  return {{"android_message_queue", live_instances_where(heap, queue_class, is_kept_after_quitting),
           titled(heap, "Finished ", "Its Looper has quit, but the application still holds it.")}};
}

}  // namespace tenure::leaks
