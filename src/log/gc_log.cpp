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

// G1 counts spaces in regions, and viewers expect those to be whole MiB. Tenure's own regions are smaller.
constexpr std::size_t logged_region_size = mib;

// G1 also has one name for the whole cycle, sweeping included.
constexpr std::string_view cycle_title = "Concurrent Mark Cycle";

std::string_view title_of(const CollectionEvent& event) {
  if (event.kind == CollectionKind::full) return "Pause Full";
  return event.starts_concurrent ? "Pause Young (Concurrent Start)" : "Pause Young (Normal)";
}

// G1 has no slices, and viewers count only the pauses that they know by name.
std::string_view title_of(const Slice& slice) {
  return slice.work == Slice::Work::marking ? "Pause Remark" : "Pause Cleanup";
}

std::string_view name_of(Slice::Work work) {
  switch (work) {
    case Slice::Work::marking:
      return "Trace";
    case Slice::Work::sweeping:
      return "Sweep";
    case Slice::Work::awaiting_cleanup:
      return "Await cleanup";
  }
  __builtin_unreachable();
}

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

// 8M->3M(29M)
LineBuffer change(const HeapUsage& before, const HeapUsage& after) {
  LineBuffer text;
  text.append(before.used() / mib, "M->", after.used() / mib, "M(", after.capacity() / mib, "M)");
  return text;
}

std::size_t in_regions(std::size_t bytes) { return (bytes + logged_region_size - 1) / logged_region_size; }

std::chrono::nanoseconds end_of(const CollectionEvent& event) {
  return event.start + (event.is_concurrent ? event.concurrent_time : event.pause);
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

  for (std::size_t index = 0; index < log_tag_names.size(); ++index) {
    const auto topic = static_cast<LogTopic>(index);
    if (topic != LogTopic::init && wants(topic, LogLevel::info)) logs_collections_ = true;
  }
}

void GcLog::add_output(const LogRequest& request) {
  const auto existing = std::ranges::find(outputs_, request.destination, &LogOutput::destination);
  if (existing == outputs_.end()) {
    outputs_.emplace_back(request);
  } else {
    existing->configure(request);
  }
}

bool GcLog::wants(LogTopic topic, LogLevel level) const {
  return std::ranges::any_of(outputs_, [&](const LogOutput& output) { return output.wants(topic, level); });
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
  print(topic, level, end_of(event), "GC(", event.id, ") ", parts...);
}

void GcLog::announce(std::chrono::nanoseconds uptime) {
  heap_start_ = std::chrono::steady_clock::now() - uptime;
  for (const std::string& warning : settings_.warnings)
    print(LogTopic::ergo, LogLevel::warning, uptime, warning);

  // Viewers choose their parser by this line, and G1's is the one for the lines that follow.
  print(LogTopic::gc, LogLevel::info, uptime, "Using G1");
  print(LogTopic::init, LogLevel::info, uptime, "Heap Region Size: ", logged_region_size / mib, "M");
  print(LogTopic::init, LogLevel::info, uptime, "Heap Initial Capacity: ", settings_.initial_heap / mib, "M");
  print(LogTopic::init, LogLevel::info, uptime, "Heap Max Capacity: ", settings_.max_heap / mib, "M");
  print(LogTopic::init, LogLevel::info, uptime, "Parallel Workers: ", settings_.workers);
}

void GcLog::record(const CollectionEvent& event) {
  if (!logs_collections_) return;
  if (event.is_concurrent) return record_concurrent(event);

  record_pause(event);
  if (event.kind == CollectionKind::full || event.starts_concurrent) abandon_cycle(end_of(event));
  if (event.starts_concurrent) {
    cycle_ = Cycle{.id = event.id + 1, .start = end_of(event)};
    print(LogTopic::gc, LogLevel::info, cycle_->start, "GC(", cycle_->id, ") ", cycle_title);
  }
}

