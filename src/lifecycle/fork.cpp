// A fork takes Tenure's locks but does not stop the world: a thread parked inside malloc would hold a lock
// that fork itself needs. The child therefore finds other threads cut off anywhere in the inline paths.
// That is harmless in an allocation, whose zeroed memory reads as fillers; a barrier may have been missed.
#include "lifecycle/fork.hpp"

#include <pthread.h>

#include "cleanup/guarded_call.hpp"
#include "lifecycle/runtime.hpp"
#include "os/spare_memory.hpp"
#include "references/queue_locks.hpp"
#include "roots/root_set.hpp"
#include "threads/fibers.hpp"

namespace tenure::internal {
namespace {

// Outermost first. The holder of the WorldLock cannot be stopped, so it needs no RuntimeCall.
template <class Visit>
void for_each_mutex(Visit visit) {
  if (Runtime* const runtime = Runtime::current()) {
    runtime->cycle.for_each_mutex(visit);
    runtime->cleanup.for_each_mutex(visit);
    visit(runtime->space.mutex);
  }
  for (QueueLock& lock : queue_locks()) visit(lock.mutex);
  visit(cleanup_exception_mutex());
  visit(TypeTable::mutex);
  visit(Fibers::get().mutex());
  RootSet::get().for_each_mutex(visit);
  visit(os::spare_memory::mutex());
}

void unlock_all() {
  for_each_mutex([](auto& mutex) { mutex.unlock(); });
}

void before_fork() {
  WorldLock::acquire();
  for_each_mutex([](auto& mutex) { mutex.lock(); });
}

void in_parent() {
  unlock_all();
  WorldLock::release();
}

void in_child() {
  if (Runtime* const runtime = Runtime::current()) runtime->cycle.mutex.forget_waiters();
  unlock_all();
  const bool barrier_may_be_missed = World::get().forget_other_threads();
  if (barrier_may_be_missed) RootSet::get().remember_all_cells();
  unlock_listeners_after_fork();
  tenure_this_thread.anchors_left = 0;
  if (Runtime* const runtime = Runtime::current()) {
    if (barrier_may_be_missed) runtime->collector.distrust_cards();
    runtime->collector.workers().forget_helpers_after_fork();
    runtime->background_thread.forget_after_fork();
    runtime->cleanup.forget_threads_after_fork();
    runtime->has_made_holders.store(false);  // or the exit of every child would destroy the same dead objects
  }
  WorldLock::release();
}

}  // namespace

bool install_fork_handlers() noexcept { return ::pthread_atfork(before_fork, in_parent, in_child) == 0; }

}  // namespace tenure::internal
