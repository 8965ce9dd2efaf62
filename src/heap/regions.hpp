// The heap's address space: one reservation, which of its regions are free, and which pages are resident.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "heap/commitment.hpp"
#include "heap/field_window.hpp"
#include "heap/region.hpp"
#include "os/mapped_vector.hpp"
#include "os/mapping.hpp"
#include "os/sanitizers.hpp"

namespace tenure::internal {

// The unit in which a region that is in use gives memory back.
inline constexpr std::size_t page_size = region_size / 8;

// Consecutive regions.
struct RegionRun {
  RegionIndex first;
  std::size_t count;
};

// The lowest free regions are always taken first, which keeps the touched memory small and lets Eden reuse
// what is still in the cache. Callers serialise all changes; flags may be read at any time.
class Regions {
 public:
  Regions(std::size_t max_heap, bool address_space_is_limited, std::optional<WindowRest> rest = std::nullopt);
  ~Regions();
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;

  [[nodiscard]] Span reservation() const { return reservation_; }
  [[nodiscard]] Commitment& commitment() { return commitment_; }
  [[nodiscard]] Address field_base() const { return window_.base(); }
  [[nodiscard]] bool contains(Address address) const { return reservation_.contains(address); }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t in_use() const { return in_use_; }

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

  [[nodiscard]] FlagMap flag_map() const { return {reservation_.begin, reservation_.size(), flag_table()}; }
  [[nodiscard]] RegionFlags flags(RegionIndex region) const {
    return {load_relaxed(flag_table()[number(region)])};
  }
  [[nodiscard]] RegionFlags flags_at(Address address) const { return flag_map().at(address); }
  // While no other thread can add one.
  void set_flags(RegionIndex region, unsigned flags) const {
    store_relaxed(flag_table()[number(region)], static_cast<std::uint8_t>(flags));
  }

  [[nodiscard]] RegionState& state(RegionIndex region) const { return states_[number(region)]; }
  [[nodiscard]] RegionState& state_at(Address address) const { return state(index_of(address)); }

  // Old has been marked anew since the region's last sweep, so its state is out of date. That must end for
  // all before the next epoch begins.
  [[nodiscard]] bool is_unswept(RegionIndex region) const { return state(region).epoch != epoch_; }
  void begin_epoch() { epoch_ = !epoch_; }
  void catch_up(RegionIndex region) const;

  // Calls visit(region, flags) for each region in use, in address order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < high_water_; ++index) {
      const RegionIndex region = region_numbered(index);
      if (const RegionFlags found = flags(region); found.has(RegionFlags::in_use)) visit(region, found);
    }
  }

  // Calls visit(region) for each with a flag that few have. It looks at eight at a time.
  template <class Visit>
  void for_each_with(RegionFlags::Flag flag, Visit visit) const {
    for (std::size_t first = 0; first < high_water_; first += sizeof(std::uint64_t)) {
      std::uint64_t group = 0;
      std::memcpy(&group, flag_table() + first, sizeof group);
      for (group &= flag * std::uint64_t{0x0101010101010101}; group != 0; group &= group - 1)
        visit(region_numbered(first + static_cast<unsigned>(std::countr_zero(group)) / 8));
    }
  }

  // The first of `count` consecutive regions, or RegionIndex::none.
  RegionIndex take(std::size_t count);
  // For a region that has been reached, or lies below one in use.
  void take_exactly(RegionIndex region);
  // Commits memory up to the region's end. False if the system refuses.
  [[nodiscard]] bool reach(RegionIndex region) {
    return commitment_.cover((number(region) + 1) * region_size);
  }
  void free(RegionRun run);

  // ---- For the Zeroer ----

  // Lists the first `count` that are free, but for those that read as zero.
  void list_stale(std::size_t count, os::MappedVector<RegionIndex>& stale) const;

  // Nobody takes or releases it between these two, and no pause may see it. False if it is no longer free.
  bool try_lend(RegionIndex region) const;
  void return_zeroed(RegionIndex region);

  // ---- Memory ----

  // Generations count bytes of objects. The regions that hold them also have unused tails, and each thread
  // keeps some partly filled.
  static constexpr std::size_t bytes_to_hold(std::size_t objects) {
    return align_down(objects + objects / 16 + 2 * mib, region_size);
  }

  [[nodiscard]] std::size_t most_bytes() const { return most_bytes_; }
  // Of the regions in use, and of all.
  [[nodiscard]] std::size_t held_bytes() const { return in_use_ * region_size - released_bytes_; }
  [[nodiscard]] std::size_t resident_bytes() const { return touched_count_ * region_size - released_bytes_; }

  // Makes the first `bytes` of an unused heap resident, with their tables. Throws std::bad_alloc.
  void pre_touch(std::size_t bytes);

  // Gives the whole pages of a hole back to the system. They count as held again once they are restored.
  void release_pages(Span hole);
  void restore_pages(RegionIndex region);

  // Gives back the highest stretch of free regions, or as much as is above the target. Empty when done.
  Span release_highest_free(std::size_t resident_target);

  // For a heap that can never be freed. It keeps the regions that it has used, and has room for no more.
  WindowRest abandon();

 private:
  // Of a region. One in use counts as stale.
  enum class Pages : std::uint8_t { absent, stale, zeroed };

  [[nodiscard]] std::uint8_t* flag_table() const { return flags_.as<std::uint8_t>(); }
  [[nodiscard]] Pages* pages() const { return pages_.as<Pages>(); }
  [[nodiscard]] bool is_touched(std::size_t index) const { return pages()[index] != Pages::absent; }
  void note_free(RegionRun run);
  void uncommit_untouched_top();
  [[nodiscard]] std::optional<std::size_t> find_free(std::size_t from, std::size_t length) const;

  FieldWindow window_;
  Commitment commitment_{window_.memory()};
  Span reservation_;
  std::size_t count_;
  std::size_t most_bytes_;
  os::LeakCheckRoot leak_check_root_;
  os::Mapping flags_;  // whole, since any address may be looked up
  RegionState* states_;
  os::Mapping pages_;

  bool epoch_ = false;
  std::size_t in_use_ = 0;
  std::size_t touched_count_ = 0;
  std::size_t released_bytes_ = 0;  // in regions that are in use
  std::size_t high_water_ = 0;
  std::size_t touched_free_end_ = 0;  // no free region from here on is touched

  // No stretch of n + 1 free regions or more starts below search_from_[n]. Without this, each allocation
  // would step over the same short ones again.
  std::array<std::size_t, 64> search_from_{};
  std::size_t lowest_freed_ = 0;  // since search_from_ was last corrected
};

}  // namespace tenure::internal
