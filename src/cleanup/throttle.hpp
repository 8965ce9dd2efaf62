// Keeps the threads that make work for cleanup from running ahead of it.
//
// Once cleanup is a whole collection behind, they may make an object only for each that it takes. But it may
// be waiting for a lock of theirs. So after a wait in vain they go free until the backlog has doubled, and
// then wait twice as long, in case it is merely slow.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace tenure::internal {

// In tasks, of which each destructor is one.
struct Backlog {
  std::size_t waiting;
  std::uint64_t taken;  // ever
};

// Callers serialise all use.
class Throttle {
 public:
  // Before a collection adds to the backlog.
  void note_pause(Backlog backlog) {
    is_late_ = backlog.waiting >= least_backlog;
    taken_at_pause_ = backlog.taken;
    made_ = 0;
    if (backlog.waiting != 0) return;
    free_until_ = 0;
    patience_ = first_patience;
  }

  void note_made(std::size_t objects) { made_ += objects; }

  // `is_heavy` if the backlog is too large even for one collection's. A quarter more has to be taken than is
  // made, so that it shrinks.
  [[nodiscard]] bool holds_back(Backlog backlog, bool is_heavy) const {
    const bool is_behind = is_heavy || (is_late_ && backlog.waiting >= least_backlog);
    return is_behind && is_worth_waiting(backlog) && made_ + made_ / 4 > backlog.taken - taken_at_pause_;
  }

  [[nodiscard]] bool is_worth_waiting(Backlog backlog) const { return backlog.waiting >= free_until_; }

  // How long to wait for the next task to be taken.
  [[nodiscard]] std::chrono::milliseconds patience() const { return patience_; }

  void note_vain_wait(Backlog backlog) {
    if (!is_worth_waiting(backlog)) return;  // another thread has said so
    free_until_ = 2 * backlog.waiting + 1;
    patience_ = std::min(2 * patience_, last_patience);
  }

 private:
  static constexpr std::size_t least_backlog = 64;
  static constexpr std::chrono::milliseconds first_patience{10};
  static constexpr std::chrono::milliseconds last_patience{320};

  bool is_late_ = false;
  std::uint64_t taken_at_pause_ = 0;
  std::size_t made_ = 0;
  std::size_t free_until_ = 0;
  std::chrono::milliseconds patience_ = first_patience;
};

}  // namespace tenure::internal
