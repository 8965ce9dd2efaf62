#include "cleanup/last_calls.hpp"

#include <tenure/root.hpp>

#include "heap/root_finder.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {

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
  object->set_phase(Phase::unfinished);
  SlotVisitor clearer([](Slot slot) { slot.store(nullptr); });
  scan(object, header.with_phase(Phase::whole), clearer);
  for_each_listed_root(object, [&](detail::RootCell& cell) { clearer.visit(cell.slot()); });

  const Type& type = header.type();
  call_for_instance("destructor", type, [&] { type.info->destroy(payload); });
  detail::pass_door();
  object->set_phase(Phase::inert);
}

}  // namespace tenure::internal
