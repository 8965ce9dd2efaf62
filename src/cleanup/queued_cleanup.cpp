#include "cleanup/queued_cleanup.hpp"

#include <tenure/root.hpp>

#include "cleanup/last_calls.hpp"
#include "heap/described_type.hpp"

namespace tenure::internal {

// Null if the object is for the cleanup thread. Otherwise the caller adds it.
QueuedCleanup::Queue* QueuedCleanup::queue_for(const void* object) {
  if (!Object::of_payload(object)->type().info->is_described) return nullptr;
  Queue* const queue = DescribedType::of(object).cleanup_queue.get();
  if (queue == nullptr || !queue->is_open.load()) return nullptr;
  if (!queue->has_work.load()) with_work_.push_back(queue);
  queue->has_work.store(true, std::memory_order_relaxed);
  return queue;
}

void QueuedCleanup::divert(os::MappedVector<void*>& to_finalize, DoomedObjects& doomed) {
  if (!any_queue_exists.load()) return;
  const std::lock_guard lock(mutex_);
  to_finalize.erase_if([&](void* object) {
    Queue* const queue = queue_for(object);
    if (queue != nullptr) queue->to_finalize.push(object);
    return queue != nullptr;
  });
  doomed.objects.erase_if([&](void* object) {
    Queue* const queue = queue_for(object);
    if (queue == nullptr) return false;
    queue->to_destroy.push(object);
    doomed.bytes -= Object::of_payload(object)->size();
    return true;
  });
}

bool QueuedCleanup::run_one(Queue& queue) {
  Root<void> to_finalize;
  void* to_destroy = nullptr;
  {
    const RuntimeCall call;
    const std::lock_guard lock(mutex_);
    if (!queue.has_work.load()) return false;
    if (queue.to_finalize.empty()) {
      to_destroy = queue.to_destroy.pop();
    } else {
      to_finalize = queue.to_finalize.pop();
    }
    if (queue.to_finalize.empty() && queue.to_destroy.empty()) {
      queue.has_work.store(false);
      with_work_.erase_if([&](const Queue* listed) { return listed == &queue; });
    }
  }
  to_destroy != nullptr ? run_destructor(to_destroy) : run_finalizer(to_finalize.get());
  return true;
}

std::shared_ptr<QueuedCleanup::Queue> QueuedCleanup::find_queue(Of whose) {
  const RuntimeCall call;
  const std::lock_guard lock(mutex_);
  for (Queue* queue : with_work_) {
    if (whose == Of::any_thread || ::pthread_equal(queue->last_thread.load(), ::pthread_self()) != 0)
      return queue->shared_from_this();
  }
  return nullptr;
}

// The program's stacks no longer own by then, but those of tasks do.
void QueuedCleanup::run_all(Of whose) {
  Mutator& self = Mutator::current();
  const Mutator::Role role = self.role();
  self.set_role(Mutator::Role::cleanup_task);
  while (const std::shared_ptr<Queue> queue = find_queue(whose)) run_one(*queue);
  self.set_role(role);
}

void QueuedCleanup::drop_all() {
  while (!with_work_.empty()) {
    Queue& queue = *with_work_.pop_back();
    queue.to_finalize.drop(queue.to_finalize.size());
    queue.to_destroy.drop(queue.to_destroy.size());
    queue.has_work.store(false);
  }
}

}  // namespace tenure::internal
