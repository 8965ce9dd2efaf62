#include "concurrent/old_sweeper.hpp"

#include <algorithm>
#include <mutex>

namespace tenure::internal {
namespace {

constexpr std::size_t regions_per_batch = 32;
constexpr std::size_t regions_to_doom_per_batch = 2;

}  // namespace

void OldSweeper::begin() {
  space_.adopt_reached();
  // Or the next object in a dead one's place would be accused.
  space_.audit.drop_notes_unless([&](Address field) {
    const bool is_run = space_.regions.flags_at(field).has(RegionFlags::run);
    return is_run ? space_.occupied().has(space_.object_of_run(field)->start())
                  : space_.occupied().covering(field) != nullptr;
  });
  next_ = 0;
  end_ = space_.regions.high_water();
  batch_.clear();
  space_.take_claimed(batch_);
  finder_.begin(batch_);
  for (const RegionIndex region : batch_) {
    // The dead above its frontier would otherwise be in no map, and yet stay where they are.
    if (space_.regions.state(region).is_kept) finder_.learn(space_.reached, region);
    prepare(region);
  }
  sweep_batch_in_pause();
}

void OldSweeper::clear() {
  next_ = end_ = 0;
  trim_target_.reset();
  put_off_.clear();
}

float OldSweeper::progress() const {
  return end_ == 0 ? 1 : static_cast<float>(next_ - put_off_.size()) / static_cast<float>(end_);
}

// As if a trace had just reached what is alive.
void OldSweeper::prepare(RegionIndex region) const {
  const Span span = space_.regions.span_of(region);
  space_.reached.table.clear(span);
  space_.marks.table.copy_from(space_.old.table, span);
  if (space_.regions.state(region).has_survivors) space_.marks.add_all(space_.survivors, span);
}

void OldSweeper::gather_batch() {
  const std::lock_guard lock(space_.mutex);
  batch_.clear();
  for (const std::size_t end = std::min(next_ + regions_per_batch, end_); next_ < end; ++next_) {
    const RegionIndex region = region_numbered(next_);
    const RegionFlags flags = space_.regions.flags(region);
    if (flags.has(RegionFlags::in_use) && space_.regions.is_unswept(region) &&
        (!flags.has(RegionFlags::run) || space_.regions.state(region).run_head == region))
      batch_.push_back(region);
  }
}

bool OldSweeper::sweep_batch() {
  if (next_ == end_) {
    if (!trim_target_ || !put_off_.empty()) return false;
    if (const std::lock_guard lock(space_.mutex); !space_.trim_a_little(*trim_target_)) trim_target_.reset();
    return true;
  }
  gather_batch();
  batch_.erase_if([&](RegionIndex region) {
    prepare(region);
    if (sweeper_.try_settle_beside_program(region)) return false;
    put_off_.push_back(region);
    return true;
  });
  const std::lock_guard lock(space_.mutex);
  for (const RegionIndex region : batch_) space_.take_back(region);
  return true;
}

bool OldSweeper::doom_batch() {
  batch_.clear();
  while (!put_off_.empty() && batch_.size() < regions_to_doom_per_batch)
    batch_.push_back(put_off_.pop_back());
  if (batch_.empty()) return false;
  sweep_batch_in_pause();
  return true;
}

void OldSweeper::sweep_batch_in_pause() {
  for (const RegionIndex region : batch_) space_.catch_up(region);
  sweeper_.doom(batch_);
  finder_.end(batch_);
  sweeper_.sweep(batch_);
}

}  // namespace tenure::internal
