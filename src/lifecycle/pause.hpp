// The only ways to stop the world.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "inspect/heap_graph.hpp"
#include "lifecycle/runtime.hpp"
#include "os/race_detector.hpp"
#include "policy/plan.hpp"

namespace tenure::internal {

// Stops the world for its lifetime, to look at it without collecting.
class Standstill {
 public:
  // After `cleanup_deadline` it stops waiting for cleanup tasks.
  Standstill(const RuntimeCall& call, const WorldLock& /*lock*/,
             os::Deadline cleanup_deadline = os::no_deadline)
      : all_have_stopped_(stop(call, cleanup_deadline)) {}
  ~Standstill() { World::get().resume(); }
  Standstill(const Standstill&) = delete;
  Standstill& operator=(const Standstill&) = delete;

  [[nodiscard]] bool all_have_stopped() const { return all_have_stopped_; }

 private:
  // Other threads go on testing their doors meanwhile.
  static bool stop(const RuntimeCall& call, os::Deadline cleanup_deadline) {
    const os::RacesOverlookedIf<true> overlooked;
    return World::get().stop(call.mutator(), cleanup_deadline);
  }

  bool all_have_stopped_;
  os::RacesOverlookedIf<true> overlooked_{!World::get().all_are_parked()};
};

// Stops the world for its lifetime. Afterwards it logs the collections that ran and starts their cleanup.
class Pause {
 public:
  Pause(Runtime& runtime, const RuntimeCall& call, const WorldLock& lock);
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  // Once. Runs the collections that the policy chooses, until is_met(outcome) or there is none left to try.
  template <class IsMet>
  Outcome collect(const Demand& demand, IsMet is_met) {
    std::optional<Outcome> last;
    while (const std::optional<Plan> plan = runtime_.policy.next(demand, last, oldest_soft_timestamp_)) {
      last = run(*plan, demand);
      if (!runtime_.policy.may_end_pause(demand, *last)) continue;
      do {
        if (is_met(*last)) return *last;
      } while (sweep_more());
    }
    return *last;  // NOLINT(bugprone-unchecked-optional-access): there is always a first plan
  }

  void collect(const Demand& demand) {
    collect(demand, [](const Outcome&) { return true; });
  }

 private:
  Outcome run(const Plan& plan, const Demand& demand);
  bool sweep_more();
  void make_way_for_full();
  void serve_cycle(CollectionEvent& young, const Demand& demand, os::Deadline pause_start);
  void begin_cycle(CollectionEvent& young);
  void end_cycle();

  Runtime& runtime_;
  std::int64_t oldest_soft_timestamp_;
  std::int64_t soft_clock_reading_;
  std::chrono::nanoseconds next_start_{};
  std::optional<Standstill> standstill_;
  bool has_spare_core_ = false;
  std::array<CollectionEvent, 6> events_;  // at most one of each Effort, and the ends of two concurrent ones
  std::size_t event_count_ = 0;
};

inline constexpr Demand requested_full{CollectionCause::explicit_request, Effort::full};

// A young collection before Eden is full, because the concurrent one needs a pause.
constexpr Demand for_cycle(std::size_t old_bytes = 0, std::size_t earliness = 1) {
  return {.cause = CollectionCause::allocation_failure,
          .old_bytes = old_bytes,
          .is_early = true,
          .earliness = earliness};
}

// Collects if there is a heap and find_demand(runtime) gives a Demand. That is asked once the thread has the
// WorldLock, since another may have collected meanwhile.
template <class FindDemand>
void collect_on(const RuntimeCall& call, FindDemand find_demand) {
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr) return;
  if (const std::optional<Demand> demand = find_demand(*runtime))
    Pause(*runtime, call, lock).collect(*demand);
}

// With the WorldLock. A runtime with root callbacks or conservative stacks expects no pause while it runs.
bool may_pause_unasked(const Mutator& self);

// In a pause.
inline HeapGraph graph_of(Runtime& runtime) { return HeapGraph(runtime.space); }

}  // namespace tenure::internal
