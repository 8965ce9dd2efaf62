#include "heap/object_finder.hpp"

#include <utility>

namespace tenure::internal {

void ObjectFinder::begin(std::span<const RegionIndex> regions) {
  for (const RegionIndex region : regions) {
    RegionState& state = space_.regions.state(region);
    if (!state.has_survivors) continue;
    state.has_known_young = true;
    space_.known_young.table.copy_from(space_.survivors.table, space_.regions.span_of(region));
  }
}

void ObjectFinder::end(std::span<const RegionIndex> regions) {
  for (const RegionIndex region : regions) {
    if (std::exchange(space_.regions.state(region).has_known_young, false))
      space_.known_young.table.clear(space_.regions.span_of(region));
  }
}

Object* ObjectFinder::containing(Address address) {
  const RegionFlags flags = space_.regions.flags_at(address);
  if (!flags.has(RegionFlags::in_use)) return nullptr;
  Object* object = nullptr;
  if (flags.has(RegionFlags::run)) {
    if (space_.run_has_object(address) && space_.object_of_run(address)->extent().contains(address))
      object = space_.object_of_run(address);
  } else {
    space_.map_promoted(space_.regions.index_of(address));
    object = space_.old.covering(address);
    if (object == nullptr && flags.has(RegionFlags::young)) object = find_young(address);
  }
  return object != nullptr && object->header().phase() != Phase::doomed ? object : nullptr;
}

void ObjectFinder::find_all_young(Span region) {
  const Address frontier = region.begin + space_.regions.state_at(region.begin).frontier;
  for (Span rest = region, hole; (hole = known().first_hole(rest)).begin < frontier; rest.begin = hole.end)
    find_young(std::min(hole.end, frontier) - word_size);
}

Object* ObjectFinder::find_young(Address address) {
  const std::lock_guard lock(region_mutexes_[address / region_size % region_mutexes_.size()]);
  if (Object* const object = space_.known_young.covering(address)) return object;
  RegionState& state = space_.regions.state_at(address);
  if (address % region_size >= state.frontier) return nullptr;

  state.has_known_young = true;
  SizeMemo sizes;
  for (Address next = known().start_of_hole(address);;) {
    Object* const object = Object::at(next);
    const Header header = object->header();
    const std::size_t size = sizes.size_of(object, header);
    if (!header.is_filler()) space_.known_young.add(next, size);
    next += size;
    if (next > address) return header.is_filler() ? nullptr : object;
  }
}

}  // namespace tenure::internal
