#include "policy/resource_watch.hpp"

#include <algorithm>
#include <utility>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

// A look takes about a hundredth of this, and a thread can touch a few megabytes in it.
constexpr std::chrono::microseconds look_interval{600};

// Opening a file takes a few times this. A program that is seen to open any gets four times the attention.
constexpr std::chrono::nanoseconds time_per_free_descriptor{250};

constexpr std::size_t least_young_bytes = 8 * mib;
constexpr std::size_t least_old_bytes = 24 * mib;

// However high the limit, an open file or socket costs someone something.
constexpr std::size_t usual_young_descriptors = 256;
constexpr std::size_t usual_old_descriptors = 2048;

}  // namespace

bool ResourceWatch::wants_look(std::size_t holders, os::Deadline now) {
  constexpr std::memory_order relaxed = std::memory_order_relaxed;
  const std::size_t count = holders_.fetch_add(holders, relaxed) + holders;
  return now >= look_time_.load(relaxed) || count >= look_count_.load(relaxed) ||
         (now >= busy_time_.load(relaxed) && count >= busy_count_.load(relaxed));
}

void ResourceWatch::note_look(const os::Footprint& footprint, std::size_t heap_resident, os::Deadline now) {
  const std::size_t holders = holders_.load(std::memory_order_relaxed);
  outside_ = footprint.bytes_outside(heap_resident);
  young_.observe(outside_, holders);

  descriptor_limit_ = footprint.descriptor_limit;
  const bool opens_descriptors = std::exchange(descriptors_, footprint.descriptors) != footprint.descriptors;
  if (!std::exchange(has_looked_, true)) {
    first_outside_ = outside_;
    old_.observe(outside_, survivors_);
    settled_descriptors_ = descriptors_after_full_ = descriptors_;
  }
  settled_descriptors_ = std::min(settled_descriptors_, descriptors_);
  descriptors_after_full_ = std::min(descriptors_after_full_, descriptors_);

  constexpr std::memory_order relaxed = std::memory_order_relaxed;
  const std::size_t free = free_above(descriptors_) / (opens_descriptors ? 4 : 1);
  look_time_.store(wants_young() ? now : now + look_interval, relaxed);
  look_count_.store(young_.units_when_due(young_rule()), relaxed);
  busy_time_.store(now + time_per_free_descriptor * static_cast<std::int64_t>(free), relaxed);
  busy_count_.store(holders + free / 8, relaxed);
  longest_stride_.store(std::clamp<std::size_t>(free / 8, 1, most_holders_per_stride), relaxed);
}

void ResourceWatch::note_collection(const CollectionEvent& event) {
  old_used_ = event.after.old.used;
  if (!has_looked_) return;
  const std::size_t left = subtract_or_zero(holders_.load(std::memory_order_relaxed), dead_);
  const auto settle = [&](GrowthGauge& gauge, GrowthGauge::Rule rule, Tally& tally) {
    tally = {left, dead_, dead_ != tally.dead};
    gauge.note_collection(rule, tally.has_found_dead);
  };
  if (!event.is_concurrent) settle(young_, young_rule(), after_young_);
  look_count_.store(young_.units_when_due(young_rule()), std::memory_order_relaxed);

  survivors_ += subtract_or_zero(left, most_left_);
  most_left_ = std::max(left, most_left_);
  old_.observe(outside_, survivors_);
  if (event.kind != CollectionKind::full) return;
  settle(old_, old_rule(), after_full_);
  most_left_ = left;
  descriptors_after_full_ = settled_descriptors_ = descriptors_;
}

bool ResourceWatch::wants_descriptors_back() const {
  const std::size_t allowance = std::min(free_above(settled_descriptors_) / 4,
                                         std::max(usual_young_descriptors, settled_descriptors_ / 4));
  return descriptors_ > settled_descriptors_ + allowance;
}

bool ResourceWatch::wants_young() const {
  return wants_descriptors_back() || young_.pressure(young_rule()) >= 1;
}

float ResourceWatch::old_descriptor_pressure() const {
  const std::size_t allowance = std::min(free_above(descriptors_after_full_) / 3 * 2,
                                         std::max(usual_old_descriptors, descriptors_after_full_));
  return static_cast<float>(settled_descriptors_ - descriptors_after_full_) /
         static_cast<float>(allowance + 1);
}

std::size_t ResourceWatch::outside_growth() const {
  return static_cast<std::size_t>(std::max<std::int64_t>(outside_ - first_outside_, 0));
}

double ResourceWatch::bytes_of(std::size_t holders) const {
  return static_cast<double>(first_outside_) + young_.rate() * static_cast<double>(holders);
}

// With these two shares, the outside bytes come to nearly twice what is alive. The heap has a share since its
// resident size is known only roughly.
GrowthGauge::Rule ResourceWatch::young_rule() const {
  return {std::max(least_young_bytes, old_used_ / 16),
          after_young_.has_found_dead || after_full_.has_found_dead ? 0.125 : 0.25,
          bytes_of(after_young_.holders)};
}

GrowthGauge::Rule ResourceWatch::old_rule() const {
  return {std::max(least_old_bytes, old_used_ / 2), after_full_.has_found_dead ? 0.35 : 0.5,
          bytes_of(after_full_.holders)};
}

std::size_t ResourceWatch::free_above(std::size_t descriptors) const {
  return subtract_or_zero(descriptor_limit_, descriptors);
}

}  // namespace tenure::internal
