// The other way to end a young collection: all that is young becomes old, dead or not.
//
// It frees nothing and clears nothing, so it needs no trace, and may follow one that has run out of time.
// Most regions just lose their `young` flag. Their objects enter the map of old ones only if something asks
// for them before the next collection of Old does (see Space::map_promoted).
#pragma once

#include <span>

#include "heap/object_finder.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

// Leaves `regions`, which are the young ones, for the Sweeper. `undoes_trace` if one has left marks in them.
void promote_wholesale(Space& space, ObjectFinder& finder, std::span<const RegionIndex> regions,
                       bool undoes_trace);

}  // namespace tenure::internal
