// The -Xlog output, in the grammar of HotSpot's G1 collector, so that its log viewers work.
#pragma once

#include <chrono>
#include <cstddef>
#include <list>
#include <optional>
#include <tenure/stats.hpp>

#include "log/log_output.hpp"
#include "log/slice.hpp"
#include "options/settings.hpp"

namespace tenure::internal {

// One caller at a time, and never inside a pause: a write can block. Only the constructor throws.
class GcLog {
 public:
  // Opens the files that -Xlog names. Throws std::invalid_argument if one cannot be opened.
  explicit GcLog(const Settings& settings);

  // Writes the opening lines and the settings' warnings. `uptime` is the time since the heap started.
  void announce(std::chrono::nanoseconds uptime);

  // Writes all the lines of one collection or slice, each stamped with the time it describes. A concurrent
  // collection that a full one overtakes needs no event.
  void record(const CollectionEvent& event);
  void record(const Slice& slice);

 private:
  // A concurrent collection whose end is not yet in the log.
  struct Cycle {
    std::size_t id;
    std::chrono::nanoseconds start;
  };

  void add_output(const LogRequest& request);
  bool wants(LogTopic topic, LogLevel level) const;
  void record_pause(const CollectionEvent& event);
  void record_concurrent(const CollectionEvent& event);
  void abandon_cycle(std::chrono::nanoseconds uptime);
  void record_ages(const CollectionEvent& event);
  void record_references(const CollectionEvent& event);
  void record_phases(const CollectionEvent& event);
  void record_spaces(const CollectionEvent& event);

  template <class... Parts>
  void print(LogTopic topic, LogLevel level, std::chrono::nanoseconds uptime, const Parts&... parts);
  template <class... Parts>
  void print_at_end(const CollectionEvent& event, LogTopic topic, LogLevel level, const Parts&... parts);

  Settings settings_;
  std::list<LogOutput> outputs_;   // a list, since an output owns its file and does not move
  bool logs_collections_ = false;  // some output wants a line about them
  std::optional<Cycle> cycle_;
  std::chrono::steady_clock::time_point heap_start_ = std::chrono::steady_clock::now();
};

}  // namespace tenure::internal
