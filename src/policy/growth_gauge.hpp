// Tells how much of an allowance of outside memory has been used since a collection.
//
// It goes by the resident size, which every allocator shows and none has to be stopped for. But that stays
// level while an allocator reuses what destructors have freed, and waiting for it to rise again would add an
// allowance each time. So the gauge learns from a rise how many bytes go with a *unit* of the program's work,
// and afterwards counts units. The program may change, so now and then it lets the rate fall, to see whether
// the memory still rises. Each time that it does, the next trial comes much later.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::internal {

class GrowthGauge {
 public:
  // `units` never falls.
  void observe(std::int64_t level, std::size_t units);

  // One when the allowance is used up.
  [[nodiscard]] float pressure(std::size_t allowance) const;

  // The count of units at which that will be so, as far as the rate tells.
  [[nodiscard]] std::size_t units_when_due(std::size_t allowance) const;

  void note_collection(std::size_t allowance);

 private:
  static constexpr std::size_t first_patience = 2;

  struct Reading {
    std::int64_t level;
    std::size_t units;
  };

  [[nodiscard]] double growth() const { return static_cast<double>(now_.level - lowest_); }
  [[nodiscard]] bool has_risen(std::size_t allowance) const {
    return growth() >= static_cast<double>(allowance) / 8;
  }

  bool has_reading_ = false;
  Reading now_{};
  Reading before_rise_{};
  std::int64_t lowest_ = 0;  // since the collection
  std::size_t units_at_collection_ = 0;

  double measured_rate_ = 0;  // in bytes for each unit
  double rate_ = 0;           // lower during a trial
  std::size_t level_collections_ = 0;
  std::size_t patience_ = first_patience;  // how many of those come before a trial
};

}  // namespace tenure::internal
