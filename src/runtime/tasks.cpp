#include "runtime/tasks.hpp"

#include <utility>

#include <tenure/root.hpp>

#include "heap/reference_access.hpp"
#include "heap/scan.hpp"
#include "runtime/guarded_call.hpp"

namespace tenure::internal {
namespace {

// The object comes back to life while its destructor runs, as an unfinished one. Whatever the destructor
// does with `this` or with its Fields, no pointer is left dangling.
void destroy(Runtime& runtime, void* payload) {
  const Root<void> owner(payload);
  Object* const object = Object::of_payload(payload);
  object->set_phase(Phase::whole);
  for_each_slot(object, [](Slot slot) { slot.store(nullptr); });
  object->set_phase(Phase::unfinished);

  const Type& type = object->type();
  call_guarded({"destructor", type.name()}, [&] { type.info->destroy(payload); });
  object->set_phase(Phase::inert);
  runtime.doomed_bytes -= runtime.spaces.fixed.footprint(object);
}

void finalize(Runtime& runtime, void* payload) {
  const Type& type = Object::of_payload(payload)->type();
  call_guarded({"finalizer", type.name()}, [&] { type.info->finalize(payload); });
  --runtime.unfinished_notifications;
}

void call_back(Runtime& runtime, void* reference) {
  call_guarded({"action", runtime.spaces.object_named_by(reference)->type().name()},
               [&] { ReferenceAccess::call_back(*static_cast<Reference*>(reference)); });
  --runtime.unfinished_notifications;
}

// If a listener is stuck, its runner takes over the later calls too, so that they stay in order.
void notify_listeners(Runtime& runtime, void* /*no_object*/) {
  const auto next_notice = [&](bool is_first) -> std::optional<Notice> {
    const RuntimeCall call;
    const std::lock_guard lock(runtime.cleanup.mutex());
    const bool is_due = is_first ? runtime.notices_due++ == 0 : --runtime.notices_due != 0;
    return is_due ? std::optional(runtime.notices.pop()) : std::nullopt;
  };
  for (std::optional<Notice> notice = next_notice(true); notice; notice = next_notice(false))
    deliver(*notice);
}

constexpr CleanupTask::Kind destructor{"destructor", false, destroy};
constexpr CleanupTask::Kind finalizer{"finalizer", true, finalize};
constexpr CleanupTask::Kind action{"action", true, call_back};
constexpr CleanupTask::Kind listener{"collection listener", false, notify_listeners};

}  // namespace

bool is_finalizer_task(const CleanupTask& task) { return task.kind == &finalizer; }

void add_collection_tasks(Runtime& runtime) {
  Notifications& notifications = runtime.collector.references().notifications;
  runtime.reference_handler.add(notifications.to_enqueue);
  const auto add_all = [&](const CleanupTask::Kind& kind, os::MappedVector<void*>& objects) {
    runtime.unfinished_notifications += objects.size();
    for (void* object : objects) runtime.cleanup.add({&kind, object});
    objects.reset();
  };
  add_all(finalizer, notifications.to_finalize);
  add_all(action, notifications.to_call_back);

  DoomedObjects& doomed = runtime.collector.doomed();
  runtime.doomed_bytes += std::exchange(doomed.bytes, 0);
  for (const Object* object : doomed.objects) runtime.cleanup.add({&destructor, object->payload()});
  doomed.objects.reset();
}

void recount_tasks_after_fork(Runtime& runtime) {
  const Mutator* const self = Mutator::current_if_attached();
  if (self != nullptr && self->runs_cleanup()) return;  // its own task was the one running, and goes on
  runtime.doomed_bytes = runtime.unfinished_notifications = runtime.notices_due = 0;
  runtime.cleanup.for_each_waiting([&](const CleanupTask& task) {
    if (task.kind == &destructor)
      runtime.doomed_bytes += runtime.spaces.fixed.footprint(Object::of_payload(task.object));
    if (task.kind->keeps_object_alive) ++runtime.unfinished_notifications;
  });
}

void add_listener_task(Runtime& runtime, const CollectionEvent& event) {
  const std::optional<Notice> notice = notice_for(event);
  if (!notice) return;
  {
    const std::lock_guard lock(runtime.cleanup.mutex());
    runtime.notices.push(*notice);
  }
  runtime.cleanup.add({&listener, nullptr});
}

}  // namespace tenure::internal
