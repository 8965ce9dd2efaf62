// Clears the soft and weak references, weak slots and ephemerons that name old objects which a complete
// marking has not reached. It works in pauses, on whatever it is shown, and may be shown anything twice.
#pragma once

#include <tenure/stats.hpp>

#include "collect/link_tracer.hpp"
#include "collect/pins.hpp"
#include "collect/reference_processor.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

class WeakClearer final : public LinkTracer {
 public:
  WeakClearer(const Space& space, ObjectFinder* doubts, Notifications& notifications, ReferenceStats& stats)
      : space_(space), doubts_(doubts), notifications_(notifications), stats_(stats) {}

  void clear_in(const Object* object, Span range);
  void clear_on(const RegionCards& cards);
  void clear_on_stacks(const Pins& pins);

  // Later than the rest.
  void clear_phantom(Reference& reference);

  [[nodiscard]] bool may_follow(Address target) const override { return space_.is_unreached(target); }
  void keep(Link /*link*/) override {}
  void visit(Slot /*slot*/) override {}
  void keep_weakly(Link link) override;
  void keep_ephemeron(const EphemeronSlots& ephemeron) override;
  void visit_reference(Reference& reference, Slot referent) override;

 private:
  void clear_if_dead(Reference& reference, ReferenceCounts& counts);

  const Space& space_;
  ObjectFinder* doubts_;
  Notifications& notifications_;
  ReferenceStats& stats_;
};

// A concurrent collection discovers only what it clears.
inline void count_cleared(ReferenceCounts& counts) {
  ++counts.discovered;
  ++counts.cleared;
}

}  // namespace tenure::internal
