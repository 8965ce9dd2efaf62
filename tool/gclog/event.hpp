// What the parsers of both formats make of a log's text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "gclog/log.hpp"
#include "gclog/stamp.hpp"

namespace tenure::gclog {

// The start of a program: "Using G1"
struct Banner {
  Stamp stamp;
  std::string_view collector;  // may be empty
};

// What an event is to a concurrent cycle of Tenure, G1 or CMS. Those with a role have no `heap`.
enum class Role : std::uint8_t {
  none,
  step_of_cycle,  // a pause that freed nothing; Tenure's hold up only one thread
  end_of_cycle,
};

enum class Cause : std::uint8_t { unstated, allocation, request, other };

// A pause, a change of the heap's size, both, or the end of a concurrent cycle.
struct Event {
  Stamp stamp;
  std::uint32_t gc_id = 0;
  std::string_view pause_kind;  // empty if the program was not stopped
  double pause_milliseconds = 0;
  std::optional<HeapChange> heap;
  std::string_view collector;  // if the event gives it away
  Scope scope = Scope::young;
  Role role = Role::none;
  Cause cause = Cause::unstated;
  bool has_failed = false;
  bool is_stamped_at_start = false;
  bool is_cycle = false;     // the sizes are those at the two ends of a concurrent cycle
  bool is_in_order = false;  // no collection that starts after this one ends before it
};

struct Wait {
  enum class Kind : std::uint8_t { allocation_stall, time_to_safepoint };

  Stamp stamp;
  Kind kind;
  double milliseconds;
};

// What ZGC found alive in a cycle over the whole heap, ahead of the cycle's own line.
struct LiveSize {
  std::uint32_t gc_id;
  bool is_of_young;  // otherwise of Old, or of a heap without generations
  std::uint64_t size;
};

// "To-space exhausted", ahead of the pause's own line.
struct EvacuationFailure {
  std::uint32_t gc_id;
};

struct OutOfMemory {};  // ZGC has refused an allocation
struct Damaged {};      // it starts as an event does, but does not go on so
struct Unrelated {};

using Message =
    std::variant<Unrelated, Damaged, Banner, Event, Wait, LiveSize, EvacuationFailure, OutOfMemory>;

}  // namespace tenure::gclog
