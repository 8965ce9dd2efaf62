#include "gclog/run_clock.hpp"

#include <cmath>
#include <utility>

namespace tenure::gclog {
namespace {

// A line's date and uptime are read one after the other, and each is cut to a millisecond.
constexpr double tolerated_drift_seconds = 0.01;

}  // namespace

void RunClock::observe(const Stamp& stamp, double lead) {
  if (!origin_) {
    uses_dates_ = !stamp.uptime;
    const std::optional<double> reading = reading_of(stamp);
    if (!reading) return;
    origin_ = reading_of(banner_).value_or(*reading - lead);
    note_date(banner_);
  }
  note_date(stamp);
}

void RunClock::describe(Run& run) && {
  if (origin_ && !uses_dates_) run.start_uptime = to_microseconds(*origin_);
  run.wall_clock = std::move(settings_);
}

// The wall clock parts from uptime when it is set, when the zone changes and when the machine sleeps.
void RunClock::note_date(const Stamp& stamp) {
  if (!stamp.date) return;
  const std::optional<double> seconds = seconds_at(stamp);
  if (!seconds) return;
  if (!settings_.empty()) {
    const ClockSetting& latest = settings_.back();
    const double drift = (stamp.date->unix_seconds - latest.date.unix_seconds) - (*seconds - latest.seconds);
    const bool is_same_zone = stamp.date->utc_offset_minutes == latest.date.utc_offset_minutes;
    if (*seconds <= latest.seconds || (is_same_zone && std::abs(drift) <= tolerated_drift_seconds)) return;
  }
  settings_.push_back({.seconds = *seconds, .date = *stamp.date});
}

}  // namespace tenure::gclog
