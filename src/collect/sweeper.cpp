#include "collect/sweeper.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "collect/prefetch.hpp"
#include "heap/hole_list.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {
namespace {

// Counted in objects traced.
constexpr std::size_t work_to_doom_in_a_region = 256;
constexpr std::size_t work_to_settle_a_region = 4;
constexpr std::size_t regions_per_task = 64;
constexpr std::size_t regions_fetched_ahead = 2;

bool needs_destructor(Header header) {
  return !header.is_filler() && header.phase() == Phase::whole && header.type().info->has_destructor;
}

bool has_abandoned_roots(Header header) { return header.is_unfinished() && header.type().lists_roots; }

}  // namespace

void Sweeper::doom(std::span<const RegionIndex> regions) {
  anchored_.clear();
  for (const RegionIndex region : regions) {
    if (space_.regions.state(region).is_unmapped) continue;
    if (space_.regions.state(region).is_kept) {
      doom_in_kept(space_.regions.span_of(region));
    } else if (space_.regions.flags(region).has(RegionFlags::anchors)) {
      anchored_.push_back(region);
    }
  }
  pool_.for_each(anchored_.size(), anchored_.size() * work_to_doom_in_a_region,
                 [&](unsigned worker, std::size_t index) {
                   doom_in(space_.regions.span_of(anchored_[index]), tallies_[worker].doomed);
                 });
  for (Tally& tally : tallies_) {
    doomed.bytes += std::exchange(tally.doomed.bytes, 0);
    doomed.objects.take_all(tally.doomed.objects);
  }
}

// False if the object, which is dead, can go.
TENURE_INLINE bool Sweeper::try_doom(Object* object, DoomedObjects& found) const {
  const Header header = object->header();
  Type& type = header.type();
  const bool is_doomed_already = header.phase() == Phase::doomed;
  if (has_abandoned_roots(header)) RootSet::get().forget_cells_in(object->extent());
  if (!is_doomed_already && !needs_destructor(header)) return false;

  const std::size_t size = object->size(type);
  space_.survivors.add(object->start(), mapped_size_of(size));
  space_.marks.add(object->start(), mapped_size_of(size));
  type.note_instance();
  if (is_doomed_already) return true;
  object->set_header(header.doomed());
  found.objects.push_back(object->payload());
  found.bytes += size;
  return true;
}

// Its thread may have read the map of anchors, and be about to write it back. So that is left alone, and the
// dead become fillers, whose memory is not used again before the next sweep.
void Sweeper::doom_in_kept(Span region) {
  finder_.for_each_in(region, [&](Object* object) {
    if (!space_.marks.has(object->start()) && !try_doom(object, doomed)) Object::fill(object->extent());
  });
}

void Sweeper::doom_in(Span region, DoomedObjects& found) const {
  space_.for_each_unmarked_anchored(region, [&](Object* object) {
    __builtin_prefetch(Object::at(object->start() + stream_prefetch_distance), 1);
    try_doom(object, found);
  });
  drop_dead_anchors(region);
}

bool Sweeper::try_settle_beside_program(RegionIndex region) const {
  if (space_.regions.flags(region).has(RegionFlags::anchors)) {
    const Span span = space_.regions.span_of(region);
    bool has_any = false;
    space_.for_each_unmarked_anchored(span, [&](const Object* object) {
      has_any = has_any || needs_destructor(object->header()) || has_abandoned_roots(object->header());
    });
    if (has_any) return false;
    drop_dead_anchors(span);
  }
  settle(region);
  return true;
}

void Sweeper::drop_dead_anchors(Span region) const {
  std::uint64_t any = 0;
  for (Address block = region.begin; block < region.end; block += block_size)
    any |= space_.anchors.table[block] &= space_.marks.table[block];
  if (any == 0) space_.regions.flag_map().remove(region.begin, RegionFlags::anchors);
  if (load_relaxed(space_.has_unaligned_entries))
    forget_unaligned_entries(space_.regions.index_of(region.begin));
}

