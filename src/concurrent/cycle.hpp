// A concurrent collection of Old, from its first mark to its last sweep.
//
//   stage        does                                                      where
//   marking      marks from the roots, and rescans what has changed        beside the program, and in pauses
//   clearing     clears the soft and weak pointers to what is unreached    in pauses
//   selecting    selects every unreached finalizable object                in pauses
//   reviving     marks from those                                          in pauses
//   notifying    clears the phantom references to what is still unreached  in pauses
//   sweeping     frees the rest                                            beside the program, and in pauses
//
// It has no pauses of its own, but takes what time is left in those of young collections.
//
// WHY NO OBJECT IS LOST. Storing an unmarked object in an old one dirties a card, and each young collection
// passes the cards on to the marker. Roots have cards too. Marking ends in a pause in which the marker, given
// those cards, the stacks and every young object, runs out of work. No marked object then points at an
// unmarked one, and only a weak pointer leads to one. Until those are cleared, read_weak gives null for it.
// From then on whatever becomes old is marked.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include <tenure/stats.hpp>

#include "collect/collector.hpp"
#include "concurrent/old_marker.hpp"
#include "concurrent/old_sweeper.hpp"
#include "concurrent/weak_clearer.hpp"
#include "os/event.hpp"
#include "os/fair_mutex.hpp"
#include "os/race_detector.hpp"
#include "threads/world.hpp"

namespace tenure::internal {

class Cycle {
 public:
  enum class Stage : std::uint8_t { idle, marking, clearing, selecting, reviving, notifying, sweeping };

  Cycle(const Settings& settings, Space& space, Collector& collector);

  // It changes only in a pause.
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] bool has_marked() const { return stage_ > Stage::marking; }

  // ---- In a pause, after a young collection ----

  void begin(std::int64_t oldest_kept_timestamp, std::size_t expected_bytes);

  // Takes over the collection's cards, and works until the deadline if there is work that needs a pause. It
  // stops on reaching `sweeping` or `idle`. `may_doom` is false while cleanup has enough to do.
  void advance(os::Deadline deadline, bool may_doom);

  // One batch of the sweep. False if there is none.
  bool sweep_in_pause();

  // How many pauses in a row have been too short to end the marking, though it had caught up.
  [[nodiscard]] unsigned failed_endings() const { return failed_endings_; }

  // Once the stage is `sweeping`: memory beyond the target goes back to the system.
  void trim_to(TrimTarget target);

  // ---- In a pause, before a full collection ----

  // Leaves the stage `idle`. False if it came to nothing. Weak reads may have told the program of deaths
  // already, and then it first finishes the clearing.
  bool give_way();

  // ---- For a running thread, inside a RuntimeCall ----

  [[nodiscard]] bool has_work_beside_program() const {
    return has_own_work_.load(std::memory_order_relaxed) ||
           (stage_ == Stage::marking && marker_.helpers().has_work());
  }

  // A pause has failed to end the marking, which has caught up again since.
  [[nodiscard]] bool is_about_to_end_marking() const {
    return failed_endings_ != 0 && !has_work_beside_program();
  }

  // Of the marking or of the sweeping, on the scale of Pacer::due().
  [[nodiscard]] float progress() const { return progress_.load(std::memory_order_relaxed); }

  // With the mutex. Works until there is nothing more to do outside a pause, a pause is waiting, or
  // should_stop(). False if there was nothing, as when helpers have it all.
  template <class ShouldStop>
  bool work(ShouldStop should_stop) {
    const os::RacesOverlookedIf<true> overlooked;
    if (has_work_beside_program())
      has_own_work_.store(true, std::memory_order_relaxed);  // it may take theirs
    const bool has_worked = work_batch();
    while (has_worked && !World::get().is_stopping() && !should_stop() && work_batch()) {
    }
    publish();
    return has_worked;
  }

  // The same without the mutex, for the marking that can be shared.
  template <class ShouldStop>
  bool help(ShouldStop should_stop) {
    const os::RacesOverlookedIf<true> overlooked;
    return stage_ == Stage::marking &&
           marker_.helpers().help([&] { return World::get().is_stopping() || should_stop(); });
  }

  // For fork.
  template <class Visit>
  void for_each_mutex(Visit visit) {
    visit(mutex);
    marker_.helpers().for_each_mutex(visit);
  }

  os::FairMutex mutex;   // nobody parks while holding it
  ReferenceStats stats;  // so far

 private:
  // A fork holds a lock for each, and ThreadSanitizer follows only 64.
  static constexpr unsigned most_helpers = 16;

  bool work_batch();
  void publish();

  void take_stack_roots();
  bool bring_up_stacks();
  void try_to_end_marking(os::Deadline deadline);
  bool mark_root_cells(os::Deadline deadline);
  bool mark_from_roots(os::Deadline deadline);
  bool mark_until(os::Deadline deadline);
  bool mark_from_stirred_threads(os::Deadline deadline);
  void clear_what_cannot_wait();

  void settle_references(os::Deadline deadline);
  bool clear_batch();
  bool select_batch();
  bool notify_batch();
  void begin_sweeping();

  [[nodiscard]] ObjectFinder* doubts() const;
  [[nodiscard]] WeakClearer clearer();

  const Settings& settings_;
  Space& space_;
  Collector& collector_;
  WeakSightings weak_{space_.regions.commitment()};
  OldMarker marker_{space_, weak_, std::min(settings_.workers - 1, most_helpers)};
  OldSweeper sweeper_{space_, collector_.finder(), collector_.sweeper()};

  std::atomic<Stage> stage_{Stage::idle};  // a thread that waits for the work reads it even in a pause
  std::size_t expected_bytes_ = 0;
  std::size_t old_bytes_when_marked_ = 0;
  std::size_t root_batches_visited_ = 0;
  bool has_gone_round_roots_ = false;
  unsigned failed_endings_ = 0;
  std::size_t stack_cards_brought_up_ = 0;
  std::size_t next_item_ = 0;  // of the weak Roots, or of the finalizable objects
  os::MappedVector<void*> selected_;

  std::atomic<bool> has_own_work_{false};
  std::atomic<float> progress_{0};
};

}  // namespace tenure::internal
