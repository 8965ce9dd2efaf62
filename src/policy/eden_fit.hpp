// Fits young collections to the pause goal: how large Eden may be, and whether a trace is worth its time.
//
// Eden grows while its collections are well within the goal, and shrinks when they are not. If even then much
// survives, tracing is dearer than leaving the garbage to a concurrent collection. So some collections skip
// it, and more after each trial that shows the same.
#pragma once

#include <chrono>
#include <cstddef>

#include <tenure/stats.hpp>

#include "policy/pause_goal.hpp"

namespace tenure::internal {

class EdenFit {
 public:
  explicit EdenFit(PauseGoal goal);

  // For a young collection that came because Eden was full. Promoting all is the better bargain if more than
  // `break_even` of it survives.
  void note_traced(const CollectionEvent& event, std::chrono::nanoseconds running_time, double break_even);
  void note_overrun(const CollectionEvent& event);
  void note_skipped(const CollectionEvent& event);

  // For one that traced before Eden was full, which shows only what is too much.
  void note_early(const CollectionEvent& event);

  // The program has moved on from what the last trial showed.
  void resume_tracing() { skips_left_ = next_skips_ = 0; }

  [[nodiscard]] bool skips_trace() const { return skips_left_ != 0; }
  [[nodiscard]] std::size_t largest_eden() const { return skips_trace() ? trial_size_ : size_; }

 private:
  void resize(std::size_t size);
  void fit_trial_size(const CollectionEvent& event);
  void back_off();

  PauseGoal goal_;
  std::size_t trial_size_;
  std::size_t size_;
  unsigned skips_left_ = 0;
  unsigned next_skips_ = 0;
};

}  // namespace tenure::internal
