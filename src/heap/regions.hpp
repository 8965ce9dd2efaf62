// The heap's address space: one reservation, cut into regions of 32 KiB.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "heap/address.hpp"
#include "heap/field_window.hpp"
#include "os/mapping.hpp"
#include "os/sanitizers.hpp"

namespace tenure::internal {

enum class RegionIndex : std::uint32_t {};

constexpr std::size_t number(RegionIndex region) { return static_cast<std::size_t>(region); }
constexpr RegionIndex region_numbered(std::size_t number) { return static_cast<RegionIndex>(number); }

constexpr bool holds_movable(RegionKind kind) {
  return kind == RegionKind::nursery || kind == RegionKind::old;
}
constexpr bool holds_cells(RegionKind kind) {
  return kind == RegionKind::cells || kind == RegionKind::young_cells;
}
constexpr bool is_run(RegionKind kind) { return kind == RegionKind::run || kind == RegionKind::young_run; }

// What the space that owns a region keeps about it.
struct RegionState {
  RegionIndex run_head;
  std::uint32_t run_length;
  std::uint16_t first_free_cell;  // an offset in the region; zero for none
  std::uint16_t free_cells;
  std::uint16_t unaligned_entry;  // in NarrowWord::unaligned_regions; zero for none
  std::uint8_t size_class;
  bool holds_young;  // as of the last sweep
  bool is_to_space;  // during a young collection: survivors are being copied here
  bool has_stayers;  // during a young collection: some survivor here was not copied
  bool was_touched;  // when it was taken: it may not read as zero
};

// Consecutive regions.
struct RegionRun {
  RegionIndex first;
  std::size_t count;
};

// The kind of region at any address. The collector's loops keep a copy at hand.
struct KindMap {
  Address base;
  std::size_t size;
  const std::uint8_t* kinds;

  // Free for an address outside the heap.
  [[nodiscard]] TENURE_INLINE RegionKind at(Address address) const {
    const std::size_t offset = address - base;
    return offset < size ? static_cast<RegionKind>(load_relaxed(kinds[offset >> region_shift]))
                         : RegionKind::free;
  }
};

// The lowest free regions are always taken first, which keeps the touched memory small and lets Eden reuse
// what is still in the cache. Callers serialise all changes; kinds may be read at any time.
class Regions {
 public:
  explicit Regions(std::size_t max_heap, std::optional<WindowRest> rest = std::nullopt);
  ~Regions();
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;

  [[nodiscard]] Span reservation() const { return reservation_; }
  [[nodiscard]] Address field_base() const { return window_.base(); }
  [[nodiscard]] bool contains(Address address) const { return reservation_.contains(address); }

  // No region from here on has ever been used.
  [[nodiscard]] std::size_t high_water() const { return high_water_; }
  [[nodiscard]] Span used_span() const { return span_of({RegionIndex{}, high_water_}); }

  [[nodiscard]] RegionIndex index_of(Address address) const {
    return region_numbered((address - reservation_.begin) >> region_shift);
  }
  [[nodiscard]] Span span_of(RegionRun run) const {
    const Address begin = reservation_.begin + (number(run.first) << region_shift);
    return {begin, begin + (run.count << region_shift)};
  }
  [[nodiscard]] Span span_of(RegionIndex region) const { return span_of({region, 1}); }

  [[nodiscard]] std::uint8_t* kind_table() const { return kinds_.as<std::uint8_t>(); }
  [[nodiscard]] RegionKind kind(RegionIndex region) const {
    return static_cast<RegionKind>(load_relaxed(kind_table()[number(region)]));
  }
  [[nodiscard]] KindMap kind_map() const { return {reservation_.begin, reservation_.size(), kind_table()}; }
  [[nodiscard]] RegionKind kind_at(Address address) const { return kind_map().at(address); }
  // Between kinds that are in use.
  void set_kind(RegionIndex region, RegionKind kind) {
    store_relaxed(kind_table()[number(region)], static_cast<std::uint8_t>(kind));
  }

  [[nodiscard]] RegionState& state(RegionIndex region) const {
    return states_.as<RegionState>()[number(region)];
  }

  // Between `min_count` and `max_count` consecutive regions. Fails if too many are in use, or for want of
  // a hole that long.
  std::optional<RegionRun> take(RegionKind kind, std::size_t min_count, std::size_t max_count);
  // Never fails: for compaction, which frees more than it takes.
  void take_exactly(RegionKind kind, RegionIndex region);
  void free(RegionIndex region);

  // Gives free regions back to the system, the highest first, until only `bytes` are touched.
  void trim_to(std::size_t bytes);

  // For a heap that can never be freed. It keeps the regions that it has used, and takes no more.
  WindowRest abandon();

  // Makes take() move on through the reservation instead, so that freed memory stays poisoned for a while.
  void delay_reuse() { delays_reuse_ = true; }

  // Calls visit(region, kind) for each region in use, in address order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < high_water_; ++index) {
      const RegionIndex region = region_numbered(index);
      if (const RegionKind found = kind(region); found != RegionKind::free) visit(region, found);
    }
  }

 private:
  [[nodiscard]] std::optional<std::size_t> find_hole(std::size_t from, std::size_t length) const;
  [[nodiscard]] std::size_t free_length(std::size_t from, std::size_t at_most) const;
  void trim_to_count(std::size_t count);
  [[nodiscard]] bool* touched() const { return touched_.as<bool>(); }

  FieldWindow window_;
  Span reservation_;
  std::size_t count_;
  std::size_t max_in_use_;
  os::LeakCheckRoot leak_check_root_;
  os::Mapping kinds_;
  os::Mapping states_;
  os::Mapping touched_;

  std::size_t in_use_ = 0;
  std::size_t touched_count_ = 0;
  std::size_t high_water_ = 0;

  // No hole of n + 1 regions or more starts below search_from_[n]. Without this, each allocation would
  // step over the same short holes again.
  std::array<std::size_t, 64> search_from_{};
  std::size_t lowest_freed_ = 0;  // since search_from_ was last corrected

  bool delays_reuse_ = false;
  std::size_t rotation_ = 0;
};

}  // namespace tenure::internal
