// The meaning of one line of a log. Anything may come before its decorators.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "gclog/log.hpp"

namespace tenure::gclog {

// "Using G1"
struct Banner {
  std::optional<double> time;
  std::string_view collector;
};

// What a line is to a concurrent cycle of Tenure or G1. Those with a role have no `heap`.
enum class Role {
  none,
  step_of_cycle,  // a pause that freed nothing; Tenure's hold up only one thread
  end_of_cycle,
};

// A pause, a change of the heap's size, both, or the end of a concurrent cycle.
struct Event {
  std::optional<double> time;
  std::uint32_t gc_id = 0;
  std::string_view pause_kind;  // empty if the program was not stopped
  double pause_milliseconds = 0;
  std::optional<HeapChange> heap;
  Scope scope = Scope::young;
  Role role = Role::none;
  bool is_cycle = false;     // the sizes are those at the two ends of a concurrent cycle
  bool is_in_order = false;  // no collection that starts after this one ends before it
};

struct Damaged {};  // it starts as an event does, but does not go on so
struct Unrelated {};

using Line = std::variant<Unrelated, Damaged, Banner, Event>;

Line parse_line(std::string_view text);

}  // namespace tenure::gclog
