#pragma once

#include <algorithm>
#include <cstddef>

#include "heap/address.hpp"
#include "os/mapping.hpp"

namespace tenure::internal {

// One Entry, initially zero, for every 2^shift bytes of the heap.
template <class Entry, unsigned shift>
class SideTable {
 public:
  static constexpr std::size_t granule = std::size_t{1} << shift;

  explicit SideTable(Span heap)
      : entries_((heap.size() >> shift) * sizeof(Entry)),
        origin_(entries_.address() - (heap.begin >> shift) * sizeof(Entry)) {
    entries_.prefer_huge_pages();
  }

  Entry& operator[](Address address) const {
    return *reinterpret_cast<Entry*>(origin_ + (address >> shift) * sizeof(Entry));
  }

  [[nodiscard]] Entry* entries() const { return entries_.as<Entry>(); }

  // `span` is a whole number of granules.
  void clear(Span span) const {
    Span{address_of(&(*this)[span.begin]), address_of(&(*this)[span.end])}.fill(0);
  }

  void copy_from(const SideTable& other, Span span) const {
    std::copy(&other[span.begin], &other[span.end], &(*this)[span.begin]);
  }

  // Gives back the pages that have entries only for `span`. Those entries do not matter, or are zero.
  void release(Span span) const {
    os::discard_whole_pages(address_of(&(*this)[span.begin]), (span.size() >> shift) * sizeof(Entry));
  }

  // Clears all, and gives the memory back.
  void discard() { entries_.discard(); }

 private:
  os::Mapping entries_;
  Address origin_;  // where the entry for address 0 would be
};

}  // namespace tenure::internal
