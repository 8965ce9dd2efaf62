// The memory of one heap, and the tables that describe it. How it is collected is decided elsewhere.
//
// There is one space. Objects of every type and age share its regions, and new ones fill the holes between
// those that have survived. An object is
//
//   old         if it is in `old`, or in a region that is not young,
//   a survivor  if it is in `survivors`, which also has the dead that await their destructors, or else
//   new         it lies in a hole below its region's frontier, and no map has it yet.
//
// Between pauses `marks` equals `old` in each region that is young or offered, so that a young collection
// finds every old object marked already. A pause adds what it reaches to `marks`, and what is to stay young
// to `survivors` as well. Its sweep then works out `old` and the holes from the bits alone.
//
// A concurrent collection marks in `reached`, which in the end takes the place of `old`.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>

#include <tenure/stats.hpp>

#include "heap/card_table.hpp"
#include "heap/extent_map.hpp"
#include "heap/field_audit.hpp"
#include "heap/hole_index.hpp"
#include "heap/object.hpp"
#include "heap/poison.hpp"
#include "heap/prefaulter.hpp"
#include "heap/regions.hpp"
#include "heap/sites.hpp"
#include "options/settings.hpp"
#include "os/checked_mutex.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

// How far a concurrent collection has got with `reached`. It changes only in a pause.
enum class OldMarking : std::uint8_t {
  none,
  running,
  complete,  // the program can no longer get at what is not in it, and all that becomes old is added
};

// About how much may stay resident.
struct TrimTarget {
  std::size_t in_use;  // in the regions that hold something
  std::size_t in_all;  // with the free ones
};

class Space {
 public:
  explicit Space(const Settings& settings);

  // ---- Which space is the process's ----

  // The one that inline code uses. Null while there is none.
  static Space* current() { return installed; }
  void install(std::size_t inline_array_limit);
  static void uninstall();

  // For a heap that is given up with a task still running on it. Its memory stays for good.
  void abandon();
  static bool is_in_abandoned(Address address);

  // ---- Finding objects ----

  // The object that a slot names. `target` is untagged, and in a region with these flags.
  [[nodiscard]] TENURE_INLINE Object* object_named_by(Address target, RegionFlags flags) const {
    const Address before = target - header_size;
    if (flags.has(RegionFlags::run)) return object_of_run(target);
    return flags.has(RegionFlags::anchors) && anchors.has(before) ? anchors.object_at(before)
                                                                  : Object::at(before);
  }

  // Null if the word does not point into a region in use.
  [[nodiscard]] Object* object_named_by(const void* word) const {
    const RegionFlags flags = regions.flags_at(untagged(word));
    return flags.has(RegionFlags::in_use) ? object_named_by(untagged(word), flags) : nullptr;
  }

  [[nodiscard]] Object* object_of_run(Address address) const {
    return Object::at(regions.span_of(regions.state_at(address).run_head).begin + run_offset);
  }

  [[nodiscard]] TENURE_INLINE bool is_old(Address word, RegionFlags flags) const {
    return !flags.has(RegionFlags::young) || old.has(word);
  }
  [[nodiscard]] bool is_old(const Object* object) const {
    return is_old(object->start(), regions.flags_at(object->start()));
  }

  // While Old is being marked: whether `target`, untagged, names an old object that is not in `reached`.
  [[nodiscard]] TENURE_INLINE bool is_unreached(Address target) const {
    const RegionFlags flags = regions.flags_at(target);
    if (!flags.has(RegionFlags::in_use)) return false;
    const Address word = flags.has(RegionFlags::run) ? object_of_run(target)->start() : target - header_size;
    return !reached.has(word) && is_old(word, flags);
  }

  // False if a collection has found it dead, and has yet to sweep it.
  [[nodiscard]] bool run_has_object(Address address) const {
    return regions.flags_at(address).has(RegionFlags::young) || old.has(object_of_run(address)->start());
  }

  // In a pause, by any worker: makes sure that `old` has all the old objects of a shared region. False if it
  // had.
  bool map_promoted(RegionIndex region) {
    const bool is_unmapped = __atomic_load_n(&regions.state(region).is_unmapped, __ATOMIC_ACQUIRE);
    if (is_unmapped) map_slowly(region);
    return is_unmapped;
  }

  // Calls visit(object, range) for the objects of `map` on these cards, with a range for scan_range.
  template <class Visit>
  TENURE_INLINE void for_each_on_cards(const ExtentMap& map, const RegionCards& dirty, Visit visit) const {
    const Object* last_whole = nullptr;
    const auto visit_part = [&](const Object* object, Span stretch) {
      if (object->type().traces_in_slices()) return visit(object, stretch);
      if (std::exchange(last_whole, object) != object) visit(object, whole_object);
    };
    if (!regions.flags_at(dirty.region).has(RegionFlags::run)) {
      dirty.for_each_stretch([&](Span stretch) {
        map.for_each_overlapping(stretch, [&](const Object* object) { visit_part(object, stretch); });
      });
    } else if (const Object* const object = object_of_run(dirty.region); map.has(object->start())) {
      dirty.for_each_stretch([&](Span stretch) { visit_part(object, stretch); });
    }
  }

