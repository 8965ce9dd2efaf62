// Whether dead objects may be holding too much outside the heap: memory that nobody has declared, or
// descriptors. Threads that make *holders*, which are objects with a destructor or a finalizer, look at the
// process now and then and report here.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include <tenure/stats.hpp>

#include "os/event.hpp"
#include "os/footprint.hpp"
#include "policy/growth_gauge.hpp"

namespace tenure::internal {

inline constexpr std::size_t most_holders_per_stride = 127;

class ResourceWatch {
 public:
  // ---- Without a lock ----

  // Counts these holders. True if it is time for a look.
  bool wants_look(std::size_t holders, os::Deadline now);

  // The most that a thread should make before it asks again.
  [[nodiscard]] std::size_t longest_stride() const { return longest_stride_.load(std::memory_order_relaxed); }

  // ---- With the space's mutex, or in a pause ----

  // `heap_resident` is the heap's part of the footprint. While a collection is wanted, every thread is to
  // look.
  void note_look(const os::Footprint& footprint, std::size_t heap_resident, os::Deadline now);

  // A young collection for descriptors has been cleaned up, so those of the last look are alive or old.
  void settle_descriptors() { settled_descriptors_ = descriptors_; }

  void note_dead(std::size_t holders) { dead_ += holders; }

  // Also at the end of a concurrent one.
  void note_collection(const CollectionEvent& event);

  // From the first holder to the last look.
  [[nodiscard]] std::size_t outside_growth() const;

  [[nodiscard]] bool wants_descriptors_back() const;
  [[nodiscard]] bool wants_young() const;
  [[nodiscard]] bool is_short_of_descriptors() const {
    return free_above(descriptors_) < descriptor_limit_ / 4;
  }

  // Of what young collections have left, in units of what calls for a collection of Old.
  [[nodiscard]] float old_memory_pressure() const { return old_.pressure(old_rule()); }
  [[nodiscard]] float old_descriptor_pressure() const;

 private:
  [[nodiscard]] double bytes_of(std::size_t holders) const;
  [[nodiscard]] GrowthGauge::Rule young_rule() const;
  [[nodiscard]] GrowthGauge::Rule old_rule() const;
  [[nodiscard]] std::size_t free_above(std::size_t descriptors) const;

  // A look is due at one time, at one count, or once both `busy_` ones have been reached.
  std::atomic<std::size_t> holders_{0};
  std::atomic<os::Deadline> look_time_{};
  std::atomic<std::size_t> look_count_{0};
  std::atomic<os::Deadline> busy_time_{};
  std::atomic<std::size_t> busy_count_{0};
  std::atomic<std::size_t> longest_stride_{1};

  // What a generation's last collection has left.
  struct Tally {
    std::size_t holders = 0;
    std::size_t dead = 0;  // ever, so far
    bool has_found_dead = false;
  };

  bool has_looked_ = false;
  std::int64_t first_outside_ = 0;
  std::int64_t outside_ = 0;  // below zero if the program has not touched its large arrays
  std::size_t old_used_ = 0;
  std::size_t dead_ = 0;
  std::size_t survivors_ = 0;  // the holders by which young collections have ever raised `most_left_`
  std::size_t most_left_ = 0;  // since the last full collection
  Tally after_young_;
  Tally after_full_;
  GrowthGauge young_;  // by holders
  GrowthGauge old_;    // by survivors

  std::size_t descriptor_limit_ = 0;
  std::size_t descriptors_ = 0;
  std::size_t settled_descriptors_ = 0;
  std::size_t descriptors_after_full_ = 0;
};

}  // namespace tenure::internal
