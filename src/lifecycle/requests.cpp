// What a program can ask of the heap as a whole.
#include <system_error>

#include <tenure/cleanup.hpp>
#include <tenure/heap.hpp>
#include <tenure/stats.hpp>

#include "heap/build_kinds.hpp"
#include "lifecycle/pause.hpp"
#include "lifecycle/runtime.hpp"
#include "lifecycle/slices.hpp"
#include "policy/native_ledger.hpp"

namespace tenure {

using internal::Runtime;
using internal::RuntimeCall;
using internal::WorldLock;

namespace {

void collect_on_request(internal::Effort least) {
  Runtime::current_or_default();
  internal::collect_on(RuntimeCall(RuntimeCall::At::safepoint), [=](const Runtime&) {
    return internal::Demand{CollectionCause::explicit_request, least};
  });
}

}  // namespace

void collect() {
  if (!Runtime::current_or_default().settings.options.disable_explicit_gc)
    collect_on_request(internal::Effort::full);
}

void collect_young() { collect_on_request(internal::Effort::young); }

void collect_clearing_soft() { collect_on_request(internal::Effort::full_clearing_soft); }

std::map<std::string, std::size_t> pending_finalizers() {
  const RuntimeCall call;
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  if (runtime == nullptr) return {};
  return runtime->cleanup.waiting_finalizers();
}

void await_cleanup() {
  {
    const RuntimeCall call(RuntimeCall::At::safepoint);
    Runtime* const runtime = Runtime::current();
    if (runtime == nullptr) return;
    internal::see_cycle_through(*runtime, call);
    if (runtime->cleanup.await(call, internal::CleanupThreads::for_ever)) return;
  }
  throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                          "tenure: cannot start the cleanup thread");
}

Stats stats() {
  const RuntimeCall call;
  const WorldLock lock(call);
  Runtime* const runtime = Runtime::current();
  Stats stats;
  stats.native_bytes = internal::native_ledger.declared();
  stats.direct_bytes = internal::direct_ledger.bytes();
  stats.direct_buffers = internal::direct_ledger.buffers();
  stats.objects_move = internal::build_kinds.objects_move();
  stats.loaded_types = internal::TypeTable::loaded();
  if (runtime == nullptr) return stats;

  runtime->totals.fill(stats);
  stats.max_bytes = runtime->settings.max_heap;
  stats.tenuring_threshold = runtime->collector.tenuring_threshold();

  const std::lock_guard spaces_lock(runtime->space.mutex);
  std::size_t unused = 0;
  for (const internal::Mutator* mutator : internal::World::get().mutators())
    unused += mutator->allocator.unused_bytes();
  stats.spaces = runtime->space.usage;
  stats.spaces.eden.used = internal::subtract_or_zero(stats.spaces.eden.used, unused);
  stats.allocated_bytes = internal::subtract_or_zero(runtime->space.allocated_bytes, unused);
  stats.used_bytes = stats.spaces.used();
  stats.committed_bytes = stats.spaces.capacity();
  return stats;
}

}  // namespace tenure
