#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "gclog/log.hpp"
#include "gclog/stamp.hpp"

namespace tenure::gclog {

// Turns the stamps of one run into seconds since its start. The first event's stamp chooses between uptime
// and dates, and stamps without that clock then count as none.
class RunClock {
 public:
  explicit RunClock(const Stamp& banner) : banner_(banner) {}

  // Starts the clock if need be: at the banner, or else `lead` seconds before `stamp`.
  void observe(const Stamp& stamp, double lead);

  // Empty before the clock has started.
  [[gnu::always_inline]] std::optional<double> seconds_at(const Stamp& stamp) const {
    const std::optional<double> reading = reading_of(stamp);
    if (!reading || !origin_ || std::abs(*reading - *origin_) > longest_run_seconds) return std::nullopt;
    return to_microseconds(*reading - *origin_);
  }

  // Fills in the run's `start_uptime` and `wall_clock`.
  void describe(Run& run) &&;

 private:
  static constexpr double longest_run_seconds = 1e10;

  // A date in a double is good to a microsecond.
  static double to_microseconds(double seconds) { return std::rint(seconds * 1e6) / 1e6; }

  std::optional<double> reading_of(const Stamp& stamp) const {
    if (!uses_dates_) return stamp.uptime;
    return stamp.date ? std::optional(stamp.date->unix_seconds) : std::nullopt;
  }

  void note_date(const Stamp& stamp);

  Stamp banner_;
  bool uses_dates_ = false;
  std::optional<double> origin_;
  std::vector<ClockSetting> settings_;
};

}  // namespace tenure::gclog
