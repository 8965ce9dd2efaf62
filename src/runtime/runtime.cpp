#include "runtime/runtime.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include <tenure/detail/allocation.hpp>
#include <tenure/heap.hpp>

#include "os/spare_memory.hpp"
#include "references/queue_locks.hpp"
#include "runtime/fork.hpp"
#include "runtime/runtime_type.hpp"
#include "runtime/shutdown.hpp"
#include "threads/root_sources.hpp"

constinit tenure_heap_layout tenure_heap{};

namespace tenure {
namespace internal {
namespace {

// Before main, since Roots and threads can exist without a heap.
[[maybe_unused]] const bool fork_is_handled = install_fork_handlers();

}  // namespace

constinit std::atomic<Runtime*> Runtime::instance{nullptr};
constinit std::atomic<Runtime*> Runtime::abandoned{nullptr};

Runtime::Runtime(Settings resolved)
    : settings(std::move(resolved)),
      spaces(settings.max_heap, settings.options.stress_interval != 0, settings.options.verify_heap,
             settings.workers > 1, window_left_by_abandoned_heaps()) {}

std::optional<WindowRest> Runtime::window_left_by_abandoned_heaps() {
  const Runtime* const newest = abandoned.load();
  return newest != nullptr ? newest->window_rest_ : std::nullopt;
}

void Runtime::trace_roots(Tracer& tracer) {
  RootSources::get().trace(tracer);
  trace_pending_cleanup(tracer);
}

void Runtime::trace_pending_cleanup(Tracer& tracer) {
  reference_handler.trace_roots(tracer);
  cleanup.for_each_waiting([&](CleanupTask& task) {
    if (task.kind->keeps_object_alive) tracer.visit(&task.object);
  });
}

void Runtime::set_spare_memory_aside() const {
  os::spare_memory::set_aside(std::max(4 * mib, settings.max_heap / 64));
}

bool Runtime::wake_cleanup() {
  const bool has_handler = reference_handler.wake();
  return cleanup.wake() && has_handler;
}

bool Runtime::await_cleanup(const RuntimeCall& call, CleanupThreads::Patience patience) {
  // The threads may be gone after a fork, or have been refused earlier.
  if (const WorldLock lock(call); !wake_cleanup()) return false;
  reference_handler.await(call);
  return cleanup.await(call, patience);
}

Runtime& Runtime::current_or_default() {
  if (Runtime* const runtime = current()) return *runtime;
  const RuntimeCall call;
  const WorldLock lock(call);
  return current() != nullptr ? *current() : start(lock, {});
}

Runtime& Runtime::start(const WorldLock& /*lock*/, Options options) {
  Settings settings = resolve(std::move(options));
  const std::size_t max_heap = settings.max_heap;
  Runtime* runtime = nullptr;
  try {
    runtime = new Runtime(std::move(settings));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory("Could not reserve address space for a heap of " + std::to_string(max_heap / mib) +
                      " MiB, which takes about 2.5 times that; lower -Xmx or raise `ulimit -v`");
  }

  const std::size_t pretenure_size = runtime->settings.options.pretenure_size_threshold;
  tenure_heap = runtime->spaces.layout(pretenure_size != 0 ? std::min(pretenure_size, max_moving_size + 1)
                                                           : max_moving_size + 1);
  World::get().set_suspend_signal(runtime->settings.options.suspend_signal);
  runtime->set_spare_memory_aside();
  runtime->log.announce(runtime->uptime());
  instance.store(runtime, std::memory_order_release);
  return *runtime;
}

void Runtime::shut_down() {
  Runtime* const runtime = current();
  const RuntimeCall call;
  const bool cleanup_has_ended = destroy_all_objects(*runtime, call);

  const WorldLock lock(call);
  // A task that an earlier heap gave up on may still be running too.
  const bool is_unused = World::get().stop(call.mutator(), os::Clock::now()) && cleanup_has_ended;
  clear_roots(runtime->spaces);
  for (Mutator* mutator : World::get().mutators()) {
    if (mutator->runs_cleanup()) {
      mutator->allocator.watch_all_stores();  // the next heap may lie in this one's reservation
    } else {
      mutator->allocator.retire(LocalAllocator::Refund::yes);
    }
  }
  TypeTable::forbid_inline_allocation();
  if (!is_unused) runtime->abandon();
  tenure_heap.size = 0;
  instance.store(nullptr);
  World::get().resume();
  for (QueueLock& queue : queue_locks()) queue.grew.notify();  // whoever waits in remove() gives up
  os::spare_memory::give_up();
  if (!is_unused) return;
  delete runtime;
  free_released_types();
}

void Runtime::abandon() {
  const std::lock_guard lock(spaces.mutex);
  window_rest_ = spaces.regions.abandon();
  next_abandoned_ = abandoned.load();
  abandoned.store(this);
}

bool Runtime::is_in_abandoned_heap(const void* pointer) {
  for (const Runtime* runtime = abandoned.load(); runtime != nullptr; runtime = runtime->next_abandoned_) {
    if (runtime->spaces.regions.contains(address_of(pointer))) return true;
  }
  return false;
}

}  // namespace internal

Heap::Heap(Options options) {
  const internal::RuntimeCall call;
  const internal::WorldLock lock(call);
  if (internal::Runtime::current() != nullptr) {
    throw std::logic_error(
        "tenure::Heap: the process already has a heap. Create the Heap before the first "
        "allocation, which otherwise starts a default one, and only one at a time.");
  }
  internal::Runtime::start(lock, std::move(options));
  call.mutator().accept_suspend_signal();
}

Heap::~Heap() { internal::Runtime::shut_down(); }

}  // namespace tenure
