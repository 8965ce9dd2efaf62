#include "collect/trace_worker.hpp"

#include "heap/reference_access.hpp"

namespace tenure::internal {

void TraceWorker::visit_weak(Slot slot) {
  if (!discovery_.is_on) return visit(slot);
  if (!keep_if_reached(slot)) discovered.weak_slots.push_back(slot);
}

void TraceWorker::visit_reference(Reference& reference, Slot referent) {
  if (!discovery_.is_on) return visit(referent);
  if (keep_if_reached(referent)) return;
  const bool is_wanted = reference.strength() == ReferenceStrength::soft &&
                         ReferenceAccess::timestamp(reference) >= discovery_.oldest_kept_timestamp;
  if (!is_wanted) return discovered.of(reference.strength()).push_back(&reference);
  if (discovery_.rations_soft) return discovered.wanted_soft.push_back(&reference);
  visit(referent);
}

void TraceWorker::visit_ephemeron(Slot key, Slot value, std::size_t* cleared) {
  if (!discovery_.is_on) {
    visit(key);
  } else if (!keep_if_reached(key)) {
    return discovered.ephemerons.push_back({key, value, cleared});
  }
  visit(value);
}

Header TraceWorker::release_ephemerons(Header awaited) {
  discovery_.ephemerons.for_each_awaiting(awaited, [&](const EphemeronSlots& ephemeron) {
    visit(ephemeron.key);
    visit(ephemeron.value);
  });
  return discovery_.ephemerons.restore(awaited);
}

}  // namespace tenure::internal
