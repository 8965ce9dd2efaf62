#include "heap/regions.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "os/assert.hpp"

namespace tenure::internal {
namespace {

// Objects that never move can end up thinly spread. Spare address space lets large ones find room elsewhere.
std::size_t address_space_for(std::size_t max_heap, bool is_limited) {
  return align_down(max_heap + max_heap / 32 + 2 * mib, region_size) * (is_limited ? 2 : 4);
}

void discard(Span span) {
  os::allow_access(span.begin, span.size());
  os::discard(span.begin, span.size());
}

}  // namespace

Regions::Regions(std::size_t max_heap, bool address_space_is_limited, std::optional<WindowRest> rest)
    : window_(address_space_for(max_heap, address_space_is_limited), rest),
      reservation_(window_.heap()),
      count_(reservation_.size() / region_size),
      most_bytes_(bytes_to_hold(max_heap)),
      leak_check_root_(reservation_.begin),
      flags_(count_),
      states_(reinterpret_cast<RegionState*>(
          commitment_.add_table(sizeof(RegionState), region_shift, Commitment::Use::dense).address())),
      pages_(count_) {}

// Whatever is mapped here next must not inherit the poison.
Regions::~Regions() { os::allow_access(used_span().begin, used_span().size()); }

std::optional<std::size_t> Regions::find_free(std::size_t from, std::size_t length) const {
  for (std::size_t index = from; index < count_; ++index) {
    if (flags(region_numbered(index)).has(RegionFlags::in_use)) {
      from = index + 1;
    } else if (index + 1 - from == length) {
      return from;
    }
  }
  return std::nullopt;
}

RegionIndex Regions::take(std::size_t count) {
  if (lowest_freed_ != count_) {
    // A freed region can complete a stretch that starts below it.
    for (std::size_t& from : search_from_)
      from = std::min(from, subtract_or_zero(lowest_freed_, search_from_.size()));
    lowest_freed_ = count_;
  }
  std::size_t& from = search_from_[std::min(count, search_from_.size()) - 1];
  const std::optional<std::size_t> first = find_free(from, count);
  if (!first || !reach(region_numbered(*first + count - 1))) return RegionIndex::none;
  if (count <= search_from_.size()) from = *first;
  for (std::size_t index = *first; index < *first + count; ++index) take_exactly(region_numbered(index));
  return region_numbered(*first);
}

void Regions::take_exactly(RegionIndex region) {
  TENURE_ASSERT(flags(region).bits == 0 && number(region) * region_size < commitment_.bytes());
  set_flags(region, RegionFlags::in_use);
  state(region) = RegionState{};
  state(region).epoch = epoch_;
  state(region).largest_hole = region_size;
  state(region).was_touched = is_touched(number(region));
  state(region).is_stale = std::exchange(pages()[number(region)], Pages::stale) == Pages::stale;
  if (!state(region).was_touched) ++touched_count_;
  ++in_use_;
  high_water_ = std::max(high_water_, number(region) + 1);
  if (used_span().size() > leak_check_root_.size())
    leak_check_root_.resize(std::min(2 * used_span().size(), reservation_.size()));
}

void Regions::catch_up(RegionIndex region) const {
  if (!is_unswept(region)) return;
  RegionState& stale = state(region);
  stale.epoch = epoch_;
  stale.is_offered = stale.is_unmapped = false;
  if (!stale.is_kept) stale.frontier = 0;
}

void Regions::free(RegionRun run) {
  for (std::size_t index = number(run.first); index < number(run.first) + run.count; ++index) {
    TENURE_ASSERT(flags(region_numbered(index)).has(RegionFlags::in_use));
    restore_pages(region_numbered(index));
    set_flags(region_numbered(index), 0);
  }
  in_use_ -= run.count;
  note_free(run);
}

void Regions::note_free(RegionRun run) {
  lowest_freed_ = std::min(lowest_freed_, number(run.first));
  touched_free_end_ = std::max(touched_free_end_, number(run.first) + run.count);
}

void Regions::list_stale(std::size_t count, os::MappedVector<RegionIndex>& stale) const {
  for (std::size_t index = std::min(search_from_[0], lowest_freed_); count > 0 && index < touched_free_end_;
       ++index) {
    if (flags(region_numbered(index)).has(RegionFlags::in_use)) continue;
    if (pages()[index] == Pages::stale) stale.push_back(region_numbered(index));
    --count;
  }
}

bool Regions::try_lend(RegionIndex region) const {
  if (flags(region).has(RegionFlags::in_use) || pages()[number(region)] != Pages::stale) return false;
  set_flags(region, RegionFlags::in_use);
  return true;
}

void Regions::return_zeroed(RegionIndex region) {
  set_flags(region, 0);
  pages()[number(region)] = Pages::zeroed;
  note_free({region, 1});
}

void Regions::pre_touch(std::size_t bytes) {
  const RegionRun run{take(bytes / region_size), bytes / region_size};
  if (run.first == RegionIndex::none) throw std::bad_alloc();
  commitment_.populate(span_of(run));
  free(run);
  std::fill_n(pages() + number(run.first), run.count, Pages::zeroed);
}

void Regions::release_pages(Span hole) {
  const Span pages{align_up(hole.begin, page_size), align_down(hole.end, page_size)};
  if (pages.begin >= pages.end) return;
  std::uint8_t& released = state_at(pages.begin).released_pages;
  const unsigned wanted = ((1U << pages.size() / page_size) - 1) << pages.begin % region_size / page_size;
  if ((wanted & ~released) == 0) return;
  released_bytes_ += static_cast<unsigned>(std::popcount(wanted & ~released)) * page_size;
  released |= wanted;
  discard(pages);
}

void Regions::restore_pages(RegionIndex region) {
  released_bytes_ -=
      static_cast<unsigned>(std::popcount(std::exchange(state(region).released_pages, 0))) * page_size;
}

Span Regions::release_highest_free(std::size_t resident_target) {
  const auto is_spare = [&](std::size_t index) {
    return is_touched(index) && flags(region_numbered(index)).bits == 0;
  };
  std::size_t& begin = touched_free_end_;
  while (begin > 0 && !is_spare(begin - 1)) --begin;
  const std::size_t end = begin;
  for (; begin > 0 && is_spare(begin - 1) && resident_bytes() > resident_target; --begin) {
    pages()[begin - 1] = Pages::absent;
    --touched_count_;
  }
  const Span span = span_of({region_numbered(begin), end - begin});
  if (span.empty()) return span;
  discard(span);
  uncommit_untouched_top();
  return span;
}

void Regions::uncommit_untouched_top() {
  std::size_t end = std::min(high_water_, commitment_.bytes() / region_size);
  while (end > 0 && !is_touched(end - 1)) --end;
  commitment_.shrink_to(end * region_size);
}

WindowRest Regions::abandon() {
  most_bytes_ = 0;
  const WindowRest rest = window_.give_up_from(used_span().end);
  reservation_ = window_.heap();
  return rest;
}

}  // namespace tenure::internal
