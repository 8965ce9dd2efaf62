// When to collect, and how hard. Nothing else decides either.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <tenure/stats.hpp>

#include "heap/space.hpp"
#include "options/settings.hpp"
#include "policy/overhead_limit.hpp"
#include "policy/plan.hpp"
#include "policy/sizing.hpp"

namespace tenure::internal {

class Policy {
 public:
  Policy(const Settings& settings, Space& space) : settings_(settings), space_(space) {}

  // ---- The reasons for a pause, apart from a full heap and a request. Any running thread may ask. ----

  // Once for each allocation, under -XX:StressInterval.
  std::optional<Demand> demand_for_stress();
  [[nodiscard]] std::optional<Demand> demand_for_native_memory() const;
  [[nodiscard]] std::optional<Demand> demand_for_released_types() const;
  [[nodiscard]] std::optional<Demand> demand_for_unaligned_entries() const;

  // ---- In a pause ----

  // The next collection for a demand that `last`, if any, did not meet. Empty if there is nothing more to
  // try.
  [[nodiscard]] std::optional<Plan> next(const Demand& demand, const std::optional<Outcome>& last,
                                         std::int64_t oldest_soft_timestamp) const;

  // False if another collection has to follow, whether or not the demand is met.
  [[nodiscard]] bool may_end_pause(const Demand& demand, const Outcome& last) const;

  void record(const CollectionEvent& event, const Outcome& outcome);

  Sizing& sizing() { return sizing_; }
  OverheadLimit& overhead_limit() { return overhead_limit_; }

 private:
  [[nodiscard]] bool favours_full() const;
  [[nodiscard]] bool is_young_worthwhile(CollectionCause cause) const;
  [[nodiscard]] std::optional<Effort> next_effort(const Demand& demand,
                                                  const std::optional<Outcome>& last) const;
  [[nodiscard]] SoftRetention ration_soft(const Demand& demand, std::int64_t oldest_timestamp,
                                          std::size_t eighths) const;

  const Settings& settings_;
  Space& space_;
  Sizing sizing_{settings_, space_.usage};
  OverheadLimit overhead_limit_{settings_};
  bool soft_cache_overflows_ = false;  // the last full collection for an allocation had no room for some
  std::atomic<std::size_t> stressed_allocations_{0};
};

}  // namespace tenure::internal
