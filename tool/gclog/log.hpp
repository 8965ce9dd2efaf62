// What a GC log says, whichever collector wrote it. Sizes are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tenure::gclog {

// When something ended.
struct Moment {
  std::uint32_t gc_id;
  double seconds;  // since the start of the run; never decreases
};

struct Pause {
  Moment end;
  std::size_t kind;  // an index into Run::pause_kinds
  double milliseconds;
};

// How much of the heap's garbage a collection can have removed.
enum class Scope {
  young,
  part_of_old,  // one of several steps; the next young collection shows that they are over
  whole_heap,
};

struct HeapChange {
  std::uint64_t before;
  std::uint64_t after;
  std::optional<std::uint64_t> capacity;
};

struct Collection {
  Moment end;
  Scope scope;
  HeapChange heap;
  double allocated;       // by the run so far
  double paused_seconds;  // likewise
};

// The lines of one process or heap. It starts at the line that names the collector, or else at its first
// event.
struct Run {
  std::uint64_t first_line = 0;
  std::optional<std::string> collector;
  bool has_times = false;            // otherwise every Moment::seconds is 0
  bool starts_with_program = false;  // rather than in the middle, as a rotated file does
  bool hides_allocation = false;     // the lines net it out against what a concurrent cycle freed
  double seconds = 0;
  std::vector<std::string> pause_kinds;
  std::vector<Pause> pauses;
  std::vector<Collection> collections;
};

struct Log {
  std::vector<Run> runs;  // each has a pause or a collection
  std::vector<std::string> warnings;
};

}  // namespace tenure::gclog
