#pragma once

#include <cstdint>

#include "heap/side_table.hpp"

namespace tenure::internal {

// Where Fields have been constructed lately. A word of the heap has one byte: a bit for each of its halves,
// and above those the epoch in which they were set.
class FieldNotes {
 public:
  explicit FieldNotes(Span heap) : notes_(heap) {}

  // Threads that add to one word at once may lose a note, which accuses nobody.
  void add(Address field) const {
    const unsigned found = load_relaxed(notes_[field]);
    store_relaxed(notes_[field],
                  static_cast<std::uint8_t>((is_current(found) ? found : epoch_) | bit_of(field)));
  }

  void remove(Address field) const {
    if (has(field))
      __atomic_fetch_and(&notes_[field], static_cast<std::uint8_t>(~bit_of(field)), __ATOMIC_RELAXED);
  }

  [[nodiscard]] bool has(Address field) const {
    const unsigned found = load_relaxed(notes_[field]);
    return is_current(found) && (found & bit_of(field)) != 0;
  }

  void clear() {
    epoch_ += epoch_step;
    if (epoch_ == 0) discard();
  }

  // Clears, and gives the memory back.
  void discard() {
    notes_.discard();
    epoch_ = epoch_step;
  }

 private:
  static constexpr std::uint8_t epoch_step = 4;

  static unsigned bit_of(Address field) { return field % word_size == 0 ? 1 : 2; }
  [[nodiscard]] bool is_current(unsigned note) const { return (note ^ epoch_) < epoch_step; }

  SideTable<std::uint8_t, 3> notes_;
  std::uint8_t epoch_ = epoch_step;
};

}  // namespace tenure::internal
