#pragma once

#include "heap/address.hpp"
#include "os/sanitizers.hpp"

namespace tenure::internal {

template <class Word>
TENURE_UNINSTRUMENTED bool clear_word_if_names(typename Word::Bits* word, Address target) {
  typename Word::Bits bits = __atomic_load_n(word, __ATOMIC_RELAXED);
  return untagged(Word::decode(bits)) == target &&
         __atomic_compare_exchange_n(word, &bits, typename Word::Bits{}, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

// False if the slot holds something else by now. A thread that has woken in mid-pause may have reused its
// place, on a stack or in a union. It works whatever a sanitizer thinks of that place.
inline bool clear_if_names(Slot slot, Address target) {
  return slot.is_narrow() ? clear_word_if_names<detail::NarrowWord>(slot.word<detail::NarrowWord>(), target)
                          : clear_word_if_names<WideWord>(slot.word<WideWord>(), target);
}

}  // namespace tenure::internal
