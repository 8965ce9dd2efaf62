// The end of a heap.
#include "heap/described_type.hpp"
#include "lifecycle/pause.hpp"
#include "lifecycle/runtime.hpp"
#include "os/spare_memory.hpp"
#include "references/queue_locks.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

// Destructors may make more objects to destroy, but not for ever.
constexpr int max_rounds = 16;

constexpr auto all_queues = QueuedCleanup::Of::any_thread;

constexpr std::chrono::seconds patience_with_busy_task{1};

// False once there is nothing more to wait for. It is not logged: the program did not need it.
bool doom_all_objects(Runtime& runtime) {
  const RuntimeCall call;
  const WorldLock lock(call);
  bool has_work = false;
  if (const Standstill world(call, lock, os::Clock::now() + patience_with_busy_task);
      world.all_have_stopped()) {
    const bool may_have_notified = runtime.cycle.give_way();  // a finalizer may have started another
    runtime.hand_over_to_cleanup();
    RootSet::get().clear(runtime.space.regions.reservation());
    runtime.collector.references().forget_finalizables();
    runtime.collector.pins().disown_program_stacks();
    CollectionEvent unreported;
    runtime.collect({Effort::full}, os::Clock::now(), unreported);
    has_work = runtime.cleanup.doomed_bytes() != 0 || may_have_notified ||
               runtime.cleanup.queued.has_work(all_queues);
  }
  free_unloaded_types();
  return runtime.cleanup.wake() && has_work;
}

void end_concurrent_collection(Runtime& runtime) {
  const RuntimeCall call;
  runtime.background_thread.stop(call);
  const WorldLock lock(call);
  if (!runtime.cycle.has_marked()) return;
  const Standstill world(call, lock, os::Clock::now() + patience_with_busy_task);
  if (!world.all_have_stopped()) return;
  runtime.cycle.give_way();
  runtime.hand_over_to_cleanup();
}

// Clears the Roots, runs every object's destructor and ends the cleanup threads. False if one is stuck.
bool destroy_all_objects(Runtime& runtime) {
  // What is due already runs while the program's Roots are still set.
  end_concurrent_collection(runtime);
  runtime.cleanup.finish(all_queues);
  for (int round = 0; round < max_rounds && doom_all_objects(runtime); ++round) {
    if (!runtime.cleanup.finish(all_queues)) break;
  }
  return runtime.cleanup.stop(RuntimeCall());
}

void withdraw_allocators() {
  for (Mutator* mutator : World::get().mutators()) {
    mutator->allocator.watch_all_stores();
    if (!mutator->runs_cleanup()) mutator->allocator.retire(LocalAllocator::Refund::yes);
  }
  TypeTable::forbid_inline_allocation();
}

}  // namespace

void Runtime::shut_down() {
  Runtime* const runtime = current();
  bool is_unused = destroy_all_objects(*runtime);

  const RuntimeCall call;
  const WorldLock lock(call);
  {
    const Standstill world(call, lock, os::Clock::now());
    is_unused &= world.all_have_stopped();  // a task that an earlier heap gave up on may still be running too
    RootSet::get().clear(runtime->space.regions.reservation());
    RootSet::get().set_pending(nullptr);
    runtime->cleanup.queued.drop_all();
    World::get().stack_words_own.store(false);
    World::get().has_plain_stores.store(false);
    withdraw_allocators();
    if (is_unused) {
      RootSet::get().forget_cells_in(runtime->space.regions.reservation());  // made by the last destructors
    } else {
      runtime->space.abandon();
    }
    Space::uninstall();
    instance.store(nullptr);
  }
  for (QueueLock& queue : queue_locks()) queue.grew.notify();  // whoever waits in remove() gives up
  os::spare_memory::give_up();
  if (!is_unused) return;
  delete runtime;
  free_released_types();
}

}  // namespace tenure::internal
