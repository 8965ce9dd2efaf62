#include "policy/resource_watch.hpp"

#include <algorithm>
#include <utility>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

// A look takes about a hundredth of this, and a thread can touch a few megabytes in it.
constexpr std::chrono::microseconds look_interval{600};

// No system call gives a descriptor in much less than four times this.
constexpr std::chrono::nanoseconds time_per_free_descriptor{250};

constexpr std::size_t most_holders_per_stride = 128;

constexpr std::size_t least_young_bytes = 4 * mib;
constexpr std::size_t least_old_bytes = 16 * mib;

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

void ResourceWatch::note_look(const os::Footprint& footprint, std::size_t heap_resident, std::size_t old_used,
                              os::Deadline now) {
  const std::size_t holders = holders_.load(std::memory_order_relaxed);
  outside_ = static_cast<std::int64_t>(footprint.private_bytes) - static_cast<std::int64_t>(heap_resident);
  old_used_ = old_used;
  young_.observe(outside_, holders);

  descriptor_limit_ = footprint.descriptor_limit;
  descriptors_ = footprint.descriptors;
  if (!std::exchange(has_looked_, true)) {
    old_.observe(outside_, promoted_bytes_);
    settled_descriptors_ = descriptors_after_full_ = descriptors_;
  }
  settled_descriptors_ = std::min(settled_descriptors_, descriptors_);
  descriptors_after_full_ = std::min(descriptors_after_full_, descriptors_);

  constexpr std::memory_order relaxed = std::memory_order_relaxed;
  const std::size_t free = free_above(descriptors_);
  look_time_.store(wants_young() ? now : now + look_interval, relaxed);
  look_count_.store(young_.units_when_due(young_allowance()), relaxed);
  busy_time_.store(now + time_per_free_descriptor * static_cast<std::int64_t>(free), relaxed);
  busy_count_.store(holders + free / 8, relaxed);
  longest_stride_.store(std::clamp<std::size_t>(free / 8, 1, most_holders_per_stride), relaxed);
}

void ResourceWatch::note_collection(const CollectionEvent& event) {
  promoted_bytes_ += event.promoted_bytes;
  if (!has_looked_) return;
  if (!event.is_concurrent) young_.note_collection(young_allowance());
  look_count_.store(young_.units_when_due(young_allowance()), std::memory_order_relaxed);
  old_.observe(outside_, promoted_bytes_);
  if (event.kind != CollectionKind::full) return;
  old_.note_collection(old_allowance());
  descriptors_after_full_ = settled_descriptors_ = descriptors_;
}

bool ResourceWatch::wants_descriptors_back() const {
  const std::size_t allowance = std::min(free_above(settled_descriptors_) / 4,
                                         std::max(usual_young_descriptors, settled_descriptors_ / 4));
  return descriptors_ > settled_descriptors_ + allowance;
}

bool ResourceWatch::wants_young() const {
  return wants_descriptors_back() || young_.pressure(young_allowance()) >= 1;
}

float ResourceWatch::old_descriptor_pressure() const {
  const std::size_t allowance = std::min(free_above(descriptors_after_full_) / 3 * 2,
                                         std::max(usual_old_descriptors, descriptors_after_full_));
  return static_cast<float>(settled_descriptors_ - descriptors_after_full_) /
         static_cast<float>(allowance + 1);
}

std::size_t ResourceWatch::outside_bytes() const {
  return static_cast<std::size_t>(std::max<std::int64_t>(outside_, 0));
}

// The outside bytes include the garbage, so with these two shares they come to twice what is alive. The heap
// has a share since its resident size is known only roughly.
std::size_t ResourceWatch::young_allowance() const {
  return std::max({least_young_bytes, outside_bytes() / 6, old_used_ / 16});
}

std::size_t ResourceWatch::old_allowance() const {
  return std::max({least_old_bytes, outside_bytes() / 3, old_used_ / 2});
}

std::size_t ResourceWatch::free_above(std::size_t descriptors) const {
  return subtract_or_zero(descriptor_limit_, descriptors);
}

}  // namespace tenure::internal
