// The C interface: errors, the heap's lifetime, collections, threads and statistics.
#include <array>
#include <atomic>
#include <string_view>

#include <tenure/heap.hpp>
#include <tenure/stats.hpp>
#include <tenure/threads.hpp>

#include "capi/boundary.hpp"
#include "lifecycle/runtime.hpp"

namespace tenure::capi {
namespace {

// In place, since the failure may be a lack of memory.
thread_local std::array<char, 512> last_error{};

constinit std::atomic<Heap*> started_heap{nullptr};

TENURE_INLINE bool collect_by(void (*collect)()) {
  wipe_dead_frames();
  return guarded_with_heap(collect);
}

std::uint64_t to_c(std::chrono::nanoseconds time) { return static_cast<std::uint64_t>(time.count()); }
tenure_space_usage to_c(const SpaceUsage& space) { return {space.used, space.capacity}; }
tenure_reference_counts to_c(const ReferenceCounts& counts) {
  return {counts.discovered, counts.cleared, to_c(counts.time)};
}

}  // namespace

void set_error(const char* message) noexcept {
  last_error[std::string_view(message).copy(last_error.data(), last_error.size() - 1)] = '\0';
}

__attribute__((noinline)) TENURE_UNINSTRUMENTED void wipe_dead_frames() {
  std::array<std::byte, 8 * internal::kib> below{};
  detail::commit_to_memory(below);
}

void ensure_heap() {
  internal::Runtime& runtime = internal::Runtime::current_or_default();
  std::atomic<bool>& stack_words_own = internal::World::get().stack_words_own;
  if (stack_words_own.load() || !runtime.settings.options.conservative_stacks.value_or(true)) return;
  const internal::RuntimeCall call;
  stack_words_own.store(true);
  call.mutator().accept_suspend_signal();
}

}  // namespace tenure::capi

using namespace tenure;
using namespace tenure::capi;

bool tenure_start(const char* flags) {
  return guarded([&] {
    started_heap.store(new Heap(Options::parse(flags != nullptr ? flags : "")));
    ensure_heap();
  });
}

void tenure_stop() { delete started_heap.exchange(nullptr); }

const char* tenure_error() { return last_error.data(); }

const char* tenure_version() { return TENURE_VERSION_STRING; }

bool tenure_collect() { return collect_by(collect); }

bool tenure_collect_young() { return collect_by(collect_young); }

bool tenure_collect_clearing_soft() { return collect_by(collect_clearing_soft); }

bool tenure_await_cleanup() { return guarded(await_cleanup); }

void tenure_attach_thread() { attach_thread(); }

void tenure_safepoint() { safepoint(); }

void tenure_blocking_begin() { internal::Mutator::current().enter_blocking(); }

void tenure_blocking_end() { internal::Mutator::current().leave_blocking(); }

tenure_stats tenure_get_stats() {
  const Stats all = stats();
  const ReferenceStats& references = all.references;
  return {.used_bytes = all.used_bytes,
          .committed_bytes = all.committed_bytes,
          .max_bytes = all.max_bytes,
          .allocated_bytes = all.allocated_bytes,
          .promoted_bytes = all.promoted_bytes,
          .native_bytes = all.native_bytes,
          .young_collections = all.young_collections,
          .full_collections = all.full_collections,
          .loaded_types = all.loaded_types,
          .total_pause_ns = to_c(all.total_pause),
          .max_pause_ns = to_c(all.max_pause),
          .p50_pause_ns = to_c(all.p50_pause),
          .p90_pause_ns = to_c(all.p90_pause),
          .p99_pause_ns = to_c(all.p99_pause),
          .eden = to_c(all.spaces.eden),
          .survivor = to_c(all.spaces.survivor),
          .old = to_c(all.spaces.old),
          .soft = to_c(references.soft),
          .weak = to_c(references.weak),
          .finalizable = to_c(references.finalizable),
          .phantom = to_c(references.phantom),
          .weak_pointer = to_c(references.weak_pointer),
          .ephemeron = to_c(references.ephemeron)};
}
