// When to collect, and how hard. Nothing else decides either.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <tenure/stats.hpp>

#include "heap/space.hpp"
#include "options/settings.hpp"
#include "policy/eden_fit.hpp"
#include "policy/overhead_limit.hpp"
#include "policy/pacer.hpp"
#include "policy/plan.hpp"
#include "policy/resource_watch.hpp"
#include "policy/sizing.hpp"

namespace tenure::internal {

class Policy {
 public:
  Policy(const Settings& settings, Space& space);

  // ---- The reasons for a pause, apart from a full heap and a request. Any running thread may ask. ----

  // Once for each allocation, under -XX:StressInterval.
  std::optional<Demand> demand_for_stress();
  [[nodiscard]] std::optional<Demand> demand_for_native_memory() const;
  [[nodiscard]] std::optional<Demand> demand_for_resources() const;
  [[nodiscard]] std::optional<Demand> demand_for_released_types() const;
  [[nodiscard]] std::optional<Demand> demand_for_unaligned_entries() const;

  // Whether the program has had as much time since the last pause as that took.
  [[nodiscard]] bool has_got_on(std::chrono::nanoseconds uptime) const {
    return uptime >= last_pause_end_ + last_pause_;
  }

  // ---- In a pause ----

  // The next collection for a demand that `last`, if any, did not meet. Empty if there is nothing more to
  // try.
  [[nodiscard]] std::optional<Plan> next(const Demand& demand, const std::optional<Outcome>& last,
                                         std::int64_t oldest_soft_timestamp) const;

  // False if another collection has to follow, whether or not the demand is met.
  [[nodiscard]] bool may_end_pause(const Demand& demand, const Outcome& last) const;

  // After each collection that stops the world, and at the end of a concurrent one.
  void record(const CollectionEvent& event, const Plan& plan, const Outcome& outcome);
  void record_concurrent(const CollectionEvent& event);

  // After record(). Promoting all would keep what has just been destroyed until another marking.
  void resume_tracing() { eden_fit_.resume_tracing(); }

  // After record(), for a young one.
  void size_next_eden(const Demand& demand);
  // A marking that has failed to end needs more time.
  [[nodiscard]] TimeBudget budget_for_concurrent_work(unsigned failed_endings) const;

  const PauseGoal goal;

  Pacer& pacer() { return pacer_; }
  [[nodiscard]] const Pacer& pacer() const { return pacer_; }
  ResourceWatch& resources() { return resources_; }
  Sizing& sizing() { return sizing_; }
  OverheadLimit& overhead_limit() { return overhead_limit_; }

 private:
  void fit_eden(const CollectionEvent& event, const Plan& plan, const Outcome& outcome,
                std::chrono::nanoseconds running_time);
  [[nodiscard]] bool may_promote_all() const;
  [[nodiscard]] double break_even_survival() const;
  [[nodiscard]] bool is_young_worthwhile() const;
  [[nodiscard]] bool suspects_listed_cycles() const;
  [[nodiscard]] std::optional<Effort> next_effort(const Demand& demand,
                                                  const std::optional<Outcome>& last) const;
  [[nodiscard]] SoftRetention ration_soft(const Demand& demand, std::int64_t oldest_timestamp,
                                          std::size_t eighths) const;

  const Settings& settings_;
  Space& space_;
  Sizing sizing_{settings_, space_.usage, space_.opaque_bytes};
  EdenFit eden_fit_{goal};
  ResourceWatch resources_;
  Pacer pacer_{settings_, space_, sizing_, resources_};
  OverheadLimit overhead_limit_{settings_};
  std::chrono::nanoseconds last_pause_end_{};
  std::chrono::nanoseconds last_pause_{};
  bool soft_cache_overflows_ = false;  // the last full collection for an allocation had no room for some
  bool has_other_causes_ = false;      // a young collection has had a cause other than allocation
  std::size_t roots_after_full_ = 0;   // as of the last that stopped the world
  std::size_t bytes_for_cycles_ = 0;  // with this much alive, another is due: the later if that one found few
  std::atomic<std::size_t> stressed_allocations_{0};
};

}  // namespace tenure::internal
