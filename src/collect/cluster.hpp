#pragma once

#include <array>
#include <cstddef>

#include "collect/link.hpp"
#include "heap/object.hpp"

namespace tenure::internal {

// What one object leads to within its own region. A worker traces that at once and depth first: it has the
// region's lock and knows its flags, the memory is probably in the cache, and copies land beside their
// parents.
class Cluster {
 public:
  // Kept apart, so that the rest can live in registers.
  using Backlog = std::array<Link, 32>;

  Cluster(Address first, Backlog& backlog) : first_(first), backlog_(backlog) {}

  // False if it leads to another region, or there is no room.
  TENURE_INLINE bool try_add(Link link) {
    if ((link.target ^ first_) >= region_size) return false;
    __builtin_prefetch(Object::at(link.target - header_size));
    if (next_.target == 0) {
      next_ = link;
      return true;
    }
    if (size_ == backlog_.size()) return false;
    backlog_[size_++] = link;
    return true;
  }

  // The first that was added since the last call, or else the newest. False if there is none.
  TENURE_INLINE bool take(Link& link) {
    if (next_.target != 0) {
      link = next_;
      next_.target = 0;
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
