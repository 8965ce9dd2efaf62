#include "cleanup/last_calls.hpp"

#include <utility>

#include <tenure/field.hpp>
#include <tenure/root.hpp>

#include "heap/root_finder.hpp"
#include "heap/scan.hpp"
#include "os/report.hpp"

namespace tenure::internal {
namespace {

// Whose destructor this thread is running.
__thread const Type* type_being_destroyed __attribute__((tls_model("initial-exec")));

}  // namespace

void run_finalizer(void* payload) {
  const Type& type = Object::of_payload(payload)->type();
  call_for_instance("finalizer", type, [&] { type.info->finalize(payload); });
}

// The object comes back to life while its destructor runs, as an unfinished one. Whatever the destructor
// does with `this` or with its Fields, no pointer is left dangling.
void run_destructor(void* payload) {
  const Root<void> owner(payload);
  Object* const object = Object::of_payload(payload);
  const Header header = object->header();
  const Type& type = header.type();
  object->set_phase(Phase::unfinished);
  SlotVisitor clearer([](Slot slot) { slot.store(nullptr); });
  scan(object, header.with_phase(Phase::whole), clearer);
  if (type.lists_roots)  // asked here, since reading the whole header again would wait for the store above
    for_each_listed_root(object, [&](detail::RootCell& cell) { clearer.visit(cell.slot()); });

  const Type* const outer = std::exchange(type_being_destroyed, &type);
  call_for_instance("destructor", type, [&] { type.info->destroy(payload); });
  type_being_destroyed = outer;
  detail::pass_door();
  object->set_phase(Phase::inert);
}

}  // namespace tenure::internal

void tenure::detail::explain_null_field() noexcept {
  if (internal::type_being_destroyed == nullptr) return;
  os::fatal(
      "the destructor of %.*s followed a null Field. An object's Fields are set to null before its "
      "destructor runs, since what they pointed at may have been destroyed already. Keep what the destructor "
      "needs in plain members, or make the class Finalizable: finalize() sees the Fields as they were.",
      TENURE_TEXT(internal::type_being_destroyed->name()));
}
