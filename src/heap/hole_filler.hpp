#pragma once

#include "heap/space.hpp"

namespace tenure::internal {

// Bumps through the holes of one claimed region, from the lowest up.
//
// Below its top it leaves the region walkable: objects and fillers follow one another through every hole.
// That holds after each step, since the child of a fork may find it at any.
class HoleFiller {
 public:
  // `top` is kept elsewhere, so that inline code can advance it. Only new objects need zeroed memory.
  HoleFiller(Address& top, Space::Purpose purpose)
      : top_(top), zeroes_(purpose == Space::Purpose::new_objects) {}

  // What is left of the current hole.
  [[nodiscard]] Span room() const { return {top_, hole_end_}; }

  [[nodiscard]] TENURE_INLINE bool fits(std::size_t size, std::size_t alignment) const {
    return tenure_aligned_start(top_, alignment) + size <= hole_end_;
  }

  // Moves on to the first hole in which the object fits, giving up those before it. False if there is none.
  bool find_room(const Space& space, std::size_t size, std::size_t alignment);

  [[nodiscard]] bool is_at_last_hole(const Space& space) const {
    return space.occupied().first_hole({hole_end_, region_end_}).empty();
  }

  // It must fit.
  TENURE_INLINE Object* bump(const Space& space, std::size_t size, std::size_t alignment) {
    const Address start = tenure_aligned_start(top_, alignment);
    if (space.poison.enabled()) [[unlikely]]
      unpoison(space, {top_, start + size});
    store_relaxed(top_, start + size);
    return Object::at(start);
  }

  // `from` is what Space::claim gave.
  void enter(Space& space, Address from);
  void leave(const Space& space);

  // In place of leave(), before a collection that finds the thread anywhere in an inline allocation. That may
  // go on as it would have: the region stays claimed, and only its finished objects are collected.
  void keep_region(const Space& space);

 private:
  static void unpoison(const Space& space, Span span);
  static void skip(const Space& space, Span unused);

  Address& top_;
  Address hole_end_ = 0;
  Address region_end_ = 0;  // zero while it has no region
  Address from_ = 0;
  bool zeroes_;
};

}  // namespace tenure::internal
