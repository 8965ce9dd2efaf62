#include "cleanup/cleanup.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "cleanup/last_calls.hpp"
#include "heap/reference_access.hpp"

namespace tenure::internal {

std::size_t Cleanup::destroy(Cleanup& /*self*/, void* payload) {
  const std::size_t bytes = Object::of_payload(payload)->size();  // while it cannot have been freed
  run_destructor(payload);
  return bytes;
}

std::size_t Cleanup::finalize(Cleanup& /*self*/, void* payload) {
  run_finalizer(payload);
  return 1;
}

std::size_t Cleanup::call_back(Cleanup& self, void* reference) {
  call_for_instance("action", self.space_.object_named_by(reference)->type(),
                    [&] { ReferenceAccess::call_back(*static_cast<Reference*>(reference)); });
  return 1;
}

// If a listener is stuck, its runner takes over the later calls too, so that they stay in order.
std::size_t Cleanup::notify_listeners(Cleanup& self, void* /*no_object*/) {
  const auto next_notice = [&](bool is_first) -> std::optional<Notice> {
    const RuntimeCall call;
    const std::lock_guard lock(self.threads_.mutex());
    const bool is_due = is_first ? self.notices_due_++ == 0 : --self.notices_due_ != 0;
    return is_due ? std::optional(self.notices_.pop()) : std::nullopt;
  };
  for (std::optional<Notice> notice = next_notice(true); notice; notice = next_notice(false))
    deliver(*notice);
  return 0;
}

void Cleanup::add(Notifications& notifications, DoomedObjects& doomed) {
  queued.divert(notifications.to_finalize, doomed);
  reference_handler_.add(notifications.to_enqueue);
  unfinished_notifications_ += notifications.to_finalize.size() + notifications.to_call_back.size();
  threads_.add_batch(finalizer, notifications.to_finalize);
  threads_.add_batch(action, notifications.to_call_back);

  doomed_bytes_ += std::exchange(doomed.bytes, 0);
  threads_.add_batch(destructor, doomed.objects);
}

void Cleanup::trace_pending(Tracer& tracer) {
  reference_handler_.trace_roots(tracer);
  queued.for_each_to_finalize([&](void*& object) { tracer.visit(&object); });
  threads_.for_each_waiting([&](const TaskKind& kind, std::span<void*> objects) {
    if (!kind.keeps_object_alive) return;
    for (void*& object : objects) tracer.visit(&object);
  });
}

void Cleanup::add_listener_task(const CollectionEvent& event) {
  const std::optional<Notice> notice = notice_for(event);
  if (!notice) return;
  {
    const std::lock_guard lock(threads_.mutex());
    notices_.push(*notice);
  }
  threads_.add(listener);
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
  threads_.for_each_waiting([&](const TaskKind& kind, std::span<void*> objects) {
    if (&kind == &finalizer) std::ranges::for_each(objects, count);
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
  threads_.for_each_waiting([&](const TaskKind& kind, std::span<void*> objects) {
    if (&kind == &destructor) {
      for (const void* payload : objects) doomed_bytes_ += Object::of_payload(payload)->size();
    } else {
      unfinished_notifications_ += objects.size();
    }
  });
}

}  // namespace tenure::internal
