// The heap is cut into regions of 32 KiB. One that is in use is either *shared* by objects of any type, size
// and age, or is part of the *run* that one large object has to itself.
#pragma once

#include <cstdint>

#include "heap/address.hpp"

namespace tenure::internal {

enum class RegionIndex : std::uint32_t { none = ~std::uint32_t{0} };

constexpr std::size_t number(RegionIndex region) { return static_cast<std::size_t>(region); }
constexpr RegionIndex region_numbered(std::size_t number) { return static_cast<RegionIndex>(number); }

// With the header. A larger object gets a run.
inline constexpr std::size_t max_shared_size = region_size / 2;

// Puts the payload of a run's object at the strictest alignment.
inline constexpr std::size_t run_offset = detail::max_alignment - header_size;

constexpr std::size_t run_length_for(std::size_t size) {
  return align_up(run_offset + size, region_size) / region_size;
}

// What tracing asks about a region, in one byte. None is set for a free one, unless it is being zeroed.
struct RegionFlags {
  enum Flag : std::uint8_t {
    in_use = TENURE_REGION_IS_IN_USE,
    run = TENURE_REGION_IS_IN_RUN,
    young = TENURE_REGION_IS_YOUNG,  // it may hold objects that are not old
    anchors = TENURE_REGION_HAS_ANCHORS,
    notes = 0x10,  // see FieldAudit
  };

  [[nodiscard]] TENURE_INLINE bool has(unsigned any) const { return (bits & any) != 0; }

  std::uint8_t bits;
};

// The flags of the region at any address. The collector's loops keep a copy at hand.
struct FlagMap {
  Address base;
  std::size_t size;
  std::uint8_t* flags;

  static FlagMap of_current_heap() { return {tenure_heap.base, tenure_heap.size, tenure_heap.region_flags}; }

  [[nodiscard]] TENURE_INLINE bool contains(Address address) const { return address - base < size; }

  [[nodiscard]] TENURE_INLINE std::uint8_t& byte_at(Address address) const {
    return flags[(address - base) >> region_shift];
  }

  // None for an address outside the heap.
  [[nodiscard]] TENURE_INLINE RegionFlags at(Address address) const {
    return {contains(address) ? load_relaxed(byte_at(address)) : std::uint8_t{0}};
  }

  // By any thread.
  TENURE_INLINE void add(Address address, RegionFlags::Flag flag) const {
    if (!at(address).has(flag)) __atomic_fetch_or(&byte_at(address), flag, __ATOMIC_RELAXED);
  }
  void remove(Address address, RegionFlags::Flag flag) const {
    __atomic_fetch_and(&byte_at(address), static_cast<std::uint8_t>(~flag), __ATOMIC_RELAXED);
  }
};

// The rest. Changed with the space's mutex, by the thread that has claimed the region, or in a pause.
struct RegionState {
  RegionIndex run_head;
  std::uint32_t run_length;

  RegionIndex previous_offered;  // see HoleIndex
  RegionIndex next_offered;
  std::uint16_t largest_hole;  // as of the last sweep
  std::uint16_t free_bytes;    // the same
  std::uint16_t tail_bytes;    // of the last region of a run, beyond its object
  bool is_offered;
  bool is_dense;  // as of when it was last offered

  std::uint16_t frontier;       // below this offset, the holes have been filled since the last sweep
  std::uint8_t released_pages;  // a bit for each empty page that has gone back to the system
  bool has_survivors;           // young ones, as of the last sweep
  bool has_known_young;         // see ObjectFinder
  bool is_kept;                 // through collections, by a thread that may be in mid-allocation
  bool was_touched;             // it is resident, but for `released_pages`
  bool is_stale;                // its holes may not read as zero
  bool is_opaque;               // it is the head of a run whose object has next to no slots
  bool is_all_dirty;            // it is the head of a run, whose first card stands for all
  bool is_unmapped;             // all its objects are old, but those below the frontier are not in the map
  bool epoch;                   // see Regions::is_unswept
};

}  // namespace tenure::internal
