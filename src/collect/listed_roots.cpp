#include "collect/listed_roots.hpp"

#include <algorithm>

#include "heap/root_finder.hpp"

namespace tenure::internal {

void ListedRoots::find_holders(std::span<const RegionIndex> regions) {
  regions_.clear();
  for (const RegionIndex region : regions) {
    if (space_.regions.flags(region).has(RegionFlags::anchors)) regions_.push_back(region);
  }
  std::ranges::sort(regions_);
  for (const RegionIndex region : regions_) {
    space_.for_each_unmarked_anchored(space_.regions.span_of(region), [&](const Object* object) {
      const Header header = object->header();
      if (header.type().lists_roots && header.phase() == Phase::whole)
        holders_.push_back({object, 0, 0, false});
    });
  }
}

void ListedRoots::claim(std::span<const RegionIndex> regions, std::size_t most_each) {
  find_holders(regions);
  if (holders_.empty()) return;

  os::FaultGuard guard;
  for (Holder& holder : holders_) {
    holder.first_cell = cells_.size();
    guard.attempt([&] {
      for_each_listed_root(holder.object, [&](RootCell& cell) {
        if (cells_.size() - holder.first_cell == most_each) guard.give_up();
        const RootTable::Hiding hiding = RootTable::hide(cell);  // a virtual base may be listed twice
        if (hiding == RootTable::Hiding::not_a_root) guard.give_up();
        if (hiding == RootTable::Hiding::done) cells_.push_back(&cell);
      });
    });
    holder.cell_count = cells_.size() - holder.first_cell;
  }
  holders_.erase_if([](const Holder& holder) { return holder.cell_count == 0; });
}

void ListedRoots::keep_those_of(const Object* holder, LinkTracer& trace) const {
  const Holder* const found = std::ranges::lower_bound(holders_, holder, {}, &Holder::object);
  if (found == holders_.end() || found->object != holder) return;
  for (RootCell* cell : cells_of(*found)) trace.visit(cell->slot());
}

// It may have more Roots than it has claimed.
bool ListedRoots::is_unchanged(const Holder& holder, os::FaultGuard& guard) const {
  std::span<RootCell* const> rest = cells_of(holder);
  guard.attempt([&] {
    for_each_listed_root(holder.object, [&](const RootCell& cell) {
      if (rest.front() == &cell) rest = rest.subspan(1);
      if (rest.empty()) guard.give_up();
    });
  });
  return rest.empty();
}

bool ListedRoots::keep_wrongly_claimed(LinkTracer& trace) {
  if (holders_.empty()) return false;
  bool has_kept = false;
  os::FaultGuard guard;
  for (Holder& holder : holders_) {
    if (!may_be_dead(holder) || is_unchanged(holder, guard)) continue;
    keep_those_of(holder.object, trace);
    holder.is_doubted = has_kept = true;
  }
  return has_kept;
}

void ListedRoots::release(bool has_traced) {
  nulled_ = 0;
  for (const Holder& holder : holders_) {
    const bool is_dead = has_traced && may_be_dead(holder);
    if (is_dead) nulled_ += holder.cell_count;
    for (RootCell* cell : cells_of(holder)) {
      RootTable::reveal(*cell);
      if (is_dead) Slot(cell->slot()).store(nullptr);
    }
  }
  holders_.reset();
  cells_.reset();
}

}  // namespace tenure::internal
