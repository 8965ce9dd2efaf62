#pragma once

#include <algorithm>
#include <utility>

#include "heap/card_table.hpp"
#include "heap/object.hpp"
#include "heap/side_table.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

// Parts of the heap to come back to. However often they are added, it stays small.
class CardSet {
 public:
  explicit CardSet(Commitment& heap) : bits_(heap) {}

  [[nodiscard]] bool empty() const { return regions_.empty(); }

  void add(const RegionCards& cards) {
    RegionCards::Bits& bits = bits_[cards.region];
    if (bits == RegionCards::Bits{}) regions_.push_back(cards.region);
    for (std::size_t word = 0; word < bits.size(); ++word) bits[word] |= cards.bits[word];
  }

  // Enough for scanning these cards to cover that range of the object.
  void add(const Object* object, Span range) {
    if (!object->type().traces_in_slices()) return add(RegionCards::of(object->start()));
    const Span extent = object->extent();
    const Address end = std::min(range.end, extent.end);
    for (Address card = std::max(range.begin, extent.begin); card < end; card = align_up(card + 1, card_size))
      add(RegionCards::of(card));
  }

  RegionCards take() {
    const Address region = regions_.pop_back();
    return {region, std::exchange(bits_[region], {})};
  }

  void clear() {
    while (!empty()) take();
  }

 private:
  SideTable<RegionCards::Bits, region_shift> bits_;
  os::MappedVector<Address> regions_;
};

}  // namespace tenure::internal
