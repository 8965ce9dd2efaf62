// The figures for one run. Those that its lines cannot give are empty.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gclog/growth.hpp"
#include "gclog/log.hpp"

namespace tenure::gclog {

// In milliseconds. A percentile is the shortest pause that at least that share of the pauses do not exceed.
struct PauseStatistics {
  std::size_t count;
  double total;
  double p50;
  double p90;
  double p99;
  double max;
};

struct KindOfPause {
  std::size_t kind;  // an index into Run::pause_kinds
  PauseStatistics statistics;
};

struct Summary {
  std::optional<PauseStatistics> pauses;
  std::vector<KindOfPause> pauses_by_kind;  // the largest total first
  std::optional<PauseStatistics> allocation_stalls;
  std::optional<PauseStatistics> time_to_safepoint;
  std::optional<double> paused_share;
  std::uint64_t allocated = 0;
  std::optional<std::uint64_t> allocation_rate;  // bytes a second
  Growth growth;
};

Summary summarize(const Run& run);

// The reader's warnings, and why figures are missing.
std::vector<std::string> warnings_about(const Log& log);

}  // namespace tenure::gclog
