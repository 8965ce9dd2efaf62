#include "policy/young_forecast.hpp"

#include <algorithm>
#include <utility>

#include "heap/address.hpp"

namespace tenure::internal {
namespace {

// A share of a last-level cache.
constexpr std::size_t cached_young_size = 10 * mib;

// Tracing a byte takes several times as long as allocating one, so this holds tracing to a few percent.
constexpr std::size_t allocated_per_survivor = 128;

// At this, tracing takes about as long as allocating.
constexpr std::size_t least_allocated_per_survivor = 8;

// The same for what a pause costs however little survives: stopping threads, and scanning roots and cards.
constexpr double running_time_per_pause_time = 32;

std::size_t scaled(std::size_t bytes, double factor) {
  constexpr double beyond_any_heap = 0x1p60;
  return static_cast<std::size_t>(std::min(static_cast<double>(bytes) * factor, beyond_any_heap));
}

}  // namespace

YoungForecast::YoungForecast(std::size_t initial_size)
    : smallest_size_(std::min(initial_size, cached_young_size)), wanted_size_(initial_size) {}

void YoungForecast::note_survival(std::size_t survived, std::size_t collected, std::size_t heap_size) {
  const std::size_t wanted =
      std::max({smallest_size_, wanted_size_ / 2, allocated_per_survivor * survived, size_worth_pause_});
  wanted_size_ = std::min(wanted, heap_size);
  // Memory once touched costs no more.
  const std::size_t persistent = std::min(survived, std::exchange(last_survived_, survived));
  size_worth_memory_ = std::max(size_worth_memory_, least_allocated_per_survivor * persistent);
  last_collected_ = collected;
  if (is_building()) size_worth_memory_ = heap_size;  // tracing on the way would free nothing
}

void YoungForecast::note_pause(const CollectionEvent& event, std::chrono::nanoseconds running_time) {
  if (running_time.count() <= 0) return;
  const double share = std::chrono::duration<double>(event.pause) / running_time;
  size_worth_pause_ = scaled(event.before.eden.capacity, running_time_per_pause_time * share);
}

}  // namespace tenure::internal
