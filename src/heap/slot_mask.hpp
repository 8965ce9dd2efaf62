#pragma once

#include <cstdint>

#include "heap/address.hpp"

namespace tenure::internal {

// Which of the first words of an object are slots.
class SlotMask {
 public:
  static constexpr std::size_t words = 64;

  constexpr SlotMask() = default;

  // Bit i says that word i is a slot.
  constexpr explicit SlotMask(std::uint64_t bits) : bits_(bits) {}

  // It tests each bit rather than count zeroes. The processor can then guess where the slots are, and follow
  // a pointer without waiting for the header, the type and the mask.
  template <class Visit>
  TENURE_INLINE void for_each_in(Slot word, Visit visit) const {
    for (std::uint64_t rest = bits_; rest != 0; rest >>= 1, ++word) {
      if ((rest & 1) != 0) visit(word);
    }
  }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace tenure::internal
