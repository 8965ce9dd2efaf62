// Tells how much of its allowance of outside memory a generation has used since its last collection.
//
// It goes by the resident size, which every allocator shows and none has to be stopped for. But that stays
// level while an allocator reuses what destructors have freed, and waiting for it to rise again would add an
// allowance each time. So the gauge learns from a rise how many bytes go with a *unit* of the program's work,
// and afterwards counts units. The program may change, so now and then it lets the rate fall, to see whether
// the memory still rises. Each time that it does, the next trial comes much later.
//
// Memory that goes on rising from one collection to the next is alive. The allowance is a share of that, so a
// program that merely grows has few collections.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::internal {

class GrowthGauge {
 public:
  struct Rule {
    std::size_t least_allowance;
    double share_of_alive;
    double most_alive = 0x1p60;  // by another reckoning, which misses what no unit accounts for
  };

  // `units` never falls.
  void observe(std::int64_t level, std::size_t units);

  // One when the allowance is used up.
  [[nodiscard]] float pressure(Rule rule) const;

  // The count of units at which that will be so, as far as the rate tells.
  [[nodiscard]] std::size_t units_when_due(Rule rule) const;

  [[nodiscard]] double rate() const { return measured_rate_; }

  void note_collection(Rule rule, bool has_found_dead);

 private:
  static constexpr std::size_t first_patience = 4;

  struct Reading {
    std::int64_t level;
    std::size_t units;
  };

  [[nodiscard]] double allowance(Rule rule) const;
  [[nodiscard]] double allowance_by_rate(Rule rule) const;
  [[nodiscard]] double growth() const { return static_cast<double>(now_.level - lowest_); }
  [[nodiscard]] bool has_risen(Rule rule) const { return growth() >= allowance_by_rate(rule) / 8; }
  void learn_rate(Rule rule);
  void learn_what_is_alive(Rule rule, bool has_found_dead);

  bool has_reading_ = false;
  Reading now_{};
  Reading before_rise_{};
  std::int64_t lowest_ = 0;  // since the collection
  std::size_t units_at_collection_ = 0;

  double measured_rate_ = 0;  // in bytes for each unit
  double rate_ = 0;           // lower during a trial
  std::size_t level_collections_ = 0;
  std::size_t patience_ = first_patience;  // how many of those come before a trial

  std::int64_t alive_ = 0;
  std::int64_t highest_ = 0;  // at a collection
  std::int64_t doubtful_climb_ = 0;
  bool has_climbed_ = false;  // up to the last collection
};

}  // namespace tenure::internal
