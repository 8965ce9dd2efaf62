// Without prefetching, a collection is one cache miss after another.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "heap/card_table.hpp"
#include "heap/object.hpp"

namespace tenure::internal {

// How far ahead to fetch for the time that memory takes to answer: in objects, and in bytes of a linear walk.
inline constexpr std::size_t prefetch_depth = 16;
inline constexpr std::size_t stream_prefetch_distance = 1024;

// Only as far as the second-level cache, which can wait for many more at once than loads can.
TENURE_INLINE void prefetch_far(const void* address) { __builtin_prefetch(address, 0, 2); }

// The first words, which may straddle two cache lines.
TENURE_INLINE void prefetch_object(Address start) {
  __builtin_prefetch(Object::at(start));
  __builtin_prefetch(Object::at(start + 3 * word_size));
}

// What was allocated or copied together tends to be reached together, in either direction.
TENURE_INLINE void prefetch_around(Address address) {
  __builtin_prefetch(Object::at(address - stream_prefetch_distance));
  __builtin_prefetch(Object::at(address + stream_prefetch_distance));
}

// What an object leads to in its region was mostly made just before it. This learns how far back that goes.
class Neighbourhood {
 public:
  // A trace has got from one object to another in its region. It forgets a long way a line at a time.
  TENURE_INLINE void note(Address from, Address to) {
    const std::size_t lines = align_up(subtract_or_zero(from, to), cache_line_size) / cache_line_size;
    lines_ = std::max(std::min(lines, most_lines), subtract_or_zero(lines_, 1));
  }

  TENURE_INLINE void prefetch(Address payload) const {
    prefetch_object(payload - header_size);
    for (std::size_t line = 1; line <= lines_; ++line)
      __builtin_prefetch(Object::at(payload - line * cache_line_size));
  }

 private:
  static constexpr std::size_t most_lines = 8;  // from there on the processor follows by itself

  std::size_t lines_ = 0;
};

// Long stretches are left to the processor. Unless all of it is inlined, gcc sees no effect and drops the
// call.
TENURE_INLINE void prefetch_cards(const RegionCards& cards) {
  cards.for_each_stretch(
      [](Span stretch) __attribute__((always_inline)) { __builtin_prefetch(Object::at(stretch.begin)); });
}

// Where work waits while its object is fetched.
template <class Entry>
class PrefetchQueue {
 public:
  [[nodiscard]] bool empty() const { return entered_ == left_; }
  [[nodiscard]] bool full() const { return entered_ - left_ == prefetch_depth; }

  TENURE_INLINE void push(Entry entry) { entries_[entered_++ % prefetch_depth] = entry; }
  TENURE_INLINE Entry pop() { return entries_[left_++ % prefetch_depth]; }

 private:
  std::size_t entered_ = 0;
  std::size_t left_ = 0;
  std::array<Entry, prefetch_depth> entries_{};
};

// A marker's loop. Each entry waits in one queue while its mark is fetched, and in another while its object
// is.
//
//   take(entry)         gives the next, and starts to fetch its mark. False if there is none for now.
//   is_unmarked(entry)  if so, it starts to fetch the object
template <class Entry, class Take, class IsUnmarked, class Visit>
TENURE_INLINE void visit_prefetched(Take take, IsUnmarked is_unmarked, Visit visit) {
  PrefetchQueue<Entry> awaiting_mark;
  PrefetchQueue<Entry> awaiting_object;
  for (;;) {
    for (Entry entry{}; !awaiting_mark.full() && take(entry);) awaiting_mark.push(entry);
    if (!awaiting_mark.empty() && !awaiting_object.full()) {
      if (const Entry entry = awaiting_mark.pop(); is_unmarked(entry)) awaiting_object.push(entry);
    } else if (!awaiting_object.empty()) {
      visit(awaiting_object.pop());
    } else {
      return;
    }
  }
}

}  // namespace tenure::internal
