// The -Xlog output, line for line as HotSpot's Serial collector writes it, so that its log viewers work.
#pragma once

#include <chrono>
#include <list>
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

  // Writes all the lines of one collection, each stamped with the time it describes.
  void record(const CollectionEvent& event);
  void record(const Slice& slice);

 private:
  void add_output(const LogRequest& request);
  void record_ages(const CollectionEvent& event);
  void record_references(const CollectionEvent& event);
  void record_phases(const CollectionEvent& event);
  void record_spaces(const CollectionEvent& event);

  template <class... Parts>
  void print(LogTopic topic, LogLevel level, std::chrono::nanoseconds uptime, const Parts&... parts);
  template <class... Parts>
  void print_at_end(const CollectionEvent& event, LogTopic topic, LogLevel level, const Parts&... parts);

  Settings settings_;
  std::list<LogOutput> outputs_;  // a list, since an output owns its file and does not move
  std::chrono::steady_clock::time_point heap_start_ = std::chrono::steady_clock::now();
};

}  // namespace tenure::internal
