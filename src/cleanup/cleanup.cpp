#include "cleanup/cleanup.hpp"

#include <array>
#include <utility>

#include "cleanup/last_calls.hpp"
#include "heap/reference_access.hpp"
#include "os/units.hpp"

namespace tenure::internal {
namespace {

// How far doomed_bytes() may lag behind a runner.
constexpr std::size_t bytes_per_task = 16 * kib;

}  // namespace

void Cleanup::destroy(Cleanup& self, void* payload) {
  std::size_t bytes = 0;
  while (payload != nullptr) {
    bytes += Object::of_payload(payload)->size();  // while it cannot have been freed
    run_destructor(payload);
    payload = bytes < bytes_per_task ? self.threads_.next_in_batch() : nullptr;
  }
  self.doomed_bytes_ -= bytes;
}

void Cleanup::finalize(Cleanup& self, void* payload) {
  run_finalizer(payload);
  --self.unfinished_notifications_;
}

void Cleanup::call_back(Cleanup& self, void* reference) {
  call_for_instance("action", self.space_.object_named_by(reference)->type(),
                    [&] { ReferenceAccess::call_back(*static_cast<Reference*>(reference)); });
  --self.unfinished_notifications_;
}

// If a listener is stuck, its runner takes over the later calls too, so that they stay in order.
void Cleanup::notify_listeners(Cleanup& self, void* /*no_object*/) {
  const auto next_notice = [&](bool is_first) -> std::optional<Notice> {
    const RuntimeCall call;
    const std::lock_guard lock(self.threads_.mutex());
    const bool is_due = is_first ? self.notices_due_++ == 0 : --self.notices_due_ != 0;
    return is_due ? std::optional(self.notices_.pop()) : std::nullopt;
  };
  for (std::optional<Notice> notice = next_notice(true); notice; notice = next_notice(false))
    deliver(*notice);
}

void Cleanup::add(Notifications& notifications, DoomedObjects& doomed) {
  queued.divert(notifications.to_finalize, doomed);
  reference_handler_.add(notifications.to_enqueue);
  const auto add_all = [&](const CleanupTask::Kind& kind, os::MappedVector<void*>& objects) {
    unfinished_notifications_ += objects.size();
    threads_.add(kind, objects);
    objects.reset();
  };
  add_all(finalizer, notifications.to_finalize);
  add_all(action, notifications.to_call_back);

  doomed_bytes_ += std::exchange(doomed.bytes, 0);
  threads_.add_batch(destructor, doomed.objects);
}

void Cleanup::trace_pending(Tracer& tracer) {
  reference_handler_.trace_roots(tracer);
  queued.for_each_to_finalize([&](void*& object) { tracer.visit(&object); });
  threads_.for_each_waiting([&](CleanupTask& task) {
    if (task.kind->keeps_object_alive) tracer.visit(&task.object);
  });
}

void Cleanup::add_listener_task(const CollectionEvent& event) {
  const std::optional<Notice> notice = notice_for(event);
  if (!notice) return;
  {
    const std::lock_guard lock(threads_.mutex());
    notices_.push(*notice);
  }
  threads_.add(listener, std::array<void*, 1>{nullptr});
}

bool Cleanup::wake() {
  const bool has_handler = reference_handler_.wake();
  return threads_.wake() && has_handler;
}

bool Cleanup::await(const RuntimeCall& call, CleanupThreads::Patience patience) {
  // The threads may be gone after a fork, or have been refused earlier.
  if (const WorldLock lock(call); !wake()) return false;
  reference_handler_.await(call);
  return threads_.await(call, patience);
}

bool Cleanup::finish(QueuedCleanup::Of whose) {
  queued.run_all(whose);
  return await(RuntimeCall(), CleanupThreads::past_one_stuck_task);
}

bool Cleanup::stop(const RuntimeCall& call) {
  reference_handler_.stop(call);
  return threads_.stop(call);
}

std::map<std::string, std::size_t> Cleanup::waiting_finalizers() {
  std::map<std::string, std::size_t> counts;
  const auto count = [&](const void* object) {
    ++counts[std::string(Object::of_payload(object)->type().name())];
  };
  const std::scoped_lock lock(threads_.mutex(), queued.mutex());
  threads_.for_each_waiting([&](const CleanupTask& task) {
    if (task.kind == &finalizer) count(task.object);
  });
  queued.for_each_to_finalize(count);
  return counts;
}

// The tasks that other threads had begun will never finish in the child.
void Cleanup::forget_threads_after_fork() {
  reference_handler_.forget_thread_after_fork();
  threads_.forget_threads_after_fork();
  const Mutator* const self = Mutator::current_if_attached();
  if (self != nullptr && self->runs_cleanup()) return;  // its own task was the one running, and goes on
  doomed_bytes_ = unfinished_notifications_ = notices_due_ = 0;
  for (const Object* object : threads_.waiting_in_batches()) doomed_bytes_ += object->size();
  threads_.for_each_waiting([&](const CleanupTask& task) {
    if (task.kind->keeps_object_alive) ++unfinished_notifications_;
  });
}

}  // namespace tenure::internal
