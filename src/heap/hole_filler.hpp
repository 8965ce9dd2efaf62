#pragma once

#include <atomic>

#include "heap/hole_list.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

// Bumps through the holes of one claimed region, from the lowest up.
//
// Below its top it leaves the region walkable: objects and fillers follow one another through every hole.
// That holds after each step, since the child of a fork may find it at any.
class HoleFiller {
 public:
  // `top` is kept elsewhere, so that inline code can advance it. Only new objects need zeroed memory.
  HoleFiller(Address& top, Space::Purpose purpose) : top_(top), zeroes_(purpose != Space::Purpose::copies) {}

  // What is left of the current hole.
  [[nodiscard]] Span room() const { return {top_, hole_end_}; }

  [[nodiscard]] TENURE_INLINE bool fits(std::size_t size, std::size_t alignment) const {
    return tenure_aligned_start(top_, alignment) + size <= hole_end_;
  }

  // Moves on to the first hole in which the object fits, giving up those before it. False if there is none,
  // or if that would give up more than `most_skipped` bytes.
  TENURE_INLINE bool find_room(const Space& space, std::size_t size, std::size_t alignment,
                               std::size_t most_skipped = region_size) {
    if (fits(size, alignment)) return true;
    std::size_t skipped = room().size();
    for (std::size_t index = next_hole_; index < holes_.size() && skipped <= most_skipped; ++index) {
      const Span hole = holes_[index];
      if (tenure_aligned_start(hole.begin, alignment) + size <= hole.end) {
        move_to(space, index);
        return true;
      }
      skipped += hole.size();
    }
    return false;
  }

  [[nodiscard]] bool is_at_last_hole() const { return next_hole_ == holes_.size(); }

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
  static constexpr std::size_t holes_fetched_ahead = 4;

  TENURE_INLINE void move_to(const Space& space, std::size_t index) {
    skip(space, room());
    for (; next_hole_ < index; ++next_hole_) skip(space, holes_[next_hole_]);
    const Span hole = holes_[next_hole_++];
    if (index + holes_fetched_ahead < holes_.size())
      __builtin_prefetch(Object::at(holes_[index + holes_fetched_ahead].begin), 1);
    if (must_zero_) zero(hole);
    end_step();
    store_relaxed(top_, hole.begin);
    hole_end_ = hole.end;
  }

  // Keeps the compiler from reordering the steps that a fork can cut between.
  static void end_step() { std::atomic_signal_fence(std::memory_order_seq_cst); }

  // A call would cost a hole of a few objects more than they do.
  TENURE_INLINE static void zero(Span hole) {
    if (hole.size() > 2 * smallest_object) return hole.fill(0);
    Span{hole.begin, hole.begin + smallest_object}.fill(0);
    Span{hole.end - smallest_object, hole.end}.fill(0);
  }

  TENURE_INLINE static void skip(const Space& space, Span unused) {
    if (unused.empty()) return;
    space.poison.lift({unused.begin, unused.begin + header_size});
    Object::fill(unused);
  }

  static void unpoison(const Space& space, Span span);

  Address& top_;
  Address hole_end_ = 0;
  Address region_ = 0;  // zero while it has none
  std::size_t next_hole_ = 0;
  const bool zeroes_;
  bool must_zero_ = false;
  HoleList holes_;
};

}  // namespace tenure::internal
