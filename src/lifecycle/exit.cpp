#include "lifecycle/exit.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "cleanup/exit_gate.hpp"
#include "lifecycle/pause.hpp"
#include "lifecycle/sharing.hpp"

namespace tenure::internal {
namespace {

// A runtime may describe types without end.
constexpr std::size_t most_exit_handlers = 1024;

// Each round frees one more level of what Roots in unlisted members hold, and costs a full collection.
constexpr int least_exit_rounds = 4;
constexpr std::chrono::seconds time_for_more_rounds{1};

// Another thread's interpreter may still be running.
constexpr auto own_queues = QueuedCleanup::Of::this_thread;

// exit() may have been called by a signal handler, by a destructor, or on a stack that Tenure does not know.
bool may_collect_here() {
  Mutator& self = Mutator::current();
  return !self.is_busy() && self.role() == Mutator::Role::program &&
         self.stack_at(address_of(__builtin_frame_address(0))) != nullptr;
}

// False if there is nothing to destroy. It is not logged, and as in Java it runs no finalizer or cleaner.
bool doom_dead_objects(Runtime& runtime) {
  const RuntimeCall call(RuntimeCall::At::safepoint);
  const WorldLock lock(call);
  // What a root callback reads may have been a local of main().
  if (World::get().has_root_callbacks.load() || !may_pause_unasked(call.mutator())) return false;
  if (const Standstill world(call, lock, os::Clock::now() + CleanupThreads::past_one_stuck_task);
      world.all_have_stopped()) {
    runtime.cycle.give_way();
    runtime.hand_over_to_cleanup();
    runtime.collector.references().forget_finalizables();
    CollectionEvent unreported;
    runtime.collector.collect({Effort::full}, os::Clock::now(), unreported);
    runtime.collector.references().notifications.to_call_back.reset();
    runtime.hand_over_to_cleanup();
  }
  return runtime.cleanup.doomed_bytes() != 0 || runtime.cleanup.queued.has_work(own_queues);
}

void destroy_dead_objects(Runtime& runtime) {
  if (!runtime.has_made_holders.load()) return;
  const os::Deadline deadline = os::Clock::now() + time_for_more_rounds;
  if (!runtime.cleanup.finish(own_queues)) return;  // finalizers that are due keep their objects until then
  for (int round = 0; round < least_exit_rounds || os::Clock::now() < deadline; ++round) {
    if (!doom_dead_objects(runtime) || !runtime.cleanup.finish(own_queues)) return;
  }
}

void at_exit() {
  static constinit std::atomic<bool> has_run{false};
  if (has_run.exchange(true)) return;
  if (Runtime::current() != nullptr && may_collect_here() && try_take_heap_share()) {
    destroy_dead_objects(*Runtime::current());
    drop_heap_share();
  }
  exit_gate::close();
}

struct MainThreadsExit {
  ~MainThreadsExit() { at_exit(); }
};

}  // namespace

void watch_main_threads_exit() {
  if (::gettid() != ::getpid()) return;
  [[maybe_unused]] static thread_local const MainThreadsExit watch;
}

void prepare_for_exit() {
  static constinit std::atomic<std::size_t> handlers{0};
  if (handlers.fetch_add(1) < most_exit_handlers) std::atexit(at_exit);
}

}  // namespace tenure::internal
