#include "policy/eden_fit.hpp"

#include <algorithm>

namespace tenure::internal {
namespace {

// For a goal of one millisecond. Beyond the largest, undoing a trace that ran out of time would overshoot.
constexpr std::size_t usual_trial_size = 8 * mib;
constexpr std::size_t largest_size = 32 * mib;

constexpr std::size_t smallest_size = 256 * kib;

// Promoting all would spread so few survivors over every page of the heap.
constexpr double sparse_survival = 1.0 / 16;

// A trial that fails takes most of a pause, and this makes that a few percent of the time.
constexpr unsigned most_skips = 16;

// The other phases take as long whatever the size.
std::chrono::nanoseconds cost_of(const CollectionEvent& event) {
  return event.phases.tracing + event.phases.references + event.phases.sweeping;
}

}  // namespace

EdenFit::EdenFit(PauseGoal goal)
    : goal_(goal), trial_size_(std::max(goal.scale(usual_trial_size), smallest_size)), size_(trial_size_) {}

void EdenFit::note_traced(const CollectionEvent& event, std::chrono::nanoseconds running_time,
                          double break_even) {
  const std::chrono::nanoseconds cost = cost_of(event);
  const std::size_t collected = event.before.eden.used + event.before.survivor.used;
  const std::size_t survived = event.promoted_bytes + event.after.survivor.used;
  const double survival = static_cast<double>(survived) / static_cast<double>(collected + 1);
  const bool is_dear =
      survival > break_even || (survival > sparse_survival && cost > 2 * break_even * running_time);

  const std::size_t eden = event.before.eden.capacity;
  if (cost > goal_.share(0.55)) {
    resize(eden - eden / (cost > goal_.share(1) ? 2 : 8));
  } else if (cost < goal_.share(0.4)) {
    resize(std::clamp(2 * eden, size_, size_ + size_ / 4));  // but not far beyond what has been tried
  }

  if (!is_dear || cost < goal_.share(0.1)) {
    next_skips_ /= 2;
    return;
  }
  back_off();
  size_ = std::max(size_, trial_size_);  // objects may merely lack the time to die
}

void EdenFit::note_overrun(const CollectionEvent& event) {
  const std::size_t half = event.before.eden.capacity / 2;
  resize(half >= smallest_size ? half : trial_size_);
  fit_trial_size(event);
  back_off();
}

void EdenFit::note_skipped(const CollectionEvent& event) {
  fit_trial_size(event);
  --skips_left_;
}

void EdenFit::note_early(const CollectionEvent& event) {
  if (cost_of(event) > goal_.share(1)) resize(std::min(size_, event.before.eden.used));
}

// Promoting all is quick, unless each object has to be looked at: for a Field in a variant, say.
void EdenFit::fit_trial_size(const CollectionEvent& event) {
  const std::chrono::nanoseconds cost = event.phases.sweeping;
  const auto eden = static_cast<double>(std::min(event.before.eden.capacity, trial_size_));
  if (cost > goal_.share(0.6)) {
    const double share = std::max(0.125, std::chrono::duration<double>(goal_.share(0.4)) / cost);
    trial_size_ = static_cast<std::size_t>(eden * share);
    resize(std::min(size_, trial_size_));
  } else if (cost < goal_.share(0.2)) {
    trial_size_ = std::min(2 * trial_size_, goal_.scale(usual_trial_size));
  }
  trial_size_ = std::max(trial_size_, smallest_size);
}

void EdenFit::resize(std::size_t size) {
  size_ = std::max(std::min(size, goal_.scale(largest_size)), smallest_size);
}

void EdenFit::back_off() {
  skips_left_ = next_skips_;
  next_skips_ = std::min(2 * next_skips_ + 1, most_skips);
}

}  // namespace tenure::internal
