#include "heap/space.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "heap/hole_list.hpp"
#include "os/processor.hpp"

constinit tenure_heap_layout tenure_heap{};

void tenure_anchor_slowly(uintptr_t start, size_t size) {
  tenure::internal::Space::current()->anchor(start, size);
}

namespace tenure::internal {
namespace {

// With a smaller largest hole, each of a region's holes takes only a few objects. A higher bar would spread
// sparse survivors over the whole heap, and leave no room for a large object.
constexpr std::size_t roomy_hole = 256;

// Under stress, allocation moves on through at least this much free memory before it comes round again.
constexpr std::size_t quarantined_regions = 64;

}  // namespace

constinit Space* Space::installed = nullptr;
constinit std::atomic<Space*> Space::abandoned{nullptr};

Space::Space(const Settings& settings)
    : poison(settings.options.stress_interval != 0),
      regions(settings.max_heap, settings.address_space_is_limited,
              abandoned.load() != nullptr ? abandoned.load()->window_rest_ : std::nullopt),
      audit(regions),
      prefaulter(regions.commitment(),
                 {regions.reservation().begin,
                  regions.reservation().begin + (settings.workers > 1 ? settings.max_heap : 0)}) {}

void Space::install(std::size_t inline_array_limit) {
  installed = this;
  tenure_heap = {.base = regions.reservation().begin,
                 .size = regions.reservation().size(),
                 .field_base = regions.field_base(),
                 .cards = cards.barrier_cards(),
                 .dirty_regions = cards.barrier_regions(),
                 .region_flags = regions.flag_map().flags,
                 .anchors = anchors.table.entries(),
                 .reached = nullptr,
                 .inline_array_limit = inline_array_limit,
                 .may_be_in_mid_change = false,
                 .has_dead_to_clear = false};
}

void Space::uninstall() {
  tenure_heap.size = 0;
  tenure_heap.has_dead_to_clear = false;
  installed = nullptr;
}

void Space::abandon() {
  const std::lock_guard lock(mutex);
  window_rest_ = regions.abandon();
  next_abandoned_ = abandoned.load();
  abandoned.store(this);
}

bool Space::is_in_abandoned(Address address) {
  for (const Space* space = abandoned.load(); space != nullptr; space = space->next_abandoned_) {
    if (space->regions.contains(address)) return true;
  }
  return false;
}

// Roomy regions come first, which keeps whole ones free. Crowded ones are slow to fill and to sweep, so they
// wait until the heap nears its capacity.
RegionIndex Space::choose_region(std::size_t size, Purpose purpose) {
  RegionIndex region = RegionIndex::none;
  if (purpose == Purpose::new_objects && spare_whole_bytes_ >= region_size && !is_near_capacity()) {
    spare_whole_bytes_ -= region_size;
    if (make_room(region_size)) region = regions.take(1);
  }
  if (region == RegionIndex::none) region = roomy_.tightest_fit(size);
  if (region == RegionIndex::none && is_near_capacity()) region = crowded_.loosest_fit(size);
  if (region == RegionIndex::none && make_room(region_size)) region = regions.take(1);
  return region != RegionIndex::none ? region : crowded_.loosest_fit(size);
}

HoleIndex& Space::index_for(const RegionState& state) {
  return state.is_dense || state.largest_hole < roomy_hole ? crowded_ : roomy_;
}

void Space::offer(RegionIndex region) {
  RegionState& state = regions.state(region);
  state.is_dense = state.free_bytes < least_roomy_bytes;
  index_for(state).add(region);
  if (state.is_dense) bytes_in_dense_ += state.free_bytes;
}

// Does nothing unless it is offered.
void Space::withdraw(RegionIndex region) {
  const RegionState& state = regions.state(region);
  if (state.is_offered && state.is_dense) bytes_in_dense_ -= state.free_bytes;
  index_for(state).remove(region);
}

// Goes round the heap, so that what has been freed stays poisoned for as long as it can.
Address Space::claim_next_in_turn(std::size_t size) {
  const std::size_t count =
      std::min(regions.count(), std::max(regions.high_water(), regions.in_use() + quarantined_regions));
  for (std::size_t tries = 0; tries <= count; ++tries) {
    if (number(regions.index_of(next_in_turn_)) >= count) next_in_turn_ = regions.reservation().begin;
    const RegionIndex region = regions.index_of(next_in_turn_);
    const Address from = std::exchange(next_in_turn_, regions.span_of(region).end);
    if (regions.flags(region).has(RegionFlags::in_use)) {
      if (is_offered(region) && regions.state(region).largest_hole >= size) return from;
    } else if (make_room(region_size) && regions.reach(region)) {
      regions.take_exactly(region);
      return from;
    }
  }
  return 0;
}

Address Space::claim(std::size_t size, Purpose purpose) {
  TENURE_ASSERT(mutex.is_held_here());
  Address from = 0;
  if (window_rest_) return from;
  if (poison.enabled()) {
    from = claim_next_in_turn(size);
  } else if (const RegionIndex region = choose_region(size, purpose); region != RegionIndex::none) {
    from = regions.span_of(region).begin;
  }
  has_refused_ |= from == 0;
  if (from == 0) return from;

  const RegionIndex region = regions.index_of(from);
  TENURE_ASSERT(regions.state(region).frontier == 0);
  if (purpose != Purpose::copies && regions.state(region).largest_hole == region_size)
    ++whole_regions_claimed;
  // Most likely the next to be claimed, and its holes are read from these.
  if (const RegionState& state = regions.state(region);
      state.is_offered && state.next_offered != RegionIndex::none) {
    old.prefetch(regions.span_of(state.next_offered));
    survivors.prefetch(regions.span_of(state.next_offered));
  }
  withdraw(region);
  regions.restore_pages(region);
  make_room(0);
  // A region of copies is not young before the sweep: a trace must not take them for originals.
  if (!regions.flags(region).has(RegionFlags::young)) young_.push_back(region);
  if (purpose != Purpose::copies) regions.flag_map().add(from, RegionFlags::young);
  if (!regions.state(region).was_touched && regions.resident_bytes() + Commitment::lead < usage.capacity())
    prefaulter.note_frontier(regions.span_of(region).end);
  os::fence();  // a concurrent marking must see the flag before any pointer into the region
  return from;
}

void Space::note_unused(Address top) {
  if (align_up(top, region_size) == next_in_turn_) next_in_turn_ = top;
}

Object* Space::take_run(std::size_t size, bool is_old) {
  TENURE_ASSERT(mutex.is_held_here());
  const std::size_t count = run_length_for(size);
  const RegionIndex head =
      make_room(align_up(run_offset + size, page_size)) ? regions.take(count) : RegionIndex::none;
  has_refused_ |= head == RegionIndex::none;
  if (head == RegionIndex::none) return nullptr;
  for (std::size_t index = 0; index < count; ++index) {
    const RegionIndex region = region_numbered(number(head) + index);
    regions.state(region).run_head = head;
    regions.state(region).run_length = static_cast<std::uint32_t>(count);
    regions.set_flags(region, RegionFlags::in_use | RegionFlags::run | (is_old ? 0 : RegionFlags::young));
  }
  const RegionIndex last = region_numbered(number(head) + count - 1);
  const std::size_t tail = count * region_size - run_offset - size;
  regions.state(last).tail_bytes = static_cast<std::uint16_t>(tail);
  // Memory that has been used before will most likely be again, so it goes back only if it must.
  const bool is_wasteful = !regions.state(last).was_touched && tail > size / 8;
  is_wasteful || is_near_capacity() ? release_empty_pages_of(last) : note_empty_pages(last);
  make_room(0);
  if (!is_old) young_.push_back(head);
  poison.lift(regions.span_of({head, count}));
  return object_of_run(regions.span_of(head).begin);
}

// Untouched regions are zero already, and so stay untouched until the program uses them.
void Space::zero_run(Span part) const {
  for (Address begin = part.begin; begin < part.end; begin = align_up(begin + 1, region_size)) {
    if (regions.state_at(begin).is_stale)
      Span{begin, std::min(part.end, align_up(begin + 1, region_size))}.fill(0);
  }
}

// -Xmx limits the pages that hold something, so that a lone survivor costs a page and not its region. Each
// step makes some room to spare, since it is slow.
bool Space::make_room(std::size_t bytes) {
  const std::size_t limit = regions.most_bytes();
  if (bytes > limit) return false;
  if (regions.held_bytes() > limit - bytes) release_empty_pages(subtract_or_zero(limit - bytes, limit / 16));
  // A long run may fit only in fresh memory, while free regions lower down are still resident.
  if (regions.resident_bytes() > limit) trim_free_regions(limit - limit / 16);
  return regions.held_bytes() <= limit - bytes;
}

void Space::release_empty_pages(std::size_t held_target, std::size_t most_regions) {
  for (; empty_pages_end_ > 0 && regions.held_bytes() > held_target && most_regions > 0; --most_regions)
    release_empty_pages_of(region_numbered(--empty_pages_end_));
}

void Space::release_empty_pages_of(RegionIndex region) {
  const Span span = regions.span_of(region);
  const RegionFlags flags = regions.flags(region);
  if (flags.has(RegionFlags::run)) {
    regions.release_pages({span.end - regions.state(region).tail_bytes, span.end});
  } else if (flags.has(RegionFlags::in_use) && is_offered(region) &&
             regions.state(region).largest_hole >= page_size) {
    HoleList holes;
    holes.find(occupied(), span.begin);
    holes.for_each([&](Span hole) { regions.release_pages(hole); });
  }
}

void Space::trim_free_regions(std::size_t resident_target) {
  for (Span span; !(span = regions.release_highest_free(resident_target)).empty();) {
    for (const ExtentMap* map : {&old, &survivors, &marks, &reached, &anchors, &known_young})
      map->table.release(span);
    to_reach.release(span);
    cards.release(span);
    audit.release(span);
  }
}

void Space::trim_to(std::size_t bytes) {
  trim_free_regions(Regions::bytes_to_hold(bytes));
  release_empty_pages(Regions::bytes_to_hold(bytes));
}

bool Space::trim_a_little(TrimTarget target) {
  const std::size_t resident = regions.resident_bytes();
  trim_free_regions(
      std::max(Regions::bytes_to_hold(target.in_all), subtract_or_zero(resident, os::huge_page_size)));
  if (regions.resident_bytes() < resident) return true;
  constexpr std::size_t regions_per_step = 8;
  release_empty_pages(Regions::bytes_to_hold(target.in_use), regions_per_step);
  return empty_pages_end_ > 0 && regions.held_bytes() > Regions::bytes_to_hold(target.in_use);
}

// From a sample of the regions.
std::size_t Space::mean_old_size() const {
  constexpr std::size_t samples = 32;
  std::size_t bytes = 0;
  std::size_t objects = 1;
  for (std::size_t index = 0; index < regions.high_water(); index += regions.high_water() / samples + 1) {
    const Span span = regions.span_of(region_numbered(index));
    const RegionFlags flags = regions.flags_at(span.begin);
    if (flags.has(RegionFlags::run) && regions.state(regions.state_at(span.begin).run_head).is_opaque)
      bytes += region_size;
    if (!flags.has(RegionFlags::in_use) || flags.has(RegionFlags::run)) continue;
    for (Address block = span.begin; block < span.end; block += block_size) {
      bytes += static_cast<unsigned>(std::popcount(old.covered(block))) * word_size;
      objects += static_cast<unsigned>(std::popcount(old.starts(block)));
    }
  }
  return bytes / objects;
}

void Space::map_slowly(RegionIndex region) {
  const std::lock_guard lock(mapping_mutexes_[number(region) % mapping_mutexes_.size()]);
  RegionState& state = regions.state(region);
  if (!state.is_unmapped || regions.is_unswept(region)) return;
  const auto add = [&](const Object* object) { old.add(object->start(), object->size()); };
  Span rest = regions.span_of(region);
  const Address frontier = rest.begin + std::exchange(state.frontier, 0);
  for (Span hole; (hole = old.first_hole(rest)).begin < frontier; rest.begin = hole.end)
    walk({hole.begin, std::min(hole.end, frontier)}, add);
  __atomic_store_n(&state.is_unmapped, false, __ATOMIC_RELEASE);
}

void Space::take_dirty_cards(os::MappedVector<RegionCards>& dirty) const {
  dirty.reset();
  cards.take_dirty(regions.used_span(), [&](const RegionCards& found) {
    const RegionFlags flags = regions.flags_at(found.region);
    if (!flags.has(RegionFlags::in_use)) return;
    flags.has(RegionFlags::run) ? take_cards_of_run(found, dirty) : dirty.push_back(found);
  });
}

void Space::take_cards_of_run(const RegionCards& found, os::MappedVector<RegionCards>& dirty) const {
  const Object* const object = object_of_run(found.region);
  const bool is_all_dirty = std::exchange(regions.state_at(found.region).is_all_dirty, false);
  const bool is_listed = !dirty.empty() && dirty.back().region >= found.region;
  if (!old.has(object->start()) || is_listed) return;
  if (!object->type().traces_in_slices()) {
    const RegionCards first = RegionCards::of(object->start());
    if (dirty.empty() || dirty.back().region != first.region) dirty.push_back(first);
  } else if (is_all_dirty) {
    for (Address region = found.region; region < object->extent().end; region += region_size)
      dirty.push_back(RegionCards::all_of(region));
  } else {
    dirty.push_back(found);
  }
}

void Space::set_marking(OldMarking marking) {
  marking_ = marking;
  store_relaxed(tenure_heap.reached, marking == OldMarking::running ? reached.table.entries() : nullptr);
}

void Space::adopt_reached() {
  old.table.swap(reached.table);
  set_marking(OldMarking::none);
  roomy_.forget_all();
  crowded_.forget_all();
  bytes_in_dense_ = 0;
  regions.begin_epoch();
}

void Space::begin_collection(CollectionKind kind, os::MappedVector<RegionIndex>& swept) {
  has_refused_ = false;
  swept.clear();
  take_claimed(swept);
  if (kind == CollectionKind::full) {
    swept.clear();
    regions.for_each([&](RegionIndex region, RegionFlags flags) {
      regions.catch_up(region);
      // Young again, the objects of an unmapped region are found as any new ones are.
      if (std::exchange(regions.state(region).is_unmapped, false))
        regions.set_flags(region, flags.bits | RegionFlags::young);
      if (!flags.has(RegionFlags::run) || regions.state(region).run_head == region) swept.push_back(region);
    });
    unaligned_entries_since_full = 0;
    marks.table.clear(regions.used_span());
  }
  for (const RegionIndex region : swept) withdraw(region);
}

void Space::take_claimed(os::MappedVector<RegionIndex>& swept) {
  swept.append(young_);
  young_.clear();
}

void Space::claim_exactly(RegionIndex region) {
  regions.take_exactly(region);
  young_.push_back(region);
}

RegionRun Space::run_of(RegionIndex region) const {
  return {region, regions.flags(region).has(RegionFlags::run) ? regions.state(region).run_length : 1};
}

void Space::catch_up(RegionIndex region) {
  if (!regions.is_unswept(region)) return;
  for (std::size_t index = 0; index < run_of(region).count; ++index)
    regions.catch_up(region_numbered(number(region) + index));
}

void Space::take_back(RegionIndex region) {
  catch_up(region);
  RegionState& state = regions.state(region);
  const RegionRun run = run_of(region);
  TENURE_ASSERT(regions.flags(region).has(RegionFlags::in_use) && !state.is_offered);
  if (state.is_kept) return young_.push_back(region);
  if (state.is_unmapped) {
    state.has_survivors = false;
    state.was_touched = state.is_stale = true;
    return regions.flag_map().remove(regions.span_of(region).begin, RegionFlags::young);
  }
  if (state.largest_hole == region_size) {
    const RegionState& last = regions.state(region_numbered(number(region) + run.count - 1));
    if (state.is_opaque) opaque_bytes -= run.count * region_size - run_offset - last.tail_bytes;
    poison.apply(regions.span_of(run));
    return regions.free(run);
  }

  state.frontier = 0;
  state.was_touched = state.is_stale = true;
  if (state.has_survivors) young_.push_back(region);
  if (state.has_survivors != regions.flags(region).has(RegionFlags::young)) {
    for (std::size_t index = number(region); index < number(region) + run.count; ++index)
      regions.set_flags(region_numbered(index),
                        regions.flags(region_numbered(index)).bits ^ RegionFlags::young);
  }
  if (state.largest_hole >= smallest_object) offer(region);
  if (state.largest_hole >= page_size) note_empty_pages(region);
}

}  // namespace tenure::internal
