#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "heap/address.hpp"
#include "heap/commitment.hpp"
#include "os/mapping.hpp"

namespace tenure::internal {

// One Entry, initially zero, for every 2^shift bytes of the heap, as far as that has ever been used.
template <class Entry, unsigned shift>
class SideTable {
 public:
  static constexpr std::size_t granule = std::size_t{1} << shift;

  explicit SideTable(Commitment& commitment, Commitment::Use use = Commitment::Use::sparse)
      : entries_(&commitment.add_table(sizeof(Entry), shift, use)),
        origin_(entries_->address() - (commitment.heap().begin >> shift) * sizeof(Entry)) {}
  SideTable(const SideTable&) = delete;
  SideTable& operator=(const SideTable&) = delete;

  Entry& operator[](Address address) const {
    return *reinterpret_cast<Entry*>(origin_ + (address >> shift) * sizeof(Entry));
  }

  [[nodiscard]] Entry* entries() const { return reinterpret_cast<Entry*>(entries_->address()); }

  // `span` is a whole number of granules.
  void clear(Span span) const {
    Span{address_of(&(*this)[span.begin]), address_of(&(*this)[span.end])}.fill(0);
  }

  void copy_from(const SideTable& other, Span span) const {
    std::copy(&other[span.begin], &other[span.end], &(*this)[span.begin]);
  }

  void swap(SideTable& other) noexcept {
    std::swap(entries_, other.entries_);
    std::swap(origin_, other.origin_);
  }

  // Gives back the pages that have entries only for `span`. Those entries do not matter, or are zero.
  void release(Span span) const {
    os::discard_whole_pages(address_of(&(*this)[span.begin]), (span.size() >> shift) * sizeof(Entry));
  }

  // Clears all, and gives the memory back.
  void discard() { os::discard(entries_->address(), entries_->committed()); }

 private:
  const os::Reservation* entries_;
  Address origin_;  // where the entry for address 0 would be
};

}  // namespace tenure::internal
