#include "concurrent/weak_clearer.hpp"

#include "collect/doubting_tracer.hpp"
#include "heap/reference_access.hpp"
#include "heap/slot_clearing.hpp"

namespace tenure::internal {

void WeakClearer::clear_in(const Object* object, Span range) {
  const Type& type = object->type();
  if (type.info->trace != nullptr || type.info->trace_elements != nullptr)
    scan_with_doubts(object, range, *this, doubts_);
}

void WeakClearer::clear_on(const RegionCards& cards) {
  space_.for_each_on_cards(space_.reached, cards,
                           [&](const Object* object, Span range) { clear_in(object, range); });
}

void WeakClearer::clear_on_stacks(const Pins& pins) {
  for (const StackWord& root : pins.weak_roots()) {
    if (may_follow(root.value & TENURE_ADDRESS_MASK) && root.clear_holder())
      count_cleared(stats_.weak_pointer);
  }
}

void WeakClearer::clear_phantom(Reference& reference) { clear_if_dead(reference, stats_.phantom); }

void WeakClearer::keep_weakly(Link link) {
  if (may_follow(link.target) && clear_if_names(link.slot, link.target)) count_cleared(stats_.weak_pointer);
}

// A thread may have replaced a dead key, and have yet to replace its value.
void WeakClearer::keep_ephemeron(const EphemeronSlots& ephemeron) {
  const bool has_cleared =
      may_follow(ephemeron.key.target) && clear_if_names(ephemeron.key.slot, ephemeron.key.target);
  if (has_cleared || may_follow(ephemeron.value.target))
    clear_if_names(ephemeron.value.slot, ephemeron.value.target);
  if (!has_cleared) return;
  if (ephemeron.cleared != nullptr) ++*ephemeron.cleared;
  count_cleared(stats_.ephemeron);
}

void WeakClearer::visit_reference(Reference& reference, Slot /*referent*/) {
  if (reference.strength() == ReferenceStrength::soft) clear_if_dead(reference, stats_.soft);
  if (reference.strength() == ReferenceStrength::weak) clear_if_dead(reference, stats_.weak);
}

void WeakClearer::clear_if_dead(Reference& reference, ReferenceCounts& counts) {
  if (!may_follow(untagged(ReferenceAccess::referent(reference).load()))) return;
  notifications_.clear(reference);
  count_cleared(counts);
}

}  // namespace tenure::internal
