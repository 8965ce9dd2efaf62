#include "heap/hole_filler.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace tenure::internal {
namespace {

// Keeps the compiler from reordering the steps that a fork can cut between.
void end_step() { std::atomic_signal_fence(std::memory_order_seq_cst); }

// Most regions are empty, and their maps not in the cache.
Span first_hole(const Space& space, Span rest) {
  if (rest.empty() || space.regions.state_at(rest.begin).largest_hole == region_size) return rest;
  return space.occupied().first_hole(rest);
}

}  // namespace

bool HoleFiller::find_room(const Space& space, std::size_t size, std::size_t alignment) {
  if (fits(size, alignment)) return true;
  // The sweep has left a kept region's other holes as they were.
  if (region_end_ == 0 || space.regions.state_at(region_end_ - region_size).is_kept) return false;
  for (Span hole = room(); !(hole = first_hole(space, {hole.end, region_end_})).empty();) {
    const Address begin = std::clamp(from_, hole.begin, hole.end);
    if (tenure_aligned_start(begin, alignment) + size > hole.end) {
      skip(space, hole);
      continue;
    }
    skip(space, room());
    skip(space, {std::exchange(hole.begin, begin), begin});
    if (zeroes_ && !space.poison.enabled() && space.regions.state_at(hole.begin).was_touched) hole.fill(0);
    end_step();
    store_relaxed(top_, hole.begin);
    hole_end_ = hole.end;
    return true;
  }
  return false;
}

void HoleFiller::enter(Space& space, Address from) {
  leave(space);
  from_ = from;
  hole_end_ = align_down(from, region_size);
  store_relaxed(top_, hole_end_);
  end_step();
  region_end_ = hole_end_ + region_size;
}

void HoleFiller::leave(const Space& space) {
  if (region_end_ == 0) return;
  const Address region = region_end_ - region_size;
  space.regions.state_at(region).frontier = static_cast<std::uint16_t>(top_ - region);
  space.regions.state_at(region).is_kept = false;
  end_step();
  region_end_ = hole_end_ = 0;
  end_step();
  store_relaxed(top_, 0);
}

void HoleFiller::keep_region(const Space& space) {
  if (region_end_ == 0) return;
  const Address region = region_end_ - region_size;
  RegionState& state = space.regions.state_at(region);
  state.is_kept = true;
  const auto pass = [&](const Object* object) {
    state.frontier = static_cast<std::uint16_t>(object->extent().end - region);
  };
  walk({region + state.frontier, load_relaxed(top_)}, pass);
}

void HoleFiller::unpoison(const Space& space, Span span) {
  space.poison.lift(span);
  span.fill(0);
  end_step();
}

void HoleFiller::skip(const Space& space, Span unused) {
  if (unused.empty()) return;
  space.poison.lift({unused.begin, unused.begin + header_size});
  Object::fill(unused);
}

}  // namespace tenure::internal
