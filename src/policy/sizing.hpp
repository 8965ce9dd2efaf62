// How large the heap and its generations are, and when a young collection is worth trying.
//
// The heap's *nominal* sizes follow HotSpot's Serial collector: after each full collection Old grows or
// shrinks to keep its free share between MinHeapFreeRatio and MaxHeapFreeRatio, and the young generation
// follows by NewRatio. Within that total, unless a flag fixes it, the young generation takes what the
// YoungForecast wants, Old can spare and the pause goal allows. The survivor spaces grow while objects die in
// them, and shrink while they do not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <tenure/stats.hpp>

#include "options/settings.hpp"
#include "policy/young_forecast.hpp"

namespace tenure::internal {

// A decaying average plus three decaying deviations: an estimate that is rarely too low.
class PaddedAverage {
 public:
  void add(std::size_t sample);
  [[nodiscard]] std::size_t average() const { return static_cast<std::size_t>(average_); }
  [[nodiscard]] std::size_t padded() const { return static_cast<std::size_t>(average_ + 3 * deviation_); }

 private:
  unsigned samples_ = 0;
  double average_ = 0;
  double deviation_ = 0;
};

// What became of the survivor space's objects in a young collection.
struct SurvivorFate {
  std::size_t before = 0;
  std::size_t still_alive = 0;
};

// Sets the capacities in `usage` from what is used there.
class Sizing {
 public:
  // `opaque_bytes` is what the large objects without slots take, which cost nothing to trace.
  Sizing(const Settings& settings, HeapUsage& usage, const std::size_t& opaque_bytes);

  [[nodiscard]] std::size_t live_after_full() const { return live_after_full_; }
  [[nodiscard]] std::size_t to_space() const { return to_space_; }

  // The bytes that a young collection may promote, with Old fully grown.
  [[nodiscard]] std::size_t promotion_room() const;

  // The promotion guarantee.
  [[nodiscard]] bool young_collection_is_safe() const;

  // Tell it of a collection before after_young() or after_full(), which act on it.
  YoungForecast& forecast() { return forecast_; }
  [[nodiscard]] const YoungForecast& forecast() const { return forecast_; }

  // False if Old has outgrown its share, so that a full collection should follow. Where a concurrent one
  // would do, the heap rather grows.
  [[nodiscard]] bool after_young(std::size_t promoted_bytes, const SurvivorFate& survivors = {});

  // `request` is an allocation that is waiting for room in Old. `mean_size` is that of the live objects.
  void after_full(std::size_t request, std::size_t mean_size = 0);

  // The next after_full() gives up all the excess at once.
  void shrink_without_steps() { shrink_percent_ = 100; }

  // What stays resident in any case, and in an idle program.
  [[nodiscard]] std::size_t least_total() const;
  [[nodiscard]] std::size_t idle_total() const;

  // Takes back what the young generation borrowed and has not used, or grows the heap as after_young()
  // does. False if that is not enough.
  bool make_room_in_old(std::size_t request);

  // From the next division on. It does not apply to a fixed young generation.
  void limit_eden(std::size_t bytes) { eden_limit_ = bytes; }
  // In a pause, with Eden empty. It keeps the room that Old has for `request`.
  void divide_again(std::size_t request) {
    divide(usage_.old.used + (usage_.old.used + request <= usage_.old.capacity ? request : 0));
  }

  // The first Eden is laid out by the ratios, and cut down to the limit once it has been filled that far.
  void end_first_eden_early();
  // Needs no lock.
  [[nodiscard]] bool is_in_long_first_eden() const { return is_in_long_first_eden_; }

  // Puts the next collection off by lending Eden some of Old's room. False if it has had enough, or cannot
  // be.
  bool stretch_eden(std::size_t bytes);

  // A buffer costs a young collection nothing, so an adaptive Eden borrows the room for a few that are large
  // beside it. The first is true if it would for one.
  [[nodiscard]] bool has_loan_for_buffer(std::size_t size) const { return size <= loan_for_buffers(size); }
  void lend_for_buffer(std::size_t size);

  // What Old should hold at most, which leaves a margin for holes that are too small to fill.
  [[nodiscard]] std::size_t old_limit() const;

  // Collections would come so often, and free so little, that the pause goal has to give way.
  [[nodiscard]] bool is_nearly_full() const;

  // Old has too much to trace within the goal, and has the room for another way.
  [[nodiscard]] bool suits_concurrent() const;

  // Whether the last full collection left a fixed Old next to no room, so that pretenuring would bring on one
  // after another.
  [[nodiscard]] bool old_stays_full(std::size_t request) const;

  [[nodiscard]] std::size_t total() const { return nominal_old_ + nominal_young_; }

  // What the heap would shrink to if it did so at once, or total() if it is not too large.
  [[nodiscard]] std::size_t needed_total() const { return needed_total_; }

 private:
  enum class Ageing : std::uint8_t { unknown, pays, is_futile };

  [[nodiscard]] std::size_t survivor_size(std::size_t young) const;
  [[nodiscard]] std::size_t eden_size(std::size_t young, std::size_t free) const;
  [[nodiscard]] std::size_t loan_for_buffers(std::size_t size) const;
  void lend_to_eden(std::size_t bytes);
  void resize_old(std::size_t used);
  void resize_young();
  bool grow_for(std::size_t old_used);
  [[nodiscard]] std::size_t room_for_old() const;
  void divide(std::size_t old_used);
  [[nodiscard]] std::size_t smallest_worthwhile_young() const;

  const Settings& settings_;
  HeapUsage& usage_;
  const std::size_t& opaque_bytes_;
  std::size_t nominal_young_;
  std::size_t nominal_old_;
  std::size_t needed_total_;
  std::size_t eden_limit_ = std::numeric_limits<std::size_t>::max();
  std::size_t stretched_by_ = 0;
  unsigned collections_since_verdict_ = 0;  // on ageing
  std::size_t to_space_ = 0;
  std::size_t live_after_full_ = 0;
  std::size_t mean_size_ = 0;
  unsigned shrink_percent_ = 0;
  bool is_in_long_first_eden_ = false;  // changes only in a pause
  Ageing ageing_ = Ageing::unknown;
  YoungForecast forecast_;
  PaddedAverage promoted_;
  PaddedAverage survived_;
};

// The age at which the next young collection promotes, given what the last one left in the survivor space.
unsigned tenuring_threshold(const CollectionEvent& event, unsigned max_threshold);

}  // namespace tenure::internal
