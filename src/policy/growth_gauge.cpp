#include "policy/growth_gauge.hpp"

#include <algorithm>
#include <utility>

#include "os/units.hpp"

namespace tenure::internal {
namespace {

// What a stack or a buffer of stdio adds is no rise.
constexpr std::int64_t level_noise = 128 * kib;

// A trial that has gone this far has shown that the program has changed.
constexpr double forgotten_share = 1.0 / 1024;

}  // namespace

void GrowthGauge::observe(std::int64_t level, std::size_t units) {
  now_ = {level, units};
  if (!std::exchange(has_reading_, true)) {
    lowest_ = highest_ = alive_ = level;
    units_at_collection_ = units;
  }
  lowest_ = std::min(lowest_, level);
  if (level <= lowest_ + level_noise) before_rise_ = now_;
}

double GrowthGauge::allowance(Rule rule) const {
  return std::max(static_cast<double>(rule.least_allowance),
                  rule.share_of_alive * static_cast<double>(alive_));
}

// While garbage first piles up it passes for alive, and only a level stretch shows that.
double GrowthGauge::allowance_by_rate(Rule rule) const {
  if (has_climbed_) return allowance(rule);
  return std::clamp(rule.share_of_alive * rule.most_alive, static_cast<double>(rule.least_allowance),
                    allowance(rule));
}

float GrowthGauge::pressure(Rule rule) const {
  const double rate = has_risen(rule) ? measured_rate_ : rate_;
  const double estimate = rate * static_cast<double>(now_.units - units_at_collection_);
  return static_cast<float>(std::max(growth() / allowance(rule), estimate / allowance_by_rate(rule)));
}

std::size_t GrowthGauge::units_when_due(Rule rule) const {
  constexpr double never = 0x1p60;
  const double units = rate_ > 0 ? std::min(allowance_by_rate(rule) / rate_, never) : never;
  return units_at_collection_ + static_cast<std::size_t>(units) + 1;
}

void GrowthGauge::note_collection(Rule rule, bool has_found_dead) {
  learn_rate(rule);
  learn_what_is_alive(rule, has_found_dead);
  lowest_ = now_.level;
  before_rise_ = now_;
  units_at_collection_ = now_.units;
}

// A rise shows only the least that the rate can be, since some memory may have been reused meanwhile. A small
// one may be a single huge page, and can end a trial but tells no rate.
void GrowthGauge::learn_rate(Rule rule) {
  if (has_risen(rule)) {
    if (rate_ < measured_rate_) patience_ *= 4;
    rate_ = std::min(2 * rate_, measured_rate_);
    if (growth() >= allowance_by_rate(rule) * 0.6 && now_.units > before_rise_.units)
      rate_ = std::max(rate_, static_cast<double>(now_.level - before_rise_.level) /
                                  static_cast<double>(now_.units - before_rise_.units));
    measured_rate_ = rate_;
    level_collections_ = 0;
  } else if (pressure(rule) > 0.5F && ++level_collections_ > patience_) {
    rate_ /= 2;
    if (rate_ < measured_rate_ * forgotten_share) {
      rate_ = measured_rate_ = 0;
      patience_ = first_patience;
    }
  }
}

// If the collection has found garbage, the climb may be that, and only another will tell.
void GrowthGauge::learn_what_is_alive(Rule rule, bool has_found_dead) {
  const std::int64_t climb = now_.level - highest_;
  const std::int64_t earlier = std::exchange(doubtful_climb_, 0);
  has_climbed_ = static_cast<double>(climb) >= allowance_by_rate(rule) * 0.75;
  if (has_climbed_) {
    alive_ += earlier;
    (has_found_dead ? doubtful_climb_ : alive_) += climb;
  }
  alive_ = std::min(alive_, now_.level);
  if (climb > 0 || now_.level < highest_ / 2) highest_ = now_.level;
}

}  // namespace tenure::internal
