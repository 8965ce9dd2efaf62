// How to configure the heap: typed members, or HotSpot's flags. docs/options.md has the details.
#pragma once

#include <chrono>
#include <csignal>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tenure/soft_policy.hpp>

namespace tenure {

// Each member is the -XX: flag of the same name: `new_ratio` is -XX:NewRatio. Sizes are in bytes. An empty
// optional leaves the choice to Tenure. Flags in the environment variable TENURE_OPTIONS override these
// members when the heap starts, which is also when values set directly are checked.
struct Options {
  // Reads flags separated by whitespace, such as "-Xmx64m -Xlog:gc". The last occurrence of a flag wins.
  // Throws std::invalid_argument with a message that names the offending flag.
  static Options parse(std::string_view flags);

  // ---- Heap size ----

  // -Xms. The heap never shrinks below it. Default: initial_ram_percentage of RAM, and at least 8 MiB. If no
  // size is given at all, just 8 MiB.
  std::optional<std::size_t> initial_heap_size = std::nullopt;
  // -Xmx, from 2 MiB to 14 GiB, or to 1 TiB with TENURE_WIDE_FIELDS. Default: max_ram_percentage of RAM.
  std::optional<std::size_t> max_heap_size = std::nullopt;
  // The RAM that those defaults are shares of. Default: the container's limit, or else physical memory.
  std::optional<std::size_t> max_ram = std::nullopt;
  double initial_ram_percentage = 1.5625;
  double max_ram_percentage = 25;
  // Takes the place of max_ram_percentage on a machine so small that this share is under 124.8 MiB.
  double min_ram_percentage = 50;

  // ---- Generations ----

  // The initial and maximum size of the young generation, both survivor spaces included; -Xmn sets both.
  // Giving either, or new_ratio, stops the young generation from adapting to the workload.
  std::optional<std::size_t> new_size = std::nullopt;
  std::optional<std::size_t> max_new_size = std::nullopt;
  // The size of Old over that of the young generation. Default: 2 at first, then adaptive.
  std::optional<unsigned> new_ratio = std::nullopt;
  // The size of Eden over that of one survivor space. Default: 8 at first, then adaptive.
  std::optional<unsigned> survivor_ratio = std::nullopt;

  // ---- Promotion ----

  // The most young collections that an object survives without promotion. 16 never promotes by age.
  unsigned max_tenuring_threshold = 15;
  // Promotes every survivor at once, whatever max_tenuring_threshold says.
  bool always_tenure = false;
  // The tenuring threshold drops when survivors fill more than this percentage of their space.
  unsigned target_survivor_ratio = 50;
  // Objects of at least this size, header included, start in Old. 0 turns this off.
  std::size_t pretenure_size_threshold = 0;
  // Risks a young collection if Old has room for the usual promotion. When off, Old must have room for all
  // of the young generation, or a full collection runs instead.
  bool handle_promotion_failure = true;

  // ---- Growing and shrinking, after a full collection ----

  // Old grows until this percentage of it is free.
  unsigned min_heap_free_ratio = 40;
  // Old shrinks while more than this percentage of it is free.
  unsigned max_heap_free_ratio = 70;
  // Smaller changes are skipped.
  std::size_t min_heap_delta_bytes = std::size_t{192} * 1024;
  // Gives back 0%, 10%, 40%, then all of the excess over consecutive collections, rather than all at once.
  bool shrink_heap_in_steps = true;

  // ---- Running out ----

  // Throws OutOfMemory when full collections keep taking more than gc_time_limit percent of the time and
  // leaving less than gc_heap_free_limit percent of the heap free.
  bool use_gc_overhead_limit = true;
  unsigned gc_time_limit = 98;
  unsigned gc_heap_free_limit = 2;
  // How many milliseconds an unused soft reference lasts for each free MiB of heap.
  unsigned soft_ref_lru_policy_ms_per_mb = 1000;
  // These two have no flag. A policy replaces the rule above, and a clock the system's steady one. Both are
  // called before each pause, and must neither use the heap nor throw.
  SoftPolicy soft_policy = nullptr;
  std::function<std::chrono::milliseconds()> soft_clock = nullptr;
  // The limit on the native memory of all direct buffers. Default: the usable maximum heap.
  std::optional<std::size_t> max_direct_memory_size = std::nullopt;

  // ---- Collections and threads ----

  // The most threads that work on one collection. Default: the usable CPUs, and 5/8 of those past the eighth.
  std::optional<unsigned> parallel_gc_threads = std::nullopt;
  // Every word on a stack that points into an object keeps it alive, so that C code needs no handles. A
  // stale word may then keep a dead object for a while. Default: off, until the C interface is first used.
  // Code that relies on it needs the package tenure-c.
  std::optional<bool> conservative_stacks = std::nullopt;
  // Ignores the program's own requests for a full collection.
  bool disable_explicit_gc = false;
  // The signal that stops a thread that computes without using the heap. With 0 none is sent, as if every
  // thread had masked it.
  int suspend_signal = SIGURG;

  // ---- Diagnostics ----

  // Checks the heap at every collection, and stops the program with the culprit's type and offset.
  bool verify_heap = false;
  // Collects every this many allocations and poisons what it frees. 0 turns this off.
  std::size_t stress_interval = 0;
  // Writes a heap dump before the heap's first OutOfMemory is thrown. It never replaces a file.
  bool heap_dump_on_out_of_memory_error = false;
  // The dump's file, or the directory for tenure_pid<id>.hprof. "%p" stands for the process id.
  std::string heap_dump_path = {};
  // What follows "-Xlog:" in each such flag, in order: {"gc", "gc*:file=gc.log"}.
  std::vector<std::string> log = {};

  // ---- Pauses ----

  // The goal for how long the collector takes from a thread at a time. A higher one gains throughput.
  double max_gc_pause_millis = 1;
  // A concurrent collection starts when Old fills this percentage of the heap. With 0 one is always running.
  // Default: just early enough to end before memory runs out.
  std::optional<unsigned> initiating_heap_occupancy_percent = std::nullopt;
  // Has the system supply the initial heap's memory at the start, so that no thread waits for it later.
  bool always_pre_touch = false;
};

}  // namespace tenure
