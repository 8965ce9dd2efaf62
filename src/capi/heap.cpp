// The C interface: errors, the heap's lifetime, collections, threads and statistics.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <new>
#include <string_view>
#include <utility>

#include <tenure/heap.hpp>
#include <tenure/stats.hpp>
#include <tenure/threads.hpp>

#include "capi/boundary.hpp"
#include "lifecycle/runtime.hpp"
#include "lifecycle/sharing.hpp"
#include "os/report.hpp"

namespace tenure::capi {
namespace {

// The text is not thread-local itself: a plug-in's thread-local data must fit the little room that libc
// keeps.
thread_local const char* last_error = "";
using ErrorText = std::array<char, 512>;

// Null if there is no memory for it.
ErrorText* own_error_text() {
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    const auto release = [](void* text) {
      last_error = "";
      delete static_cast<ErrorText*>(text);
    };
    if (::pthread_key_create(&created, release) != 0) os::fatal("cannot create a thread-specific key");
    return created;
  }();
  if (void* const text = ::pthread_getspecific(key)) return static_cast<ErrorText*>(text);
  std::unique_ptr<ErrorText> text(new (std::nothrow) ErrorText);
  return ::pthread_setspecific(key, text.get()) == 0 ? text.release() : nullptr;
}

// Calls of tenure_start that tenure_stop has yet to undo.
constinit std::atomic<std::size_t> starts{0};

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
  ErrorText* const text = own_error_text();
  if (text != nullptr) (*text)[std::string_view(message).copy(text->data(), text->size() - 1)] = '\0';
  last_error = text != nullptr ? text->data() : "out of native memory";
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
    Options options = Options::parse(flags != nullptr ? flags : "");
    options.conservative_stacks = options.conservative_stacks.value_or(true);
    internal::take_heap_share(std::move(options));
    ++starts;
  });
}

void tenure_stop() {
  std::size_t count = starts.load();
  while (count != 0 && !starts.compare_exchange_weak(count, count - 1)) {
  }
  if (count != 0) internal::drop_heap_share();
}

const char* tenure_error() { return last_error; }

const char* tenure_version() { return TENURE_VERSION_STRING; }

bool tenure_collect() { return collect_by(collect); }

bool tenure_collect_young() { return collect_by(collect_young); }

bool tenure_collect_clearing_soft() { return collect_by(collect_clearing_soft); }

bool tenure_collect_while_idle(std::uint64_t nanoseconds) {
  // UINT64_MAX would turn negative.
  const std::chrono::nanoseconds time(std::min(nanoseconds, to_c(std::chrono::nanoseconds::max())));
  wipe_dead_frames();
  return guarded_with_heap([time] { return collect_while_idle(time); });
}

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
          .ephemeron = to_c(references.ephemeron),
          .objects_move = all.objects_move,
          .concurrent_collections = all.concurrent_collections,
          .slices = all.slices,
          .total_slice_time_ns = to_c(all.total_slice_time)};
}
