#include "heap/regions.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

constinit tenure_heap_layout tenure_heap{};

namespace tenure::internal {
namespace {

// Generations count bytes of objects. The regions that hold them also have unused tails, and each thread
// and size class keeps one partly filled.
std::size_t regions_to_hold(std::size_t max_heap) {
  return (max_heap + max_heap / 32 + 2 * mib) >> region_shift;
}

}  // namespace

// Twice the address space that can be in use, if the window has it: immovable objects, wherever they sit,
// then rarely leave a large one without a hole.
Regions::Regions(std::size_t max_heap, std::optional<WindowRest> rest)
    : window_(2 * regions_to_hold(max_heap) * region_size, rest),
      reservation_(window_.heap()),
      count_(reservation_.size() / region_size),
      max_in_use_(std::min(regions_to_hold(max_heap), count_)),
      leak_check_root_(reservation_.begin),
      kinds_(count_),
      states_(count_ * sizeof(RegionState)),
      touched_(count_) {
  window_.prefer_huge_pages();
}

// Whatever is mapped here next must not inherit the poison.
Regions::~Regions() { os::allow_access(used_span().begin, used_span().size()); }

std::size_t Regions::free_length(std::size_t from, std::size_t at_most) const {
  const std::uint8_t* const begin = kind_table() + from;
  const std::uint8_t* const end = begin + std::min(at_most, count_ - from);
  return static_cast<std::size_t>(std::find_if(begin, end, [](std::uint8_t kind) { return kind != 0; }) -
                                  begin);
}

std::optional<std::size_t> Regions::find_hole(std::size_t from, std::size_t length) const {
  while (from < count_) {
    const void* const found = std::memchr(kind_table() + from, 0, count_ - from);
    if (found == nullptr) break;
    from = address_of(found) - kinds_.address();
    const std::size_t available = free_length(from, length);
    if (available == length) return from;
    from += available;
  }
  return std::nullopt;
}

std::optional<RegionRun> Regions::take(RegionKind kind, std::size_t min_count, std::size_t max_count) {
  const std::size_t allowed = subtract_or_zero(max_in_use_, in_use_);
  if (min_count > allowed) return std::nullopt;

  if (lowest_freed_ != count_) {
    // A freed region can complete a hole that starts below it.
    for (std::size_t& from : search_from_)
      from = std::min(from, subtract_or_zero(lowest_freed_, search_from_.size()));
    lowest_freed_ = count_;
  }

  std::optional<std::size_t> first;
  if (delays_reuse_ && min_count == 1) {
    constexpr std::size_t quarantined_regions = 64;
    first = find_hole(rotation_ < in_use_ + quarantined_regions ? rotation_ : 0, 1);
    rotation_ = first.value_or(0) + 1;
  }
  if (!first) {
    std::size_t& from = search_from_[std::min(min_count, search_from_.size()) - 1];
    first = find_hole(from, min_count);
    if (!first) return std::nullopt;
    if (min_count <= search_from_.size()) from = *first;
  }

  const RegionRun run{region_numbered(*first), free_length(*first, std::min(max_count, allowed))};
  for (std::size_t index = *first; index < *first + run.count; ++index)
    take_exactly(kind, region_numbered(index));
  // A long run may fit only in fresh memory, while free regions lower down are still resident.
  if (touched_count_ > max_in_use_) trim_to_count(max_in_use_ - max_in_use_ / 16);
  return run;
}

void Regions::take_exactly(RegionKind kind, RegionIndex region) {
  set_kind(region, kind);
  state(region) = RegionState{};
  state(region).was_touched = std::exchange(touched()[number(region)], true);
  if (!state(region).was_touched) ++touched_count_;
  ++in_use_;
  high_water_ = std::max(high_water_, number(region) + 1);
  if (used_span().size() > leak_check_root_.size())
    leak_check_root_.resize(std::min(2 * used_span().size(), reservation_.size()));
}

void Regions::free(RegionIndex region) {
  set_kind(region, RegionKind::free);
  --in_use_;
  lowest_freed_ = std::min(lowest_freed_, number(region));
}

WindowRest Regions::abandon() {
  max_in_use_ = 0;
  const WindowRest rest = window_.give_up_from(used_span().end);
  reservation_ = window_.heap();
  return rest;
}

void Regions::trim_to(std::size_t bytes) { trim_to_count(regions_to_hold(bytes)); }

void Regions::trim_to_count(std::size_t count) {
  const std::size_t target = std::max(in_use_, count);
  const auto is_spare = [&](std::size_t index) { return touched()[index] && kind_table()[index] == 0; };
  for (std::size_t end = high_water_; touched_count_ > target;) {
    while (!is_spare(end - 1)) --end;
    std::size_t begin = end;
    for (; begin > 0 && is_spare(begin - 1) && touched_count_ > target; --begin) {
      touched()[begin - 1] = false;
      --touched_count_;
    }
    const Span span = span_of({region_numbered(begin), end - begin});
    os::allow_access(span.begin, span.size());
    os::discard(span.begin, span.size());
    end = begin;
  }
}

}  // namespace tenure::internal
