#include "log/gc_log.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "log/line_buffer.hpp"
#include "log/reference_kinds.hpp"
#include "os/units.hpp"

namespace tenure::internal {
namespace {

// HotSpot warns on standard output, but a library cannot know that its host has that to spare.
constexpr std::string_view default_request = "all=warning:stderr";

std::string_view name_of(CollectionKind kind) { return kind == CollectionKind::young ? "Young" : "Full"; }

std::string_view name_of(CollectionCause cause) {
  switch (cause) {
    case CollectionCause::allocation_failure:
      return "Allocation Failure";
    case CollectionCause::explicit_request:
      return "System.gc()";
    case CollectionCause::stress:
      return "Stress Interval";
    case CollectionCause::native_memory:
      return "Native Memory";
    case CollectionCause::type_unloading:
      return "Metadata GC Threshold";
  }
  __builtin_unreachable();
}

// 8192K(9216K)->903K(9216K)
LineBuffer change(SpaceUsage before, SpaceUsage after) {
  LineBuffer text;
  text.append(before.used / kib, "K(", before.capacity / kib, "K)->", after.used / kib, "K(",
              after.capacity / kib, "K)");
  return text;
}

SpaceUsage young_generation(const HeapUsage& heap) {
  return {.used = heap.eden.used + heap.survivor.used,
          .capacity = heap.eden.capacity + heap.survivor.capacity};
}

Thousandths in_milliseconds(std::chrono::nanoseconds time) {
  return {static_cast<std::size_t>(std::chrono::round<std::chrono::microseconds>(time).count())};
}

}  // namespace

GcLog::GcLog(const Settings& settings) : settings_(settings) {
  // No file is touched until it is known that no later -Xlog:disable cancels it.
  std::vector<LogRequest> requests = {parse_log_request(default_request)};
  for (const std::string& text : settings.options.log) {
    requests.push_back(parse_log_request(text));
    if (requests.back().disables_all) requests.clear();
  }
  for (const LogRequest& request : requests) add_output(request);
}

void GcLog::add_output(const LogRequest& request) {
  const auto existing = std::ranges::find(outputs_, request.destination, &LogOutput::destination);
  if (existing == outputs_.end()) {
    outputs_.emplace_back(request);
  } else {
    existing->configure(request);
  }
}

template <class... Parts>
void GcLog::print(LogTopic topic, LogLevel level, std::chrono::nanoseconds uptime, const Parts&... parts) {
  for (LogOutput& output : outputs_) {
    if (!output.wants(topic, level)) continue;
    LineBuffer message;
    message.append(parts...);
    output.write(
        {.topic = topic, .level = level, .time = {uptime, heap_start_ + uptime}, .message = message.view()});
  }
}

template <class... Parts>
void GcLog::print_at_end(const CollectionEvent& event, LogTopic topic, LogLevel level,
                         const Parts&... parts) {
  print(topic, level, event.start + event.pause, "GC(", event.id, ") ", parts...);
}

void GcLog::announce(std::chrono::nanoseconds uptime) {
  heap_start_ = std::chrono::steady_clock::now() - uptime;
  for (const std::string& warning : settings_.warnings)
    print(LogTopic::ergo, LogLevel::warning, uptime, warning);

  // Viewers choose their parser by this line, and Serial's is the one for the lines that follow.
  print(LogTopic::gc, LogLevel::info, uptime, "Using Serial");
  print(LogTopic::init, LogLevel::info, uptime, "Heap Initial Capacity: ", settings_.initial_heap / mib, "M");
  print(LogTopic::init, LogLevel::info, uptime, "Heap Max Capacity: ", settings_.max_heap / mib, "M");
  print(LogTopic::init, LogLevel::info, uptime, "Parallel Workers: ", settings_.workers);
}

void GcLog::record(const CollectionEvent& event) {
  const std::string_view kind = name_of(event.kind);
  const std::string_view cause = name_of(event.cause);
  print(LogTopic::start, LogLevel::info, event.start, "GC(", event.id, ") Pause ", kind, " (", cause, ")");
  if (event.promotion_failed) {
    print_at_end(event, LogTopic::promotion, LogLevel::info, "Promotion failed");
  } else if (event.kind == CollectionKind::young) {
    record_ages(event);
  }
  record_phases(event);
  record_references(event);
  record_spaces(event);
  print_at_end(event, LogTopic::gc, LogLevel::info, "Pause ", kind, " (", cause, ") ",
               event.before.used() / mib, "M->", event.after.used() / mib, "M(", event.after.capacity() / mib,
               "M) ", in_milliseconds(event.pause), "ms");
}

void GcLog::record(const Slice& slice) {
  print(LogTopic::gc, LogLevel::info, slice.start + slice.length, "GC(", slice.id, ") Pause Remark ",
        slice.usage.used() / mib, "M->", slice.usage.used() / mib, "M(", slice.usage.capacity() / mib, "M) ",
        in_milliseconds(slice.length), "ms");
}

void GcLog::record_ages(const CollectionEvent& event) {
  LineBuffer threshold;
  threshold.append("threshold ", event.tenuring_threshold, " (max threshold ",
                   settings_.max_tenuring_threshold, ")");
  print_at_end(event, LogTopic::age, LogLevel::debug, "Desired survivor size ", event.desired_survivor_bytes,
               " bytes, new ", threshold.view());
  print_at_end(event, LogTopic::age, LogLevel::trace, "Age table with ", threshold.view());

  std::size_t total = 0;
  for (std::size_t age = 1; age <= max_age; ++age) {
    const std::size_t bytes = event.survivor_bytes_by_age[age];
    if (bytes == 0) continue;
    total += bytes;
    print_at_end(event, LogTopic::age, LogLevel::trace, "- age ", Padded{age, 3}, ": ", Padded{bytes, 10},
                 " bytes, ", Padded{total, 10}, " total");
  }
}

void GcLog::record_phases(const CollectionEvent& event) {
  const auto record_phase = [&](std::string_view name, std::chrono::nanoseconds time) {
    if (time.count() != 0)
      print_at_end(event, LogTopic::phases, LogLevel::debug, name, " ", in_milliseconds(time), "ms");
  };
  record_phase("Stop threads", event.phases.stopping);
  record_phase("Scan stacks", event.phases.stacks);
  record_phase("Trace", event.phases.tracing);
  record_phase("Process references", event.phases.references);
  record_phase("Compact", event.phases.compaction);
  record_phase("Sweep", event.phases.sweeping);
}

void GcLog::record_references(const CollectionEvent& event) {
  for (const ReferenceKind& kind : reference_kinds) {
    const ReferenceCounts& counts = event.references.*kind.counts;
    if (counts.discovered == 0) continue;
    print_at_end(event, LogTopic::ref, LogLevel::info, kind.name, ": ", counts.discovered, " discovered, ",
                 counts.cleared, " cleared, ", in_milliseconds(counts.time), "ms");
  }
}

void GcLog::record_spaces(const CollectionEvent& event) {
  const HeapUsage& before = event.before;
  const HeapUsage& after = event.after;
  print_at_end(event, LogTopic::heap, LogLevel::info,                                         //
               "DefNew: ", change(young_generation(before), young_generation(after)).view(),  //
               " Eden: ", change(before.eden, after.eden).view(),                             //
               " From: ", change(before.survivor, after.survivor).view());
  print_at_end(event, LogTopic::heap, LogLevel::info, "Tenured: ", change(before.old, after.old).view());
}

}  // namespace tenure::internal
