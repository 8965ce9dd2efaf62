#include "cleanup/cleanup.hpp"

#include <utility>

#include <tenure/root.hpp>

#include "cleanup/guarded_call.hpp"
#include "heap/reference_access.hpp"
#include "heap/root_finder.hpp"
#include "heap/scan.hpp"
#include "os/units.hpp"

namespace tenure::internal {
namespace {

// How far doomed_bytes() may lag behind a runner.
constexpr std::size_t bytes_per_task = 16 * kib;

// The caller owns an instance of `type`.
template <class Call>
void call_for_instance(const char* noun, const Type& type, Call call) {
  CleanupThreads::set_task_type(&type);
  call_guarded({noun, type.name()}, call);
  CleanupThreads::set_task_type(nullptr);
}

// The object comes back to life while its destructor runs, as an unfinished one. Whatever the destructor
// does with `this` or with its Fields, no pointer is left dangling.
void run_destructor(void* payload) {
  const Root<void> owner(payload);
  Object* const object = Object::of_payload(payload);
  const Header header = object->header();
  object->set_phase(Phase::unfinished);
  SlotVisitor clearer([](Slot slot) { slot.store(nullptr); });
  scan(object, header.with_phase(Phase::whole), clearer);
  for_each_listed_root(object, [&](detail::RootCell& cell) { clearer.visit(cell.slot()); });

  const Type& type = header.type();
  call_for_instance("destructor", type, [&] { type.info->destroy(payload); });
  detail::pass_door();
  object->set_phase(Phase::inert);
}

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
  const Type& type = Object::of_payload(payload)->type();
  call_for_instance("finalizer", type, [&] { type.info->finalize(payload); });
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
  reference_handler_.add(notifications.to_enqueue);
  const auto add_all = [&](const CleanupTask::Kind& kind, os::MappedVector<void*>& objects) {
    unfinished_notifications_ += objects.size();
    for (void* object : objects) threads_.add({&kind, object});
    objects.reset();
  };
  add_all(finalizer, notifications.to_finalize);
  add_all(action, notifications.to_call_back);

  doomed_bytes_ += std::exchange(doomed.bytes, 0);
  threads_.add_batch(destructor, doomed.objects);
}

void Cleanup::trace_pending(Tracer& tracer) {
  reference_handler_.trace_roots(tracer);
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
  threads_.add({&listener, nullptr});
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

bool Cleanup::stop(const RuntimeCall& call) {
  reference_handler_.stop(call);
  return threads_.stop(call);
}

std::map<std::string, std::size_t> Cleanup::waiting_finalizers() {
  std::map<std::string, std::size_t> counts;
  const std::lock_guard lock(threads_.mutex());
  threads_.for_each_waiting([&](const CleanupTask& task) {
    if (task.kind == &finalizer) ++counts[std::string(Object::of_payload(task.object)->type().name())];
  });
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
