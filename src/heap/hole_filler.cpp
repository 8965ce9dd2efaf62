#include "heap/hole_filler.hpp"

#include <algorithm>

namespace tenure::internal {

void HoleFiller::enter(Space& space, Address from) {
  leave(space);
  const Address region = align_down(from, region_size);
  const RegionState& state = space.regions.state_at(region);
  // Most regions are empty, and their maps not in the cache.
  state.largest_hole == region_size ? holes_.assume_empty(region) : holes_.find(space.occupied(), region);
  if (from != region) {
    holes_.for_each([&](Span hole) { skip(space, {hole.begin, std::clamp(from, hole.begin, hole.end)}); });
    holes_.start_at(from);
  }
  must_zero_ = zeroes_ && !space.poison.enabled() && state.is_stale;

  hole_end_ = region;
  store_relaxed(top_, region);
  end_step();
  region_ = region;
}

void HoleFiller::leave(const Space& space) {
  if (region_ == 0) return;
  space.regions.state_at(region_).frontier = static_cast<std::uint16_t>(top_ - region_);
  space.regions.state_at(region_).is_kept = false;
  end_step();
  region_ = hole_end_ = next_hole_ = 0;
  holes_.truncate(0);
  end_step();
  store_relaxed(top_, 0);
}

void HoleFiller::keep_region(const Space& space) {
  if (region_ == 0) return;
  RegionState& state = space.regions.state_at(region_);
  state.is_kept = true;
  holes_.truncate(next_hole_);  // the sweep leaves the other holes as they are
  const auto pass = [&](const Object* object) {
    state.frontier = static_cast<std::uint16_t>(object->extent().end - region_);
  };
  walk({region_ + state.frontier, load_relaxed(top_)}, pass);
}

void HoleFiller::unpoison(const Space& space, Span span) {
  space.poison.lift(span);
  span.fill(0);
  end_step();
}

}  // namespace tenure::internal
