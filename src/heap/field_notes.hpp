#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "heap/side_table.hpp"

namespace tenure::internal {

// Where Fields have been constructed lately: a bit for every 4 bytes of the heap.
class FieldNotes {
 public:
  explicit FieldNotes(Commitment& heap) : table(heap) {}

  // Threads that add to one byte at once may lose a note, which accuses nobody.
  void add(Address field) const {
    store_relaxed(table[field], static_cast<std::uint8_t>(load_relaxed(table[field]) | 1U << bit_of(field)));
  }

  void remove(Span span) const {
    for_each_byte(span, [&](Address piece, unsigned notes) {
      __atomic_fetch_and(&table[piece], static_cast<std::uint8_t>(~notes), __ATOMIC_RELAXED);
      return true;
    });
  }

  // The span's end if it has none.
  [[nodiscard]] Address first_in(Span span) const {
    Address first = span.end;
    for_each_byte(span, [&](Address piece, unsigned notes) {
      first = piece + static_cast<unsigned>(std::countr_zero(notes)) * spacing;
      return false;
    });
    return first;
  }

  SideTable<std::uint8_t, 5> table;

 private:
  static constexpr std::size_t spacing = 4;
  static constexpr std::size_t piece_size = 8 * spacing;

  static unsigned bit_of(Address field) { return field % piece_size / spacing; }

  // Calls visit(piece, notes) for each piece that has notes within `span`, for as long as that returns true.
  template <class Visit>
  void for_each_byte(Span span, Visit visit) const {
    unsigned mask = ~0U << bit_of(span.begin);
    for (Address piece = align_down(span.begin, piece_size); piece < span.end; piece += piece_size) {
      if (span.end - piece < piece_size) mask &= ~(~0U << (span.end - piece + spacing - 1) / spacing);
      if (const unsigned notes = load_relaxed(table[piece]) & mask; notes != 0 && !visit(piece, notes))
        return;
      mask = ~0U;
    }
  }
};

}  // namespace tenure::internal
