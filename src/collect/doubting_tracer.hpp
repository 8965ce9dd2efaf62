// For a trace beside threads that have not parked. One of them may be in the middle of changing a variant, or
// the data that a hook goes by, and neither passes the door. Such a slot may then hold any bits, so it is
// read once, and followed only if it names an object. Pins makes up for a slot that is left out.
#pragma once

#include "collect/link_tracer.hpp"
#include "heap/object_finder.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {

class DoubtingTracer final : public Tracer {
 public:
  // A runtime's own slots are all in doubt here, since it reads their tags apart.
  DoubtingTracer(LinkTracer& worker, ObjectFinder& finder, const Object* object)
      : Tracer(true), worker_(worker), finder_(finder), doubts_(object->type().info->is_described) {}

  void visit(Slot slot) override { worker_.keep(read(slot)); }
  void visit_weak(Slot slot) override { worker_.keep_weakly(read(slot)); }
  void visit_reference(Reference& reference, Slot referent) override {
    worker_.visit_reference(reference, referent);
  }
  void visit_ephemeron(Slot key, Slot value, std::size_t* cleared) override {
    worker_.keep_ephemeron({read(key), read(value), cleared});
  }

 private:
  bool on_variable_layout(Address /*begin*/, Address /*end*/) override { return doubts_ = true; }

  Link read(Slot slot) {
    const Link link = link_in(slot);
    if (!doubts_) return link;
    const bool is_sound = detail::is_in_heap(Object::at(link.target - header_size)) &&
                          (!worker_.may_follow(link.target) || finder_.is_name(link.target));
    return is_sound ? link : Link{0, slot};
  }

  LinkTracer& worker_;
  ObjectFinder& finder_;
  bool doubts_;  // the rest of the object
};

// As scan_range, in a pause. `doubts` is null if all threads have parked.
template <class SomeTracer>
TENURE_INLINE void scan_with_doubts(const Object* object, Span range, SomeTracer& tracer,
                                    ObjectFinder* doubts) {
  const Header header = object->header();
  const Type& type = header.type();
  if (doubts == nullptr || !type.traced_by_code || header.phase() != Phase::whole ||
      (type.info->elements_are_slots && type.traces_in_slices()) ||
      DescribedType::if_listed_whole(*type.info) != nullptr)
    return scan_range(object, header, range, tracer);
  DoubtingTracer doubting(tracer, *doubts, object);
  scan_range(object, header, range, doubting);
}

}  // namespace tenure::internal