  // By a running thread, and in constant time.
  void dirty_all_of(const Object* object) const {
    if (!regions.flags_at(object->start()).has(RegionFlags::run)) return cards.dirty(object->extent());
    store_relaxed(regions.state_at(object->start()).is_all_dirty, true);
    cards.dirty(object->start());
  }
  [[nodiscard]] bool is_dirty(const Object* holder, Address slot) const {
    return cards.is_dirty(slot) || regions.state_at(holder->start()).is_all_dirty;
  }

  // Once a collection has traced.
  [[nodiscard]] bool names_survivor(const void* word) const {
    const Object* const object = object_named_by(word);
    return object != nullptr && survivors.has(object->start());
  }

  // By the thread that has claimed the region.
  void anchor(Address start, std::size_t size) const {
    regions.flag_map().add(start, RegionFlags::anchors);
    anchors.add(start, size);
  }

  // Calls visit(object) for each. In a region that a thread has kept, some may have become fillers.
  template <class Visit>
  TENURE_INLINE void for_each_unmarked_anchored(Span region, Visit visit) const {
    for (Address block = region.begin; block < region.end; block += block_size)
      ExtentMap::for_each_bit(block, anchors.starts(block) & ~marks.bits(block), visit);
  }

  [[nodiscard]] ExtentUnion occupied() const { return {old, survivors}; }

  // Calls visit(object) for every object, dead or alive, in address order. All allocators are retired.
  template <class Visit>
  void for_each_object(Visit visit) const {
    regions.for_each([&](RegionIndex region, RegionFlags flags) {
      const Span span = regions.span_of(region);
      if (!flags.has(RegionFlags::run)) return for_each_shared_object(span, visit);
      if (regions.state(region).run_head == region && run_has_object(span.begin))
        visit(object_of_run(span.begin));
    });
  }

  // ---- Handing out memory. With the mutex, except in the serial parts of a pause. ----

  enum class Purpose : std::uint8_t { new_objects, lasting_objects, copies };

  // A region with a hole of `size` bytes, which is the caller's until the next sweep. Gives the address from
  // which to fill it, or zero.
  Address claim(std::size_t size, Purpose purpose);

  // Null if there is no room. The caller writes a header, and then calls zero_run without the mutex.
  Object* take_run(std::size_t size, bool is_old);
  void zero_run(Span part) const;

  // The rest of a claimed region, from this address on, was not needed.
  void note_unused(Address top);

  // Free, but in regions so dense that a collection of Old is the better way to find room.
  [[nodiscard]] std::size_t bytes_in_dense() const { return bytes_in_dense_; }

  // Whether memory was refused since the last collection, whatever the generations had left.
  [[nodiscard]] bool has_refused() const { return has_refused_; }
  bool take_refusal() { return std::exchange(has_refused_, false); }

  // ---- For collections ----

  [[nodiscard]] OldMarking marking() const { return marking_; }
  void set_marking(OldMarking marking);

  // Moves the regions that such a collection sweeps to `swept`, and stops offering them. Of a run it takes
  // only the head.
  void begin_collection(CollectionKind kind, os::MappedVector<RegionIndex>& swept);
  // The same for those that were claimed for copies meanwhile.
  void take_claimed(os::MappedVector<RegionIndex>& swept);

  // Cleans all cards, and lists those that may have old objects. One stands for all of a run's that can only
  // be scanned whole.
  void take_dirty_cards(os::MappedVector<RegionCards>& dirty) const;

  // In a pause, once marking is complete: from here on only what is in `reached` is old. That leaves every
  // region unswept, and `reached` with the earlier map, which their sweeps must clear.
  void adopt_reached();

  // Calls visit(object) for each young one. A young collection has just ended.
  template <class Visit>
  void for_each_survivor(Visit visit) const {
    for (const RegionIndex region : young_) survivors.for_each_starting(regions.span_of(region), visit);
  }
  [[nodiscard]] std::span<const RegionIndex> young_regions() const { return young_; }

  // For compaction: a free region that objects are to slide into.
  void claim_exactly(RegionIndex region);

  // For a region, or the head of a run, that is being swept.
  void catch_up(RegionIndex region);

  // Frees or offers a region, by what the sweep has left in its state.
  void take_back(RegionIndex region);

