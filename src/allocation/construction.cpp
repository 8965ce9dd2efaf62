// The end of a constructor, for the objects that need more than their header.
#include <tenure/detail/allocation.hpp>

#include "heap/first_instance.hpp"
#include "lifecycle/runtime.hpp"

namespace tenure::detail {

using namespace internal;

namespace {

// The heap that holds an object under construction, unless it has been shut down meanwhile.
Runtime* runtime_of(const Object* object) { return is_in_heap(object) ? Runtime::current() : nullptr; }

}  // namespace

void finish_construction(void* payload) {
  Object* const object = Object::of_payload(payload);
  const Header header = object->header();  // reading it again after half is written would stall
  const Phase phase = header.phase();
  object->set_phase(Phase::whole);
  const bool is_finalizable = header.type().info->finalize != nullptr;
  if (phase != Phase::first_instance && !is_finalizable) return;

  const RuntimeCall call;
  Runtime* const runtime = runtime_of(object);
  if (runtime == nullptr) return;
  if (is_finalizable) runtime->collector.references().register_finalizable(payload);
  if (phase == Phase::first_instance) {
    const std::lock_guard lock(TypeTable::mutex);  // other threads may have first instances of this type too
    runtime->spaces.audit.check_new(object);
    runtime->spaces.audit.end_first_instance();
    learn_layout(object);
  }
}

void abandon_construction(void* payload) noexcept {
  Object* const object = Object::of_payload(payload);
  Runtime* const runtime = runtime_of(object);
  if (runtime != nullptr && object->header().phase() == Phase::first_instance)
    runtime->spaces.audit.end_first_instance();
  object->set_phase(Phase::inert);
}

bool request_checks() noexcept {
  FieldAudit::requested.store(true);
  return true;
}

}  // namespace tenure::detail
