#pragma once

#include <cstdint>
#include <limits>

#include "heap/extent_map.hpp"
#include "heap/side_table.hpp"
#include "os/mapped_vector.hpp"
#include "os/report.hpp"

namespace tenure::internal {

// The values of ephemerons whose keys a concurrent marking has not reached yet.
//
// The program may be using a key's header, so unlike the EphemeronTable this keeps a list for each block of
// the heap. It never rehashes, and its heads need no clearing: one counts only if its entry is of the same
// block.
class WaitingValues {
 public:
  explicit WaitingValues(Commitment& heap) : heads_(heap), regions_(heap) {}

  // Any thread may ask, with the region's lock.
  [[nodiscard]] bool has_keys_in_region_of(Address address) const { return regions_[address]; }

  // With the lock of the key's region.
  void add(const Object* key, Address value) {
    if (entries_.size() == none) os::fatal("more than %u ephemerons have unreachable keys", none);
    entries_.push_back({key, value, head_for(key)});
    regions_[key->start()] = true;
    heads_[key->start()] = static_cast<std::uint32_t>(entries_.size() - 1);
  }

  // Calls visit(value) for each that waits for the key.
  template <class Visit>
  void for_each_of(const Object* key, Visit visit) const {
    for (std::uint32_t index = head_for(key); index != none; index = entries_[index].next) {
      if (entries_[index].key == key) visit(entries_[index].value);
    }
  }

  void clear(Span heap) {
    entries_.clear();
    regions_.clear(heap);
  }
  void release() { entries_.reset(); }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  struct Entry {
    const Object* key;
    Address value;
    std::uint32_t next;
  };

  [[nodiscard]] std::uint32_t head_for(const Object* key) const {
    const std::uint32_t head = heads_[key->start()];
    return head < entries_.size() && (entries_[head].key->start() ^ key->start()) < block_size ? head : none;
  }

  SideTable<std::uint32_t, block_shift> heads_;
  SideTable<bool, region_shift> regions_;
  os::MappedVector<Entry> entries_;
};

}  // namespace tenure::internal
