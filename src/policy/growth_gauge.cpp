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
    lowest_ = level;
    units_at_collection_ = units;
  }
  lowest_ = std::min(lowest_, level);
  if (level <= lowest_ + level_noise) before_rise_ = now_;
}

float GrowthGauge::pressure(std::size_t allowance) const {
  const double rate = has_risen(allowance) ? measured_rate_ : rate_;
  const double estimate = rate * static_cast<double>(now_.units - units_at_collection_);
  return static_cast<float>(std::max(growth(), estimate) / static_cast<double>(allowance));
}

std::size_t GrowthGauge::units_when_due(std::size_t allowance) const {
  constexpr double never = 0x1p60;
  const double units = rate_ > 0 ? std::min(static_cast<double>(allowance) / rate_, never) : never;
  return units_at_collection_ + static_cast<std::size_t>(units) + 1;
}

void GrowthGauge::note_collection(std::size_t allowance) {
  if (has_risen(allowance) && now_.units > before_rise_.units) {
    if (rate_ < measured_rate_) patience_ *= 4;
    const double rate = static_cast<double>(now_.level - before_rise_.level) /
                        static_cast<double>(now_.units - before_rise_.units);
    // A short rise may have begun well after the reading before it.
    const bool is_long = growth() >= static_cast<double>(allowance) / 2;
    rate_ = measured_rate_ = is_long ? rate : std::max(rate, measured_rate_);
    level_collections_ = 0;
  } else if (++level_collections_ > patience_) {
    rate_ /= 2;
    if (rate_ < measured_rate_ * forgotten_share) {
      rate_ = measured_rate_ = 0;
      patience_ = first_patience;
    }
  }
  lowest_ = now_.level;
  before_rise_ = now_;
  units_at_collection_ = now_.units;
}

}  // namespace tenure::internal
