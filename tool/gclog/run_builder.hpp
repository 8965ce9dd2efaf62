#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "gclog/line.hpp"
#include "gclog/log.hpp"

namespace tenure::gclog {

// Puts the events of one run together.
class RunBuilder {
 public:
  RunBuilder(std::uint64_t first_line, const std::optional<Banner>& banner);

  bool is_empty() const { return events_ == 0; }
  std::size_t count_pause_kinds() const { return run_.pause_kinds.size(); }

  // False if time or the numbering has gone back, so that the event belongs to another run.
  bool can_continue_with(const Event& event) const;

  void add(const Event& event);
  Run finish() &&;

 private:
  Moment place(const Event& event);
  void add_pause(const Event& event, Moment end);
  void add_end_of_cycle(const Event& event);
  void add_collection(const Event& event, const HeapChange& heap, Moment end);
  std::uint64_t allocated_before(const Event& event, const HeapChange& heap) const;

  Run run_;
  std::optional<double> origin_;  // of the run, on the clock of the decorators
  std::size_t events_ = 0;
  std::size_t timed_events_ = 0;
  std::uint32_t latest_id_in_order_ = 0;
  std::optional<std::uint32_t> latest_full_id_;
  bool saw_end_of_cycle_ = false;
  double allocated_ = 0;
  double paused_seconds_ = 0;
};

}  // namespace tenure::gclog
