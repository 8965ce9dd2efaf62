// What a GC log says, whichever collector wrote it. Sizes are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tenure::gclog {

// Where the log stamps something: at its end, or in Java 8's format at its start.
struct Moment {
  std::uint32_t gc_id;
  double seconds;  // since the start of the run; never decreases
};

struct Pause {
  Moment moment;
  std::size_t kind;  // an index into Run::pause_kinds
  double milliseconds;
};

// A wait that is no pause of the collector's. It may lie before the run's start or after its end.
struct Delay {
  double seconds;
  double milliseconds;
};

// How much of the heap's garbage a collection can have removed.
enum class Scope : std::uint8_t {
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
  Moment moment;
  HeapChange heap;
  std::uint64_t kept;     // `heap.after`, or the live size if the log gives it, as ZGC's does
  double allocated;       // by the run so far
  double paused_seconds;  // likewise
  Scope scope;
  bool has_failed = false;     // it had no room to copy into, and so left even Eden's garbage
  bool was_requested = false;  // by the program
};

struct Date {
  double unix_seconds;
  int utc_offset_minutes;
};

// From `seconds` of the run until the next setting, the wall clock runs on from `date`.
struct ClockSetting {
  double seconds;
  Date date;
};

// The lines of one process or heap. It starts at the line that names the collector, or else at its first
// event.
struct Run {
  std::uint64_t first_line = 0;
  std::optional<std::string> collector;
  bool has_times = false;            // otherwise every Moment::seconds is 0
  bool starts_with_program = false;  // rather than in the middle, as a rotated file does
  bool hides_allocation = false;     // the lines net it out against what a concurrent cycle freed
  bool has_live_sizes = false;
  double seconds = 0;
  std::optional<double> start_uptime;  // what the log's own clock read at second 0
  std::vector<ClockSetting> wall_clock;
  std::vector<std::string> pause_kinds;
  std::vector<Pause> pauses;
  std::vector<Collection> collections;
  std::optional<std::size_t> last_exhaustion;  // the collection after which there was still no room
  std::vector<Delay> allocation_stalls;
  std::vector<Delay> times_to_safepoint;
};

struct Log {
  std::vector<Run> runs;  // each has a pause or a collection
  std::vector<std::string> warnings;
};

}  // namespace tenure::gclog
