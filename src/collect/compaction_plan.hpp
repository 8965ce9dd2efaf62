// Where each marked object goes when a moving program's full collection slides the objects towards the bottom
// of the heap.
//
// The objects that start in one block of 512 bytes form a *group* and move together. A table has the new
// address of each group, and an object's place in its group is a count of mark bits, as in Kermany and
// Petrank's Compressor. New addresses are therefore known without touching the heap, and one pass can both
// move the objects and update their Fields.
//
// A group with a pinned or anchored object is an *island* that the others flow around. A region with hardly
// any garbage is *dense* and is left alone, so that one small hole does not move everything above it.
#pragma once

#include <bit>
#include <span>

#include "heap/side_table.hpp"
#include "heap/space.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

enum class Thoroughness : bool { spare_dense_regions, move_everything };

class CompactionPlan {
 public:
  enum class Role : std::uint8_t { none, dense, sliding };

  // A shared region with live objects. Unless it is dense, they go to `targets`.
  struct Source {
    RegionIndex region;
    Span targets;
  };

  explicit CompactionPlan(Space& space)
      : space_(space), groups_(space.regions.commitment()), roles_(space.regions.commitment()) {}

  // After marking, and after the move.
  void make(std::span<Object* const> pinned, Thoroughness thoroughness);
  void clear();

  [[nodiscard]] std::span<const Source> sources() const { return sources_; }
  [[nodiscard]] Role role_at(Address address) const { return roles_[address]; }
  [[nodiscard]] bool is_island(Address block) const { return groups_[block] == island; }

  // For a marked object in a sliding region. Of an anchored one, any word but the last will do.
  [[nodiscard]] TENURE_INLINE Address new_start(Address start) const {
    const Address group = groups_[start];
    return group == island ? start : group + live_bytes_below(space_.marks.bits(start), bit_of(start));
  }

  void discard_tables() { groups_.discard(); }

 private:
  static constexpr Address island = 1;

  // Each object's last word is unmarked, so the live words are the marks and the bit after each.
  static std::size_t live_bytes_below(std::uint64_t marks, unsigned bit) {
    return word_size *
           static_cast<std::size_t>(std::popcount((marks | marks << 1) & ((std::uint64_t{1} << bit) - 1)));
  }

  [[nodiscard]] std::size_t live_bytes_in(Span region) const;
  [[nodiscard]] std::size_t overhang(Address block) const;
  [[nodiscard]] bool is_island_ahead() const {
    return next_island_ < islands_.size() && islands_[next_island_].begin < room_.end;
  }
  void plan_region(RegionIndex region);
  Address place(std::size_t size);

  Space& space_;
  // Added to live_bytes_below, gives an object's new start. Meaningful only in sliding regions.
  SideTable<Address, block_shift> groups_;
  SideTable<Role, region_shift> roles_;

  os::MappedVector<Source> sources_;
  os::MappedVector<Span> islands_;  // in address order

  // The rest of the region being filled, and the first island not yet passed.
  Span room_;
  std::size_t next_target_ = 0;
  std::size_t next_island_ = 0;
};

}  // namespace tenure::internal
