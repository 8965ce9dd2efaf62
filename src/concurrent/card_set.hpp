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
  [[nodiscard]] std::size_t size() const { return regions_.size(); }  // in regions

  void add(const RegionCards& cards) {
    RegionCards::Bits& bits = enter(cards.region);
    for (std::size_t word = 0; word < bits.size(); ++word) bits[word] |= cards.bits[word];
  }

  // Enough for scanning these cards to cover that range of the object.
  void add(const Object* object, Span range) {
    if (!object->type().traces_in_slices()) return add(object->start());
    const Address end = std::min(range.end, object->extent().end);
    for (Address card = std::max(range.begin, object->start()); card < end;
         card = align_up(card + 1, card_size))
      add(card);
  }

  RegionCards take() {
    const Address region = regions_.pop_back();
    return {region, std::exchange(bits_[region], {})};
  }

  void clear() {
    while (!empty()) take();
  }

 private:
  void add(Address card) { RegionCards::set(enter(align_down(card, region_size)), card); }

  RegionCards::Bits& enter(Address region) {
    RegionCards::Bits& bits = bits_[region];
    std::uint64_t any = 0;  // comparing the arrays would call memcmp
    for (const std::uint64_t word : bits) any |= word;
    if (any == 0) regions_.push_back(region);
    return bits;
  }

  SideTable<RegionCards::Bits, region_shift> bits_;
  os::MappedVector<Address> regions_;
};

}  // namespace tenure::internal
