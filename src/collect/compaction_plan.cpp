#include "collect/compaction_plan.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t dense_region_bytes = region_size - region_size / 32;

}  // namespace

void CompactionPlan::make(std::span<Object* const> pinned, Thoroughness thoroughness) {
  for (const Object* object : pinned) {
    const Address start = object->start();
    if (!object->header().is_anchored() && space_.marks.has(start)) groups_[start] = island;
  }

  space_.regions.for_each([&](RegionIndex region, RegionFlags flags) {
    const Span span = space_.regions.span_of(region);
    const std::size_t live = flags.has(RegionFlags::run) ? 0 : live_bytes_in(span);
    if (live >= dense_region_bytes && thoroughness == Thoroughness::spare_dense_regions) {
      roles_[span.begin] = Role::dense;
      sources_.push_back({region, {}});
    } else if (live != 0) {
      roles_[span.begin] = Role::sliding;
      plan_region(region);
    }
  });
}

void CompactionPlan::clear() {
  for (const Source& source : sources_) {
    const Span span = space_.regions.span_of(source.region);
    groups_.clear(span);
    roles_[span.begin] = Role::none;
  }
  sources_.reset();
  islands_.reset();
  room_ = {};
  next_target_ = next_island_ = 0;
}

std::size_t CompactionPlan::live_bytes_in(Span region) const {
  std::size_t words = 0;
  for (Address block = region.begin; block < region.end; block += block_size)
    words += static_cast<std::size_t>(std::popcount(space_.marks.covered(block)));
  return words * word_size;
}

// How far the last object that starts in a block reaches past its end.
std::size_t CompactionPlan::overhang(Address block) const {
  if (space_.marks.bits(block) >> 63 == 0) return 0;
  std::size_t words = 1;
  for (int marked = 64; marked == 64; words += static_cast<std::size_t>(marked)) {
    marked = std::countr_one(space_.marks.bits(block += block_size));
  }
  return words * word_size;
}

void CompactionPlan::plan_region(RegionIndex region) {
  const Span span = space_.regions.span_of(region);
  const bool has_anchors = space_.regions.flags(region).has(RegionFlags::anchors);
  Span targets;
  for (Address block = span.begin; block < span.end; block += block_size) {
    if (has_anchors && space_.anchors.bits(block) != 0) groups_[block] = island;
    const std::uint64_t starts = space_.marks.starts(block);
    if (starts == 0) continue;
    const auto first = static_cast<unsigned>(std::countr_zero(starts));
    const std::uint64_t marks = space_.marks.bits(block);
    const std::uint64_t live = marks | marks << 1;
    if (is_island(block)) {
      islands_.push_back(
          {block + first * word_size,
           block + word_size * static_cast<std::size_t>(std::bit_width(live)) + overhang(block)});
      continue;
    }
    const std::size_t size =
        word_size * static_cast<std::size_t>(std::popcount(live >> first)) + overhang(block);
    const Address target = place(size);
    groups_[block] = target - live_bytes_below(marks, first);
    targets = {targets.empty() ? target : targets.begin, target + size};
  }
  sources_.push_back({region, targets});
}

// A group always fits where it already is, so the result is never above it.
Address CompactionPlan::place(std::size_t size) {
  for (;;) {
    if (room_.begin + size <= (is_island_ahead() ? islands_[next_island_].begin : room_.end)) break;
    if (is_island_ahead()) {
      room_.begin = islands_[next_island_++].end;
      continue;
    }
    const RegionIndex region = region_numbered(next_target_++);
    const Span span = space_.regions.span_of(region);
    const RegionFlags flags = space_.regions.flags(region);
    if (flags.has(RegionFlags::run) || roles_[span.begin] == Role::dense) continue;
    flags.has(RegionFlags::in_use) ? space_.regions.restore_pages(region) : space_.claim_exactly(region);
    space_.poison.lift(span);
    room_ = span;
  }
  room_.begin += size;
  return room_.begin - size;
}

}  // namespace tenure::internal
