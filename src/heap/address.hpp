// The vocabulary of the heap's internals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <tenure/detail/layout.hpp>
#include <tenure/detail/slot.hpp>

#include "os/units.hpp"

namespace tenure::internal {

using detail::Address;
using detail::address_of;
using detail::align_up;
using detail::FieldWord;
using detail::header_size;
using detail::load_relaxed;
using detail::max_inline_size;
using detail::region_shift;
using detail::region_size;
using detail::Slot;
using detail::store_relaxed;
using detail::WideWord;
using detail::word_size;

inline constexpr std::size_t field_size = sizeof(FieldWord::Bits);
inline constexpr bool has_narrow_fields = field_size < word_size;

constexpr std::size_t align_down(std::size_t value, std::size_t alignment) {
  return value & ~(alignment - 1);
}

constexpr std::size_t subtract_or_zero(std::size_t minuend, std::size_t subtrahend) {
  return minuend > subtrahend ? minuend - subtrahend : 0;
}

// A slot may hold a tag beside the address. The collector ignores it, and keeps it when it updates the slot.
TENURE_INLINE Address untagged(const void* word) { return address_of(word) & TENURE_ADDRESS_MASK; }
TENURE_INLINE void* retargeted(const void* word, Address target) {
  return reinterpret_cast<void*>(address_of(word) - untagged(word) + target);
}

// For a word that may point anywhere into an object.
TENURE_INLINE Address without_high_tag(Address word) {
  return word & (TENURE_ADDRESS_MASK | (word_size - 1));
}

// The addresses [begin, end).
struct Span {
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
  [[nodiscard]] bool contains(Address address) const { return address - begin < size(); }

  void fill(int byte) const { std::memset(reinterpret_cast<void*>(begin), byte, size()); }
};

}  // namespace tenure::internal
