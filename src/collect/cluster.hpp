#pragma once

#include <array>
#include <cstddef>

#include "heap/address.hpp"

namespace tenure::internal {

// A slot, and the word in it.
struct Link {
  Slot slot;
  const void* word = nullptr;
};

// What one object leads to within its own region. A worker traces that at once and depth first: it has the
// region's lock and knows its kind, the memory is probably in the cache, and children land beside parents.
class Cluster {
 public:
  // Kept apart, so that the rest can live in registers.
  using Backlog = std::array<Link, 32>;

  Cluster(Address first, Backlog& backlog) : first_(first), backlog_(backlog) {}

  // False if it leads to another region, or there is no room.
  TENURE_INLINE bool try_add(Link link) {
    if ((address_of(link.word) ^ first_) >= region_size) return false;
    if (next_.word == nullptr) {
      next_ = link;
      return true;
    }
    if (size_ == backlog_.size()) return false;
    backlog_[size_++] = link;
    return true;
  }

  // The first that was added since the last call, or else the newest. False if there is none.
  TENURE_INLINE bool take(Link& link) {
    if (next_.word != nullptr) {
      link = next_;
      next_.word = nullptr;
      return true;
    }
    if (size_ == 0) return false;
    link = backlog_[--size_];
    return true;
  }

 private:
  const Address first_;
  Link next_;
  std::size_t size_ = 0;
  Backlog& backlog_;
};

}  // namespace tenure::internal
