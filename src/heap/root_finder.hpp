#pragma once

#include <tenure/detail/root_cell.hpp>
#include <tenure/tracer.hpp>

#include "heap/object.hpp"

namespace tenure::internal {

template <class Visit>
class RootFinder final : public Tracer {
 public:
  explicit RootFinder(Visit visit) : Tracer(true, true), visit_(visit) {}

  void visit(Slot /*slot*/) override {}
  void visit_root(const void* root) override {
    visit_(*static_cast<detail::RootCell*>(const_cast<void*>(root)));
  }

 private:
  bool on_variable_layout(Address /*begin*/, Address /*end*/) override { return false; }

  Visit visit_;
};

// Calls visit(cell) for each Root that the object's TENURE_FIELDS leads to. That follows the pointers in the
// program's containers.
template <class Visit>
void for_each_listed_root(const Object* object, Visit visit) {
  if (!object->type().lists_roots) return;
  RootFinder finder(visit);
  object->type().info->find_roots(object->payload(), finder);
}

}  // namespace tenure::internal
