#include "references/reference_handler.hpp"

#include <algorithm>
#include <utility>

#include <tenure/threads.hpp>

#include "collect/prefetch.hpp"
#include "heap/reference_access.hpp"
#include "references/queue_locks.hpp"
#include "threads/world.hpp"

namespace tenure::internal {
namespace {

// Between batches the thread lets a collection start, and the queue's consumers have the lock.
constexpr std::size_t batch_size = 512;

}  // namespace

void ReferenceHandler::add(os::MappedVector<void*>& pending) {
  TENURE_ASSERT(World::get().is_stopped());
  pending_.take_all(pending);
}

void ReferenceHandler::trace_roots(Tracer& tracer) {
  for (void*& reference : pending_.items()) tracer.visit(&reference);
}

bool ReferenceHandler::wake() {
  TENURE_ASSERT(World::get().is_locked_here() && !World::get().is_stopped());
  if (const std::lock_guard lock(mutex_); pending_.empty() || is_stopping_) return true;
  const bool exists = thread_.ensure<&ReferenceHandler::run>("tenure-refs", *this);
  work_changed_.notify();
  return exists;
}

void ReferenceHandler::run() {
  const RuntimeCall call(RuntimeCall::At::safepoint);  // or the registers that it has inherited might own
  call.mutator().set_role(Mutator::Role::service);
  for (;;) {
    const os::Event::Ticket ticket = work_changed_.ticket();
    while (deliver_batch()) call.mutator().poll();
    if (const std::lock_guard lock(mutex_); is_stopping_) return;
    const BlockingScope blocking;
    if (!thread_.await_work(work_changed_, ticket) && thread_.retire()) return;
  }
}

// Takes references for as long as they share a lock.
bool ReferenceHandler::deliver_batch() {
  const std::lock_guard lock(mutex_);
  const std::span<void* const> pending = pending_.items();
  if (pending.empty()) return false;

  const std::uint8_t lock_index = ReferenceAccess::lock(*static_cast<Reference*>(pending.front()));
  QueueLock& queue_lock = queue_locks()[lock_index];
  std::size_t count = 0;
  {
    const std::lock_guard guard(queue_lock.mutex);
    for (; count < std::min(pending.size(), batch_size); ++count) {
      const void* const later = pending[std::min(count + prefetch_depth, pending.size() - 1)];
      prefetch_object(address_of(later));
      Reference& reference = *static_cast<Reference*>(pending[count]);
      if (ReferenceAccess::lock(reference) != lock_index) break;
      ReferenceAccess::activity(reference).store(Activity::inactive, std::memory_order_relaxed);
      ReferenceAccess::set_lookahead(reference, later);
      enter_queue(reference);
    }
  }
  queue_lock.grew.notify();

  pending_.drop(count);
  delivered_ += count;
  progress_.reach(delivered_);
  return true;
}

void ReferenceHandler::await(const RuntimeCall& /*call*/) {
  std::unique_lock lock(mutex_);
  const std::uint64_t end = delivered_ + pending_.size();
  while (delivered_ < end && !is_stopping_) progress_.wait_for(end, lock);
}

void ReferenceHandler::stop(const RuntimeCall& /*call*/) {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    progress_.wake_all();
  }
  work_changed_.notify();
  const BlockingScope blocking;
  thread_.join();
}

// Only a collection starts another, and the child may wait on a queue before it has had one.
void ReferenceHandler::forget_thread_after_fork() {
  thread_.forget_after_fork();
  while (deliver_batch()) {
  }
}

}  // namespace tenure::internal
