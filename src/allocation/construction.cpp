// The end of a constructor, for the objects that need more than their header.
#include <tenure/detail/allocation.hpp>

#include "heap/build_kinds.hpp"
#include "heap/first_instance.hpp"
#include "heap/scan.hpp"
#include "lifecycle/exit.hpp"
#include "lifecycle/runtime.hpp"
#include "native/holders.hpp"

namespace tenure::detail {

using namespace internal;

void finish_construction(void* payload) {
  Object* const object = Object::of_payload(payload);
  const Type& type = object->type();
  if (type.has_cleanup() && !load_relaxed(type.layout_learned)) prepare_for_exit();
  const RuntimeCall call;
  object->set_phase(Phase::whole);
  call.mutator().current_stack().end_construction(payload);

  // The heap may have been shut down meanwhile.
  Runtime* const runtime = is_in_heap(object) ? Runtime::current() : nullptr;
  if (runtime == nullptr) return;
  if (type.info->finalize != nullptr) {
    runtime->collector.references().register_finalizable(payload);
    count_finalizable(call);
  }
  if (__atomic_load_n(&type.layout_learned, __ATOMIC_ACQUIRE)) return;

  const std::lock_guard lock(TypeTable::mutex);  // other threads may have first instances of this type too
  runtime->space.audit.check(object, whole_object);
  if (build_kinds.checks_self_pointers(runtime->settings.options.verify_heap))
    check_for_pointers_into_itself(object);
  learn_layout(object);
}

void abandon_construction(void* payload) noexcept {
  const RuntimeCall call;
  call.mutator().current_stack().end_construction(payload);
  Object::of_payload(payload)->set_phase(Phase::inert);
}

bool request_checks() noexcept {
  build_kinds.request_checks();
  return true;
}

}  // namespace tenure::detail