void GcLog::record(const Slice& slice) {
  if (!logs_collections_) return;
  const std::chrono::nanoseconds end = slice.start + slice.length;
  const Thousandths length = in_milliseconds(slice.length);
  print(LogTopic::start, LogLevel::info, slice.start, "GC(", slice.id, ") ", title_of(slice));
  print(LogTopic::phases, LogLevel::debug, end, "GC(", slice.id, ") ", name_of(slice.work), " ", length,
        "ms");
  if (!wants(LogTopic::gc, LogLevel::info)) return;
  print(LogTopic::gc, LogLevel::info, end, "GC(", slice.id, ") ", title_of(slice), " ",
        change(slice.usage, slice.usage).view(), " ", length, "ms");
}

void GcLog::record_pause(const CollectionEvent& event) {
  const std::string_view title = title_of(event);
  const std::string_view cause = name_of(event.cause);
  print(LogTopic::start, LogLevel::info, event.start, "GC(", event.id, ") ", title, " (", cause, ")");
  if (event.promotion_failed) {
    print_at_end(event, LogTopic::promotion, LogLevel::info, "Promotion failed");
    // JDK 17's form. Later ones change the title, which GCViewer then cannot pair with its gc+start line.
    print_at_end(event, LogTopic::gc, LogLevel::info, "To-space exhausted");
  } else if (event.kind == CollectionKind::young) {
    record_ages(event);
  }
  record_phases(event);
  record_references(event);
  record_spaces(event);
  if (!wants(LogTopic::gc, LogLevel::info)) return;
  print_at_end(event, LogTopic::gc, LogLevel::info, title, " (", cause, ") ",
               change(event.before, event.after).view(), " ", in_milliseconds(event.pause), "ms");
}

void GcLog::record_concurrent(const CollectionEvent& event) {
  cycle_.reset();
  record_references(event);
  // At the level info, viewers take every gc+heap line for part of a pause.
  if (wants(LogTopic::heap, LogLevel::debug)) {
    print_at_end(event, LogTopic::heap, LogLevel::debug, "Concurrent collection ",
                 change(event.before, event.after).view());
  }
  print_at_end(event, LogTopic::gc, LogLevel::info, cycle_title, " ", in_milliseconds(event.concurrent_time),
               "ms");
}

// G1 also ends an aborted cycle after the full collection, with the same line as any other.
void GcLog::abandon_cycle(std::chrono::nanoseconds uptime) {
  if (!cycle_) return;
  const Cycle cycle = *cycle_;
  cycle_.reset();
  print(LogTopic::marking, LogLevel::info, uptime, "GC(", cycle.id, ") Concurrent Mark Abort");
  print(LogTopic::gc, LogLevel::info, uptime, "GC(", cycle.id, ") ", cycle_title, " ",
        in_milliseconds(uptime - cycle.start), "ms");
}

void GcLog::record_ages(const CollectionEvent& event) {
  if (!wants(LogTopic::age, LogLevel::debug)) return;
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
  record_phase("Concurrent work", event.phases.concurrent_work);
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
  if (!wants(LogTopic::heap, LogLevel::info)) return;
  const auto record_space = [&](std::string_view name, SpaceUsage before, SpaceUsage after, bool is_young) {
    LineBuffer capacity;
    if (is_young) capacity.append("(", in_regions(after.capacity), ")");
    print_at_end(event, LogTopic::heap, LogLevel::info, name, " regions: ", in_regions(before.used), "->",
                 in_regions(after.used), capacity.view());
    print_at_end(event, LogTopic::heap, LogLevel::trace, " Used: ", after.used / kib,
                 "K, Waste: ", (in_regions(after.used) * logged_region_size - after.used) / kib, "K");
  };
  record_space("Eden", event.before.eden, event.after.eden, /*is_young=*/true);
  record_space("Survivor", event.before.survivor, event.after.survivor, /*is_young=*/true);
  record_space("Old", event.before.old, event.after.old, /*is_young=*/false);
  record_space("Humongous", {}, {}, /*is_young=*/false);  // large objects count in their generation
}

}  // namespace tenure::internal
