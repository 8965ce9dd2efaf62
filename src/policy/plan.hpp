// What the rest of the library asks of the policy, and what it gets back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include <tenure/stats.hpp>

#include "policy/pause_goal.hpp"

namespace tenure::internal {

// In order of cost.
enum class Effort : std::uint8_t { young, full, full_keeping_less_soft, full_clearing_soft };

// Why a thread wants a pause.
struct Demand {
  CollectionCause cause;
  Effort least = Effort::young;
  std::size_t old_bytes = 0;          // an allocation that is waiting for room in Old
  bool can_wait_for_cleanup = false;  // and would rather do that than lose soft referents
  bool is_early = false;              // Eden is not full, but the pause goal holds
  std::size_t earliness = 1;          // for Pacer::wants_start
};

struct SoftRetention {
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
  static constexpr std::int64_t keep_none = std::numeric_limits<std::int64_t>::max();

  std::int64_t oldest_timestamp = keep_none;

  // In a full collection, softly reachable objects may take this many eighths of what strongly reachable
  // ones leave of `room`. The most recently used have the first claim.
  std::size_t room = no_limit;
  std::size_t eighths = 8;
};

// One collection to run.
struct Plan {
  Effort effort;
  SoftRetention soft = {};
  std::size_t old_bytes = 0;
  bool is_early = false;

  // For a young one that may promote all: the time that it has to trace, and whether it should even try.
  std::optional<TimeBudget> budget = std::nullopt;
  bool skips_trace = false;

  [[nodiscard]] CollectionKind kind() const {
    return effort == Effort::young ? CollectionKind::young : CollectionKind::full;
  }
};

// What came of one, beyond its CollectionEvent.
struct Outcome {
  Effort effort;
  bool has_traced = true;
  bool old_has_room = true;
  bool kept_rationed_soft = false;
  bool refused_rationed_soft = false;
  bool cleanup_is_pending = false;
  std::size_t dead_roots = 0;  // listed ones, which stay in the table until their holders are destroyed
};

}  // namespace tenure::internal
