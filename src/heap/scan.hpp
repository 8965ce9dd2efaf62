// Enumerating an object's slots. The functions are templates on the Tracer, so that for a `final` one the
// common layouts cost no indirect call.
#pragma once

#include <algorithm>

#include <tenure/tracer.hpp>

#include "heap/described_type.hpp"
#include "heap/object.hpp"
#include "heap/region.hpp"

namespace tenure::internal {

// Those that decide what lives.
template <class Visitor>
concept Collecting = requires { Visitor::decides_what_lives; };

// Last slot first, so that a stack of work hands them back in order.
template <class Word, class Visitor>
TENURE_INLINE void scan_slots(Span slots, Visitor& visitor) {
  for (Address slot = slots.end; slot > slots.begin;)
    visitor.visit(Slot::at<Word>(slot -= sizeof(typename Word::Bits)));
}

template <class Visitor>
void scan_elements(const Object* object, const Type& type, Span range, Visitor& visitor) {
  const detail::TypeInfo& info = *type.info;
  const Address elements = object->start() + type.fixed_size;
  const std::size_t length = object->length(type);
  const std::size_t first = subtract_or_zero(range.begin, elements);
  const std::size_t last = std::min(subtract_or_zero(range.end, elements), length * info.element_size);
  if (first >= last) return;
  if (info.elements_are_slots) {
    const Span slots{elements + first, elements + last};
    type.has_wide_slots ? scan_slots<WideWord>(slots, visitor) : scan_slots<FieldWord>(slots, visitor);
  } else if (info.trace_elements != nullptr) {
    const std::size_t begin = first == 0 ? 0 : first / info.element_size;
    const std::size_t end = last == length * info.element_size ? length : (last - 1) / info.element_size + 1;
    if (TakesTargets<Visitor> && info.is_described)
      return static_cast<const DescribedType&>(info).trace_trailing(object->payload(), begin, end, visitor);
    info.trace_elements(object->payload(), begin, end, visitor);
  }
}

// Calls visit(slot) for each place in `part` where a slot of either width could be.
template <class Visit>
void for_each_place(Span part, Visit visit) {
  for (Address place = align_up(part.begin, field_size); place + field_size <= part.end;
       place += field_size) {
    if (has_narrow_fields) visit(Slot::at<FieldWord>(place));
    if (place % word_size == 0) visit(Slot::at<WideWord>(place));
  }
}

// For an object that cannot be traced: calls visit(slot) for each word in `range`, and for whatever may be a
// narrow Field. Plain data looks like one of those far more often, so a mask is trusted where there is one.
template <class Visit>
void for_each_possible_slot(const Object* object, Span range, Visit visit) {
  const Type& type = object->type();
  const bool may_have_narrow = has_narrow_fields && !type.has_wide_slots;
  if (may_have_narrow) type.for_each_masked(object->payload(), visit);

  const Address length = type.has_elements ? address_of(object->length_word(*type.info)) : 0;
  const Address end = std::min(range.end, object->extent().end);
  for (Address word = std::max(range.begin, address_of(object->payload())); word < end; word += word_size) {
    if (word == length) continue;
    visit(Slot::at<WideWord>(word));
    if (!may_have_narrow || !type.traced_by_code) continue;
    visit(Slot::at<FieldWord>(word));
    visit(Slot::at<FieldWord>(word + field_size));
  }
}

// A constructor can hand out `this` and then never return: it throws, or longjmp, fork or a dropped fiber
// cuts it off. Such an object cannot be traced, and once no stack pins it nothing keeps its targets alive.
// So its pointers become null rather than dangle.
[[gnu::cold]] inline void sever_if_abandoned(const Object* object, Span range) {
  const Header header = object->header();
  if (header.phase() == Phase::doomed || (header.is_unfinished() && header.is_pinned())) return;
  if (!header.type().traced_by_code && header.type().slot_mask == 0) return;
  for_each_possible_slot(object, range, [](Slot slot) {
    if (FlagMap::of_current_heap().at(untagged(slot.load())).has(RegionFlags::in_use)) slot.store(nullptr);
  });
}

// At least the slots in `range`, which is the whole object unless its type traces in slices. The masked ones
// lie in an object's first region, and no other region's range visits them.
template <class Visitor>
void scan_range(const Object* object, Header header, Span range, Visitor& visitor) {
  if (header.phase() != Phase::whole) {
    if constexpr (Collecting<Visitor>) sever_if_abandoned(object, range);
    return;
  }
  const Type& type = header.type();
  if (range.begin < address_of(object->payload()) + detail::mask_length * word_size)
    type.for_each_masked(object->payload(), [&](Slot slot) { visitor.visit(slot); });
  if (!type.traced_by_code) return;
  visitor.holder = object->payload();
  if (const detail::TypeInfo& info = *type.info; info.trace != nullptr) {
    TakesTargets<Visitor>&& info.is_described
        ? static_cast<const DescribedType&>(info).trace_fixed_part(object->payload(), visitor)
        : info.trace(object->payload(), visitor);
  }
  if (type.has_elements) scan_elements(object, type, range, visitor);
  visitor.holder = nullptr;
}

template <class Visitor>
TENURE_INLINE void scan(const Object* object, Header header, Visitor& visitor) {
  const Type& type = header.type();
  if (!type.traced_by_code && header.phase() == Phase::whole) [[likely]] {
    type.for_each_masked(object->payload(), [&](Slot slot) { visitor.visit(slot); });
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
