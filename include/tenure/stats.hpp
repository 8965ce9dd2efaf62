// What the collector reports about itself: totals from stats(), and one event per collection.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace tenure {

struct SpaceUsage {
  std::size_t used = 0;
  std::size_t capacity = 0;
};

// `survivor` is the occupied survivor space. The other one is empty between collections and, as in
// HotSpot, is left out of the capacity.
struct HeapUsage {
  SpaceUsage eden;
  SpaceUsage survivor;
  SpaceUsage old;

  [[nodiscard]] std::size_t used() const { return eden.used + survivor.used + old.used; }
  [[nodiscard]] std::size_t capacity() const { return eden.capacity + survivor.capacity + old.capacity; }
};

enum class CollectionKind : std::uint8_t { young, full };

enum class CollectionCause : std::uint8_t {
  allocation_failure,
  explicit_request,  // collect() and its relatives
  stress,            // -XX:StressInterval
  type_unloading,    // many types described at run time have been released
  native_memory,     // memory outside the heap, descriptors, or the limit on direct buffers
};

inline constexpr unsigned max_age = 15;

struct ReferenceCounts {
  std::size_t discovered = 0;  // met before their target was known to be alive
  std::size_t cleared = 0;
  std::chrono::nanoseconds time{};
};

struct ReferenceStats {
  ReferenceCounts soft;
  ReferenceCounts weak;
  ReferenceCounts finalizable;   // examined, and selected for finalization
  ReferenceCounts phantom;       // Cleaners too
  ReferenceCounts weak_pointer;  // WeakField and WeakRoot
  ReferenceCounts ephemeron;     // the entries of WeakMap and ThreadLocal too
};

// The parts of a pause.
struct PhaseTimes {
  // Of the threads. Zero for a collection that follows another in one pause.
  std::chrono::nanoseconds stopping{};
  std::chrono::nanoseconds stacks{};
  std::chrono::nanoseconds tracing{};
  std::chrono::nanoseconds references{};
  std::chrono::nanoseconds compaction{};  // only in a moving program's full collections
  std::chrono::nanoseconds sweeping{};
  std::chrono::nanoseconds concurrent_work{};  // a young pause's share of a concurrent collection
};

// A *concurrent* collection is a full one that runs beside the program. Its event comes when it ends, and
// has no pause or phases: what it takes from threads is in young pauses, and in Stats::slices.
struct CollectionEvent {
  std::size_t id = 0;  // counts from 0 across both kinds, as they start
  CollectionKind kind = CollectionKind::young;
  CollectionCause cause = CollectionCause::allocation_failure;
  std::chrono::nanoseconds start{};  // since the heap started
  std::chrono::nanoseconds pause{};  // includes the time it took to stop the threads
  HeapUsage before;
  HeapUsage after;
  unsigned workers = 1;  // threads that the collection asked to take part

  ReferenceStats references{};

  // Young collections only.
  std::size_t promoted_bytes = 0;
  bool promotion_failed = false;
  unsigned tenuring_threshold = 0;  // for the next young collection
  std::size_t desired_survivor_bytes = 0;
  std::array<std::size_t, max_age + 1> survivor_bytes_by_age{};

  PhaseTimes phases{};

  bool starts_concurrent = false;  // a young collection, with which a concurrent one begins
  bool is_concurrent = false;
  std::chrono::nanoseconds concurrent_time{};  // from `start` to its end
};

struct Stats {
  std::size_t used_bytes = 0;
  std::size_t committed_bytes = 0;  // the capacity of all spaces
  std::size_t young_collections = 0;
  std::size_t full_collections = 0;  // concurrent ones too

  // Of all the time that the collector takes from a thread: pauses and slices.
  std::chrono::nanoseconds total_pause{};
  std::chrono::nanoseconds max_pause{};

  // From a histogram: at most 2% above the true figure, and never above max_pause.
  std::chrono::nanoseconds p50_pause{};
  std::chrono::nanoseconds p90_pause{};
  std::chrono::nanoseconds p99_pause{};

  HeapUsage spaces;
  std::size_t max_bytes = 0;        // the most that committed_bytes can grow to
  std::size_t allocated_bytes = 0;  // since the heap started
  std::size_t promoted_bytes = 0;   // by young collections, since the heap started
  std::size_t promotion_failures = 0;
  unsigned tenuring_threshold = 0;

  ReferenceStats references{};   // since the heap started
  std::size_t native_bytes = 0;  // declared, and in direct buffers
  std::size_t loaded_types = 0;  // that have had an instance, and have not been unloaded
  std::size_t direct_bytes = 0;
  std::size_t direct_buffers = 0;  // without slices

  bool objects_move = false;  // all the code that uses Tenure was built with tenure::moving

  std::size_t concurrent_collections = 0;
  // How often one thread has helped with a concurrent collection, or has waited for memory.
  std::size_t slices = 0;
  std::chrono::nanoseconds total_slice_time{};
};

// The figures of the heap are zero while there is none.
Stats stats();

// Calls `on_collection` for each collection that ends during its lifetime: in order, after the pause, on
// the cleanup thread. await_cleanup() waits for the calls. The destructor waits for a call in progress.
class CollectionListener {
 public:
  explicit CollectionListener(std::function<void(const CollectionEvent&)> on_collection);
  ~CollectionListener();
  CollectionListener(const CollectionListener&) = delete;
  CollectionListener& operator=(const CollectionListener&) = delete;

 private:
  std::uint64_t id_;
};

}  // namespace tenure