  // Lets new objects take this many more bytes of free regions although there are holes, which are slower to
  // fill and not in the cache. Eden earns what it gives back whole and what it promotes. So it stays where it
  // is while that comes back, and cannot spread a few survivors over the heap.
  void spare_whole_regions(std::size_t bytes) {
    spare_whole_bytes_ = std::min(spare_whole_bytes_ + bytes, 2 * usage.eden.capacity);
  }

  // Once a collection of Old has marked.
  [[nodiscard]] std::size_t mean_old_size() const;

  // Gives memory back to the system until only about `bytes` are resident, as far as the objects allow.
  void trim_to(std::size_t bytes);
  // The same, but little enough not to hold up others. False once it is done.
  bool trim_a_little(TrimTarget target);

  const Poison poison;
  Regions regions;
  ExtentMap old{regions.commitment()};
  ExtentMap survivors{regions.commitment()};
  ExtentMap marks{regions.commitment()};
  ExtentMap reached{regions.commitment()};
  SideTable<std::uint64_t, block_shift> to_reach{regions.commitment(),
                                                 Commitment::Use::dense};  // see TargetSet
  bool is_reviving = false;  // `reached` has objects that only finalizers are to get at, and not all of those
  ExtentMap anchors{regions.commitment(), Commitment::Use::sparse};  // of every age: see fast_paths.h
  ExtentMap known_young{regions.commitment()};                       // see ObjectFinder
  CardTable cards{regions.commitment()};
  bool keeps_cards = true;  // or else stores may skip them, and a young trace takes all as dirty
  SideTable<std::uint32_t, block_shift> unaligned_entries{regions.commitment()};  // see barrier/
  bool has_unaligned_entries = false;
  std::atomic<std::size_t> unaligned_entries_since_full{0};
  FieldAudit audit;
  Prefaulter prefaulter;
  SiteSamples samples;

  // Generations are budgets of bytes, not ranges of addresses.
  HeapUsage usage;
  std::size_t allocated_bytes = 0;
  std::size_t whole_regions_claimed = 0;  // for small new objects, since the Zeroer last looked
  std::size_t opaque_bytes = 0;           // in runs whose objects have next to no slots
  std::size_t least_roomy_bytes = 0;      // a region with less free is dense

  // Guards the regions and the figures above: among threads that allocate, and in a pause among workers. No
  // thread is ever stopped while it holds it.
  os::CheckedMutex mutex;

 private:
  template <class Visit>
  void for_each_shared_object(Span region, Visit& visit) const {
    const RegionIndex index = regions.index_of(region.begin);
    const Address frontier = region.begin + (regions.is_unswept(index) ? 0 : regions.state(index).frontier);
    for (Span rest = region; !rest.empty();) {
      const Span hole = occupied().first_hole(rest);
      if (rest.begin != hole.begin) occupied().for_each_overlapping({rest.begin, hole.begin}, visit);
      walk({hole.begin, std::min(hole.end, frontier)}, visit);
      rest.begin = hole.end;
    }
  }

  [[nodiscard]] bool is_offered(RegionIndex region) const {
    return !regions.is_unswept(region) && regions.state(region).is_offered;
  }

  [[nodiscard]] bool is_near_capacity() const {
    return regions.held_bytes() >= usage.capacity() - usage.capacity() / 16;
  }

  [[nodiscard]] RegionRun run_of(RegionIndex region) const;
  HoleIndex& index_for(const RegionState& state);
  void offer(RegionIndex region);
  void withdraw(RegionIndex region);
  void take_cards_of_run(const RegionCards& found, os::MappedVector<RegionCards>& dirty) const;
  void map_slowly(RegionIndex region);
  RegionIndex choose_region(std::size_t size, Purpose purpose);
  Address claim_next_in_turn(std::size_t size);
  bool make_room(std::size_t bytes);
  void note_empty_pages(RegionIndex region) {
    empty_pages_end_ = std::max(empty_pages_end_, number(region) + 1);
  }
  void release_empty_pages(std::size_t held_target, std::size_t most_regions = SIZE_MAX);
  void release_empty_pages_of(RegionIndex region);
  void trim_free_regions(std::size_t resident_target);

  static Space* installed;
  static std::atomic<Space*> abandoned;
  Space* next_abandoned_ = nullptr;
  std::optional<WindowRest> window_rest_;

  OldMarking marking_ = OldMarking::none;
  HoleIndex roomy_{regions};
  HoleIndex crowded_{regions};
  std::size_t bytes_in_dense_ = 0;
  std::size_t spare_whole_bytes_ = 0;
  os::MappedVector<RegionIndex> young_;  // claimed, or with survivors; of a run, the head
  std::array<std::mutex, 16> mapping_mutexes_;
  bool has_refused_ = false;
  std::size_t empty_pages_end_ = 0;  // no region from here on has any to release
  Address next_in_turn_ = regions.reservation().begin;
};

}  // namespace tenure::internal
