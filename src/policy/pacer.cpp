#include "policy/pacer.hpp"

#include <algorithm>

#include "policy/native_ledger.hpp"

namespace tenure::internal {
namespace {

// Less native memory than this is not worth a collection, however small the heap.
constexpr std::size_t least_native_for_full = 32 * mib;

// So that a marking ends even if Old stops growing.
constexpr std::size_t most_heaps_per_marking = 16;

float ratio(std::size_t part, std::size_t whole) {
  return static_cast<float>(part) / static_cast<float>(whole);
}

}  // namespace

// It gets the allowance that the heap's own objects have: as much again as there is.
float Pacer::native_pressure() const {
  const NativeLedger::Growth growth = native_ledger.growth();
  return ratio(growth.since_full,
               std::max({least_native_for_full, growth.left_by_full, space_.usage.capacity()}));
}

// On the same scale. Undeclared memory may go beyond its allowance, since that brings no long pause.
float Pacer::resource_pressure() const {
  return std::max(resources_.old_memory_pressure() / 1.5F, resources_.old_descriptor_pressure());
}

bool Pacer::wants_start(std::size_t request, std::size_t earliness) const {
  if (const std::optional<unsigned> percent = settings_.options.initiating_heap_occupancy_percent)
    return space_.usage.old.used + request >= sizing_.total() / 100 * *percent;
  if (is_held_back_ || !sizing_.suits_concurrent()) return false;
  if (native_pressure() > 0.5F || is_pressed_by_resources()) return true;

  const std::size_t room = subtract_or_zero(sizing_.old_limit(), sizing_.live_after_full());
  const std::size_t runway = last_need_ ? std::clamp(2 * *last_need_, room / 8, room / 2) : room / 3;
  return old_taken() + request + std::min(earliness * runway, room - room / 4) >= sizing_.old_limit();
}

std::size_t Pacer::begin_marking() {
  is_sweeping_ = false;
  allocated_at_start_ = space_.allocated_bytes;
  resource_pressure_at_start_ = std::max(resource_pressure(), 0.5F);  // it may have come in one leap
  start_ = position();
  runway_ = std::max(subtract_or_zero(sizing_.old_limit(), start_), sizing_.total() / 64);
  update();
  const std::size_t live = sizing_.live_after_full();
  const std::size_t used = space_.usage.old.used;
  return live == 0 ? used : std::min(used, live + live / 4);
}

// Until it is done, threads fill fresh memory though there are holes.
void Pacer::begin_sweeping() {
  last_need_ = has_held_up_.exchange(false) ? std::max(taken_, runway_) : taken_;
  const std::size_t unused = subtract_or_zero(sizing_.total(), space_.regions.held_bytes());
  is_sweeping_ = true;
  start_ = position();
  runway_ = std::max(unused / 2, sizing_.total() / 32);
  update();
}

void Pacer::end() {
  runway_ = 0;
  update();
}

void Pacer::update(std::size_t request) {
  float due = 0;
  if (runway_ != 0) {
    const std::size_t allocated = subtract_or_zero(space_.allocated_bytes, allocated_at_start_);
    taken_ = subtract_or_zero(position() + request, start_);
    due = std::max({ratio(taken_, runway_), ratio(allocated, most_heaps_per_marking * sizing_.total()),
                    4 * (native_pressure() - 0.5F), 4 * (resource_pressure() - resource_pressure_at_start_)});
  }
  due_.store(due, std::memory_order_relaxed);
}

std::size_t Pacer::position() const { return is_sweeping_ ? space_.allocated_bytes : old_taken(); }

}  // namespace tenure::internal
