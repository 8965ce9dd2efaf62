#include "hprof/root_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "hprof/encoding.hpp"

namespace tenure::hprof {

RootSet::RootSet(const Contents& contents, const ClassTable& classes, const InstanceIndex& instances)
    : contents_(contents), classes_(classes) {
  IdMap<Thread> threads;  // by serial
  for (const RootRecord& record : contents.roots) {
    if (record.kind != RootKind::thread) continue;
    const TraceRecord* trace = contents.traces.find(record.trace_serial);
    const Thread thread{contents.objects.find(record.id), trace ? *trace : TraceRecord{}};
    threads[record.thread_serial.value_or(0)] = thread;
    traces_[thread.node] = thread.trace;
  }

  IdMap<std::string_view> described;
  for (const RootRecord& record : contents.roots) {
    Root root{contents.objects.find(record.id), record.kind, std::nullopt, {}};
    if (root.node == graph::no_node) continue;
    const Thread* thread = record.thread_serial ? threads.find(*record.thread_serial) : nullptr;
    if (thread) root.thread = graph::if_any(thread->node);
    if (thread && record.frame_index && *record.frame_index < thread->trace.depth) {
      const Id frame = frame_at(thread->trace, *record.frame_index);
      if (!described.find(frame)) described[frame] = frames_.emplace_back(describe_frame(frame));
      root.frame = described[frame];
      root.depth = *record.frame_index;
    }
    roots_.push_back(root);
  }

  // HotSpot writes the roots last. Without them all would be garbage, though statics explain most of a heap.
  const auto is_class = [](const Root& root) { return root.kind == RootKind::sticky_class; };
  assumes_classes_ = contents.is_partial && std::ranges::none_of(roots_, is_class);
  if (assumes_classes_) {
    for (const Class& type : classes.dumped())
      roots_.push_back({type.node, RootKind::sticky_class, std::nullopt, {}});
  }

  if (classes.producer() == Producer::jvm) {
    for (const Node map : instances.instances_of("java.lang.ClassValue$ClassValueMap"))
      roots_.push_back({map, RootKind::class_value, std::nullopt, {}});
  }

  // Of the frames of a recursion that hold one object, the innermost stays.
  const auto key = [](const Root& root) { return std::tie(root.node, root.kind, root.thread, root.frame); };
  std::ranges::sort(roots_, {}, [&](const Root& root) { return std::pair(key(root), root.depth); });
  roots_.erase(std::ranges::unique(roots_, {}, key).begin(), roots_.end());
}

std::vector<std::string> RootSet::stack_of(Node thread, std::size_t most) const {
  std::vector<std::string> stack;
  const TraceRecord* trace = traces_.find(thread);
  for (std::uint32_t i = 0; trace && i < trace->depth && i < most; ++i)
    stack.push_back(describe_frame(frame_at(*trace, i)));
  return stack;
}

Id RootSet::frame_at(const TraceRecord& trace, std::uint32_t index) const {
  return Cursor(contents_.file, trace.frame_ids + (index * contents_.file.id_size)).id();
}

// Names are clipped, since any number of frames can share a long one.
std::string RootSet::describe_frame(Id id) const {
  const FrameRecord* frame = contents_.frames.find(id);
  if (!frame) return "(unknown frame)";
  constexpr std::size_t longest = 300;
  constexpr std::int32_t native_method = -3;
  const auto name = [&](Id string) { return from_modified_utf8(contents_.name(string).substr(0, longest)); };
  const Id* class_id = contents_.classes_by_serial.find(frame->class_serial);
  const Class* type = class_id ? &classes_.with_id(*class_id) : nullptr;
  CodePlace place{type ? type->name.substr(0, longest) : "", name(frame->method),
                  contents_.strings.find(frame->source_file) ? name(frame->source_file) : "Unknown Source",
                  frame->line};
  if (type && classes_.details(*type).mapped) place = classes_.details(*type).mapped->original_of(place);

  if (frame->line == native_method) place.file = "Native Method";
  if (place.line > 0) place.file += fmt::format(":{}", place.line);
  return fmt::format("{}{}{}({})", place.class_name, type ? "." : "", place.method, place.file);
}

}  // namespace tenure::hprof
