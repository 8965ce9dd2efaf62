// Enumerating an object's slots. The functions are templates on the Tracer, so that for a `final` one the
// common layouts cost no indirect call.
#pragma once

#include <algorithm>

#include <tenure/detail/barrier.hpp>
#include <tenure/tracer.hpp>

#include "heap/object.hpp"

namespace tenure::internal {

template <class Visitor>
void scan_elements(const Object* object, const Type& type, Span range, Visitor& visitor) {
  const detail::TypeInfo& info = *type.info;
  const Address elements = object->start() + type.fixed_size;
  const std::size_t first = subtract_or_zero(range.begin, elements);
  const std::size_t last =
      std::min(subtract_or_zero(range.end, elements), object->length(type) * info.element_size);
  if (first >= last) return;
  if (info.elements_are_slots) {
    for (Address slot = elements + last; slot > elements + first;)
      visitor.visit(reinterpret_cast<Slot>(slot -= word_size));
  } else if (info.trace_elements != nullptr) {
    info.trace_elements(object->payload(), first / info.element_size, (last - 1) / info.element_size + 1,
                        visitor);
  }
}

// A constructor can hand out `this` and then never return: it throws, or longjmp, fork or a dropped fiber
// cuts it off. Such an object cannot be traced, and once no stack pins it nothing keeps its targets in place.
// So its pointers become null rather than dangle.
[[gnu::cold]] inline void sever_if_abandoned(const Object* object, Span range) {
  const Header header = object->header();
  if (header.phase() == Phase::doomed || (header.is_unfinished() && header.is_pinned())) return;
  const Address end = std::min(range.end, object->extent().end);
  for (Address word = std::max(range.begin, address_of(object->payload())); word < end; word += word_size) {
    void*& pointer = *reinterpret_cast<Slot>(word);
    if (detail::is_in_heap(reinterpret_cast<void*>(untagged(load_relaxed(pointer)))))
      store_relaxed(pointer, nullptr);
  }
}

// At least the slots in `range`, which is the whole object unless its type traces in slices. The masked ones
// lie in an object's first region, and no other region's range visits them.
template <class Visitor>
void scan_range(const Object* object, Header header, Span range, Visitor& visitor) {
  if (header.phase() != Phase::whole) {
    if constexpr (requires { Visitor::decides_what_lives; }) sever_if_abandoned(object, range);
    return;
  }
  const Type& type = header.type();
  if (range.begin < address_of(object->payload()) + Type::max_masked_size)
    type.slot_mask.for_each_in(object->words(), [&](Slot slot) { visitor.visit(slot); });
  if (!type.traced_by_code) return;
  if (type.info->trace != nullptr) type.info->trace(object->payload(), visitor);
  if (type.has_elements) scan_elements(object, type, range, visitor);
}

inline constexpr Span whole_object{.begin = 0, .end = ~Address{0}};

template <class Visitor>
TENURE_INLINE void scan(const Object* object, Header header, Visitor& visitor) {
  const Type& type = header.type();
  if (!type.traced_by_code && header.phase() == Phase::whole) [[likely]] {
    type.slot_mask.for_each_in(object->words(), [&](Slot slot) { visitor.visit(slot); });
  } else {
    scan_range(object, header, whole_object, visitor);
  }
}

// A Tracer from a callable, for code outside the hot loops.
template <class Visit>
class SlotVisitor final : public Tracer {
 public:
  explicit SlotVisitor(Visit visit) : visit_(visit) {}
  void visit(Slot slot) override { visit_(slot); }

 private:
  Visit visit_;
};

template <class Visit>
void for_each_slot(const Object* object, Visit visit) {
  SlotVisitor visitor(visit);
  scan(object, object->header(), visitor);
}

}  // namespace tenure::internal
