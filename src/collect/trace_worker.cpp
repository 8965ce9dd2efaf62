#include "collect/trace_worker.hpp"

#include "heap/reference_access.hpp"

namespace tenure::internal {

void TraceWorker::keep_weakly(Link link) {
  if (!discovery_.is_on) return keep(link);
  if (!keep_if_reached(link)) discovered.weak_slots.push_back(link);
}

void TraceWorker::visit_reference(Reference& reference, Slot referent) {
  if (!discovery_.is_on) return visit(referent);
  if (keep_if_reached(link_in(referent))) return;
  if (!ReferenceAccess::is_wanted(reference, discovery_.oldest_kept_timestamp))
    return discovered.of(reference.strength()).push_back(&reference);
  if (discovery_.rations_soft) return discovered.wanted_soft.push_back(&reference);
  visit(referent);
}

void TraceWorker::keep_ephemeron(const EphemeronSlots& ephemeron) {
  if (!discovery_.is_on) {
    keep(ephemeron.key);
  } else if (!keep_if_reached(ephemeron.key)) {
    return discovered.ephemerons.push_back(ephemeron);
  }
  keep(ephemeron.value);
}

void TraceWorker::release_ephemerons(Object* awaited) {
  discovery_.ephemerons.for_each_awaiting(awaited, [&](const EphemeronSlots& ephemeron) {
    keep(ephemeron.key);
    keep(ephemeron.value);
  });
  discovery_.ephemerons.restore(awaited);
}

}  // namespace tenure::internal
