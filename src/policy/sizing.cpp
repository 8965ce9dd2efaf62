#include "policy/sizing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heap/address.hpp"
#include "heap/build_kinds.hpp"
#include "policy/pause_goal.hpp"

namespace tenure::internal {
namespace {

// For a goal of one millisecond: about as much as a full collection traces in that time.
constexpr std::size_t old_within_goal = 4 * mib;

// About what a thread can allocate between two ticks.
constexpr std::size_t most_stretch = 32 * mib;

// Marking costs by the object, so larger ones need less room to make it rare. And it is beside these that
// malloc has as little overhead as Tenure.
constexpr std::size_t dear_object_size = 48;

// Even after collect(), so that the program goes on in memory that it has touched.
constexpr std::size_t least_needed_total = 8 * mib;

// A survivor space that has shrunk is too small to show whether ageing pays again.
constexpr unsigned collections_per_trial_of_ageing = 32;

// The capacity in which `used` leaves `free_percent` free.
std::size_t capacity_leaving(std::size_t used, unsigned free_percent, std::size_t limit) {
  return free_percent >= 100 ? limit : std::min(limit, used * 100 / (100 - free_percent));
}

}  // namespace

void PaddedAverage::add(std::size_t sample) {
  samples_ = std::min(samples_ + 1, 10U);
  const unsigned percent = 100 / samples_;
  const double weight = percent / 100.0;
  const auto value = static_cast<double>(sample);
  average_ += weight * (value - average_);
  if (sample != 0) deviation_ += weight * (std::abs(value - average_) - deviation_);
}

Sizing::Sizing(const Settings& settings, HeapUsage& usage, const std::size_t& opaque_bytes)
    : settings_(settings),
      usage_(usage),
      opaque_bytes_(opaque_bytes),
      nominal_young_(settings.initial_young),
      nominal_old_(settings.initial_heap - settings.initial_young),
      needed_total_(total()),
      forecast_(settings.initial_young) {
  divide(0);
  is_in_long_first_eden_ = !settings.young_is_fixed;
}

// Promotion needs no memory, so an adaptive Old can take whatever the survivor space does not.
std::size_t Sizing::promotion_room() const {
  return subtract_or_zero(settings_.max_heap - (settings_.young_is_fixed ? settings_.max_young : 0),
                          usage_.old.used);
}

bool Sizing::young_collection_is_safe() const {
  const std::size_t young_used = usage_.eden.used + usage_.survivor.used;
  return promotion_room() >=
         (settings_.options.handle_promotion_failure ? std::min(young_used, promoted_.padded()) : young_used);
}

// Below this, young collections come so often that a full one is the better bargain.
std::size_t Sizing::smallest_worthwhile_young() const {
  return settings_.young_is_fixed ? nominal_young_
                                  : std::min({nominal_young_, (total() - live_after_full_) / 3, eden_limit_});
}

std::size_t Sizing::room_for_old() const {
  return settings_.young_is_fixed ? nominal_old_ : total() - smallest_worthwhile_young();
}

std::size_t Sizing::old_limit() const {
  return room_for_old() - subtract_or_zero(room_for_old(), live_after_full_) / 8;
}

bool Sizing::is_nearly_full() const { return live_after_full_ > room_for_old() - room_for_old() / 6; }

// A fixed young generation may take as long to collect as Old does at the same size.
bool Sizing::suits_concurrent() const {
  const std::size_t within_goal =
      std::max(PauseGoal(settings_).scale(old_within_goal), settings_.young_is_fixed ? nominal_young_ : 0);
  return usage_.old.used > opaque_bytes_ + within_goal && !is_nearly_full();
}

// False if it cannot grow enough, or should not.
bool Sizing::grow_for(std::size_t old_used) {
  if (!suits_concurrent()) return false;
  const std::size_t limit = settings_.max_heap - settings_.max_young;
  while (old_used > room_for_old() && nominal_old_ < limit) {
    nominal_old_ = std::min(limit, align_up(nominal_old_ + nominal_old_ / 16 + 1, space_alignment));
    resize_young();
  }
  needed_total_ = total();
  return old_used <= room_for_old();
}

bool Sizing::after_young(std::size_t promoted_bytes, const SurvivorFate& survivors) {
  is_in_long_first_eden_ = false;
  if (forecast_.is_building()) {
    ageing_ = Ageing::is_futile;
  } else if (survivors.before >= space_alignment) {
    ageing_ = survivors.still_alive > survivors.before / 4 * 3 ? Ageing::is_futile : Ageing::pays;
  } else if (ageing_ == Ageing::pays || ++collections_since_verdict_ % collections_per_trial_of_ageing == 0) {
    ageing_ = Ageing::unknown;
  }
  promoted_.add(promoted_bytes);
  survived_.add(promoted_bytes + usage_.survivor.used);
  const std::size_t old_used = usage_.old.used;
  if (old_used <= (settings_.young_is_fixed ? usage_.old.capacity : room_for_old()) || grow_for(old_used)) {
    if (!settings_.young_is_fixed || old_used > usage_.old.capacity) divide(old_used);
    return true;
  }
  usage_.old.capacity = std::max(usage_.old.capacity, old_used);
  return false;
}

std::size_t Sizing::least_total() const {
  return settings_.initial_heap_is_explicit ? settings_.initial_heap : 0;
}

std::size_t Sizing::idle_total() const { return std::max(usage_.used() + usage_.used() / 8, least_total()); }

void Sizing::after_full(std::size_t request, std::size_t mean_size) {
  mean_size_ = mean_size;
  is_in_long_first_eden_ = false;
  live_after_full_ = usage_.old.used;
  const std::size_t wanted = usage_.old.used + request;
  const std::size_t used = wanted <= settings_.max_heap ? wanted : usage_.old.used;
  resize_old(used);
  resize_young();
  needed_total_ = std::min(needed_total_, total());
  divide(used);
}

void Sizing::resize_young() {
  std::size_t by_ratio = nominal_old_ / settings_.new_ratio;
  if (settings_.is_frugal && mean_size_ > dear_object_size)
    by_ratio = by_ratio / mean_size_ * dear_object_size;
  by_ratio = align_down(by_ratio, space_alignment);
  const bool old_is_at_limit = nominal_old_ == settings_.max_heap - settings_.max_young;
  nominal_young_ = old_is_at_limit ? settings_.max_young
                                   : std::clamp(by_ratio, settings_.initial_young, settings_.max_young);
}

void Sizing::resize_old(std::size_t used) {
  const Options& options = settings_.options;
  const std::size_t initial = settings_.initial_heap - settings_.initial_young;
  const std::size_t limit = settings_.max_heap - settings_.max_young;
  const std::size_t smallest = std::max(initial, capacity_leaving(used, options.min_heap_free_ratio, limit));
  const std::size_t largest_for_use = capacity_leaving(used, options.max_heap_free_ratio, limit);
  const std::size_t largest = std::max(initial, largest_for_use);
  const unsigned shrink_percent = std::exchange(shrink_percent_, 0);
  needed_total_ =
      std::max({largest_for_use + largest_for_use / settings_.new_ratio, least_total(), least_needed_total});

  if (nominal_old_ < smallest) {
    if (smallest - nominal_old_ >= options.min_heap_delta_bytes || nominal_old_ < used) {
      nominal_old_ = std::min(limit, align_up(smallest, space_alignment));
    }
  } else if (nominal_old_ > largest) {
    // In steps, since a program that calls collect() between two phases will soon want the room again.
    shrink_percent_ = shrink_percent == 0 ? 10 : std::min(4 * shrink_percent, 100U);
    const std::size_t excess =
        (nominal_old_ - largest) * (options.shrink_heap_in_steps ? shrink_percent : 100) / 100;
    if (excess >= options.min_heap_delta_bytes)
      nominal_old_ = align_up(nominal_old_ - excess, space_alignment);
  }
}

bool Sizing::make_room_in_old(std::size_t request) {
  const std::size_t old_used = usage_.old.used + request;
  if (old_used > room_for_old() ? !grow_for(old_used) : settings_.young_is_fixed) return false;
  divide(old_used);
  if (usage_.eden.used <= usage_.eden.capacity) return true;
  divide(usage_.old.used);
  return false;
}

void Sizing::end_first_eden_early() {
  if (!is_in_long_first_eden() || usage_.eden.used < eden_limit_) return;
  usage_.old.capacity += usage_.eden.capacity - usage_.eden.used;
  usage_.eden.capacity = usage_.eden.used;
}

bool Sizing::stretch_eden(std::size_t bytes) {
  const std::size_t room = subtract_or_zero(usage_.old.capacity, usage_.old.used);
  if (settings_.young_is_fixed || stretched_by_ + bytes > std::min(room / 4, most_stretch)) return false;
  lend_to_eden(bytes);
  return true;
}

std::size_t Sizing::loan_for_buffers(std::size_t size) const {
  constexpr std::size_t buffers_per_eden = 8;
  if (settings_.young_is_fixed ||
      size < std::max(mib, subtract_or_zero(usage_.eden.capacity, stretched_by_) / 4))
    return 0;
  const std::size_t room = subtract_or_zero(usage_.old.capacity, usage_.old.used) + stretched_by_;
  return std::min({buffers_per_eden * size, nominal_young_, room / 2});
}

void Sizing::lend_for_buffer(std::size_t size) {
  if (stretched_by_ + size <= loan_for_buffers(size)) lend_to_eden(size);
}

void Sizing::lend_to_eden(std::size_t bytes) {
  stretched_by_ += bytes;
  usage_.eden.capacity += bytes;
  usage_.old.capacity -= bytes;
}

bool Sizing::old_stays_full(std::size_t request) const {
  const std::size_t limit = settings_.max_heap - settings_.max_young;
  return settings_.young_is_fixed && live_after_full_ + request > limit - limit / 8;
}

// Tracing survivors again and again is worth it only if they die young.
std::size_t Sizing::survivor_size(std::size_t young) const {
  std::size_t size = young / (settings_.survivor_ratio + 2);
  if (!settings_.survivor_is_fixed && !settings_.young_is_fixed) {
    if (ageing_ == Ageing::is_futile) {
      if (young >= eden_limit_) return align_down(young / 128, word_size);  // the pause has no time to spare
      size = std::max(young / 128, std::min(size, mib));
    } else if (ageing_ == Ageing::pays) {
      size = std::max(size, std::min(std::max(survived_.padded(), 2 * forecast_.last_survived()), young / 4));
    }
  }
  return young < 3 * space_alignment ? 0 : std::max(align_down(size, space_alignment), space_alignment);
}

// Even a fixed young generation gives way to what a full collection could not fit in Old.
void Sizing::divide(std::size_t old_used) {
  const std::size_t free = subtract_or_zero(total(), old_used);
  const std::size_t wanted =
      settings_.young_is_fixed
          ? nominal_young_
          : std::min(forecast_.wanted_size(), std::max(nominal_young_, forecast_.size_worth_memory()));
  const std::size_t limit = settings_.young_is_fixed ? free : std::min(eden_limit_, free);
  const std::size_t young = std::min({wanted, free, limit + std::max(limit / 4, 2 * space_alignment)});
  stretched_by_ = 0;
  to_space_ = survivor_size(young);
  usage_.survivor.capacity = std::max(to_space_, usage_.survivor.used);
  usage_.eden.capacity = std::min(eden_size(young, free), limit);
  usage_.old.capacity = total() - young;
}

std::size_t Sizing::eden_size(std::size_t young, std::size_t free) const {
  const std::size_t beside_two_spaces = subtract_or_zero(young, usage_.survivor.capacity + to_space_);
  if (young <= nominal_young_) return beside_two_spaces;
  // On a loan from Old, Eden also takes the space that survivors are not copied to. But it leaves a sixth of
  // the heap untouched, which makes up for the side tables.
  const std::size_t size = beside_two_spaces + (build_kinds.objects_move() ? 0 : to_space_);
  const std::size_t untouched = total() / 6 + usage_.survivor.used;
  return std::min(size, std::max(nominal_young_, subtract_or_zero(free, untouched)));
}

unsigned tenuring_threshold(const CollectionEvent& event, unsigned max_threshold) {
  std::size_t total = 0;
  for (unsigned age = 1; age <= max_age && age < max_threshold; ++age) {
    total += event.survivor_bytes_by_age[age];
    if (total > event.desired_survivor_bytes) return age;
  }
  return max_threshold;
}

}  // namespace tenure::internal
