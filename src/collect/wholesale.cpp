#include "collect/wholesale.hpp"

namespace tenure::internal {
namespace {

// An unmapped region is not offered, so one with much room left is worth mapping. The doomed have to be
// found, since they stay young. And once Old is marked, what is promoted must be marked too.
bool may_stay_unmapped(const Space& space, RegionIndex region) {
  const RegionState& state = space.regions.state(region);
  const bool may_have_doomed = state.has_survivors && space.regions.flags(region).has(RegionFlags::anchors);
  return state.frontier > region_size / 2 && !state.is_kept && !may_have_doomed &&
         space.marking() != OldMarking::complete;
}

}  // namespace

void promote_wholesale(Space& space, ObjectFinder& finder, std::span<const RegionIndex> regions,
                       bool undoes_trace) {
  space.audit.check_all([&](Address note) { return finder.containing(note); });

  const auto promote = [&](const Object* object) {
    if (object->header().phase() != Phase::doomed)
      space.marks.add(object->start(), mapped_size_of(object->size()));
  };
  for (const RegionIndex region : regions) {
    const Span span = space.regions.span_of(region);
    RegionState& state = space.regions.state(region);
    if (undoes_trace && space.marks.has_any_in(span)) {
      space.marks.table.copy_from(space.old.table, span);
      space.survivors.table.clear(span);
    }
    if (space.regions.flags(region).has(RegionFlags::run)) {
      promote(space.object_of_run(span.begin));
    } else if (may_stay_unmapped(space, region)) {
      state.is_unmapped = true;
      if (state.has_known_young) space.old.add_all(space.known_young, span);
    } else {
      finder.for_each_young_in(span, promote);
    }
  }
}

}  // namespace tenure::internal