// Or the entries of dead objects would count against the limit for as long as their memory is reused.
void Sweeper::forget_unaligned_entries(RegionIndex region) const {
  const Span span = space_.regions.span_of(region);
  if (!space_.regions.flags(region).has(RegionFlags::run)) {
    for (Address block = span.begin; block < span.end; block += block_size) {
      if (space_.anchors.bits(block) == 0) space_.unaligned_entries[block] = 0;
    }
  } else if (!space_.anchors.has(span.begin + run_offset)) {
    space_.unaligned_entries.clear(space_.regions.span_of({region, space_.regions.state(region).run_length}));
  }
}

// One that was empty when it was claimed most likely is again, which its marks alone show.
TENURE_INLINE void Sweeper::prefetch_maps(RegionIndex region) const {
  const RegionState& state = space_.regions.state(region);
  if (state.is_unmapped) return;
  const Span span = space_.regions.span_of(region);
  space_.marks.prefetch(span);
  if (state.largest_hole == region_size) return;
  space_.old.prefetch(span);
  space_.survivors.prefetch(span);
}

void Sweeper::sweep(std::span<const RegionIndex> regions, CollectionKind kind) {
  const std::size_t tasks = (regions.size() + regions_per_task - 1) / regions_per_task;
  pool_.for_each(tasks, regions.size() * work_to_settle_a_region, [&](unsigned /*worker*/, std::size_t task) {
    const std::size_t end = std::min((task + 1) * regions_per_task, regions.size());
    for (std::size_t index = task * regions_per_task; index < end; ++index) {
      if (index + regions_fetched_ahead < end) prefetch_maps(regions[index + regions_fetched_ahead]);
      const RegionIndex region = regions[index];
      // Otherwise all that is old is marked.
      if (kind == CollectionKind::full) space_.old.table.clear(space_.regions.span_of(region));
      if (!space_.regions.state(region).is_unmapped) settle(region);
    }
  });
  // Backwards, so that of equal regions the one that came first is offered first.
  for (std::size_t index = regions.size(); index-- > 0;) space_.take_back(regions[index]);
}

void Sweeper::settle(RegionIndex region) const {
  constexpr std::size_t blocks = region_size / block_size;
  const Span span = space_.regions.span_of(region);
  const std::span<std::uint64_t, blocks> marks(&space_.marks.table[span.begin], blocks);
  const std::span<std::uint64_t, blocks> old(&space_.old.table[span.begin], blocks);
  const std::span<const std::uint64_t, blocks> survivors(&space_.survivors.table[span.begin], blocks);
  RegionState& state = space_.regions.state(region);

  if (!space_.marks.has_any_in(span)) {
    state.largest_hole = region_size;
    return;
  }

  HoleList holes;
  if (!space_.regions.flags(region).has(RegionFlags::run)) holes.find(space_.marks, span.begin);
  std::size_t largest_hole = 0;
  std::size_t free_bytes = 0;
  holes.for_each([&](Span hole) {
    largest_hole = std::max(largest_hole, hole.size());
    free_bytes += hole.size();
  });
  state.largest_hole = static_cast<std::uint16_t>(largest_hole);
  state.free_bytes = static_cast<std::uint16_t>(free_bytes);
  if (space_.marking() == OldMarking::complete) {
    for (std::size_t block = 0; block < blocks; ++block)
      space_.reached.table[span.begin + block * block_size] |= marks[block] & ~survivors[block] & ~old[block];
  }
  std::uint64_t any_survivor = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    any_survivor |= survivors[block];
    old[block] = marks[block] &= ~survivors[block];
  }
  state.has_survivors = any_survivor != 0;

  if (space_.poison.enabled() && !state.is_kept)
    holes.for_each([&](Span hole) { space_.poison.apply(hole); });
}

}  // namespace tenure::internal
