#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "gclog/event.hpp"
#include "gclog/exhaustion_watch.hpp"
#include "gclog/log.hpp"
#include "gclog/run_clock.hpp"

namespace tenure::gclog {

// Puts the messages of one run together.
class RunBuilder {
 public:
  RunBuilder(std::uint64_t first_line, const std::optional<Banner>& banner);

  bool is_empty() const { return events_ == 0; }
  std::size_t count_pause_kinds() const { return run_.pause_kinds.size(); }

  // False if time or the numbering has gone back, so that the event belongs to another run.
  bool can_continue_with(const Event& event) const;

  void add(const Event& event);
  void add(const Wait& wait);
  void add(const LiveSize& live);
  void add(EvacuationFailure failure) { failed_id_ = failure.gc_id; }
  void add(OutOfMemory);
  Run finish() &&;

 private:
  // Of one cycle of ZGC.
  struct LiveSizes {
    std::uint32_t gc_id = 0;
    std::uint64_t young = 0;
    std::optional<std::uint64_t> old;
  };

  Moment place(const Event& event);
  bool encloses_latest_pause(const Event& event) const;
  void lengthen_latest_pause(double milliseconds);
  void add_pause(const Event& event, Moment moment);
  void add_end_of_cycle(const Event& event);
  void add_collection(const Event& event, const HeapChange& heap, Moment moment);
  std::uint64_t allocated_before(const Event& event, const HeapChange& heap) const;

  Run run_;
  RunClock clock_;
  double latest_stamp_ = 0;
  std::size_t events_ = 0;
  std::size_t timed_events_ = 0;
  std::uint32_t latest_id_in_order_ = 0;
  std::optional<std::uint32_t> latest_full_id_;
  ExhaustionWatch exhaustion_;
  std::optional<std::uint32_t> failed_id_;
  LiveSizes live_;
  std::vector<Wait> unplaced_waits_;  // until an event starts the clock
  bool saw_end_of_cycle_ = false;
  double allocated_ = 0;
  double paused_seconds_ = 0;
};

}  // namespace tenure::gclog
