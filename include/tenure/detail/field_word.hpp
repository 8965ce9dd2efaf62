// The word in which a Field keeps its pointer: 32 bits, unless Tenure was built with TENURE_WIDE_FIELDS.
//
// A narrow word counts steps of 4 bytes from `tenure_heap.field_base`, and so spans 16 GiB. The heap starts
// 1 GiB above that base, which leaves the low codes free:
//
//   0               null. The base itself is a page that faults.
//   below 2^28      a base class at an odd offset: its block's entry in a table, and its offset there
//   from 2^28 on    any other pointer
//
// Where stack words pin or own, only a whole address does, so no code may stay in a register while a
// collection can run. There codes are read afresh each time, and the optimiser is kept from seeing how a
// pointer and its code are related.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include <tenure/detail/layout.hpp>

namespace tenure::detail {

// Whether a T* is known to be a multiple of 4. Either answer is safe, so T need not be complete everywhere.
template <class T>
TENURE_INLINE constexpr bool is_always_aligned() {
  if constexpr (requires { sizeof(T); }) {
    return alignof(T) >= 4;
  } else {
    return false;
  }
}

class NarrowWord {
 public:
  using Bits = std::uint32_t;

  static constexpr unsigned shift = 2;
  static constexpr Bits first_aligned_code = Bits{1} << 28;

  // The first is null.
  static constexpr std::size_t unaligned_block_size = 512;
  using UnalignedBlocks = std::array<Address, first_aligned_code / unaligned_block_size>;
  static UnalignedBlocks unaligned_blocks;

  TENURE_INLINE static Bits encode(const void* pointer) {
    const Address code = std::rotr(address_of(opaque(pointer)) - tenure_heap.field_base, shift);
    if (code <= std::numeric_limits<Bits>::max()) [[likely]]
      return static_cast<Bits>(code);
    return pointer == nullptr ? 0 : encode_unaligned(pointer);
  }

  TENURE_INLINE static void* decode(Bits code) {
    if (code >= first_aligned_code) return decode_aligned(code);
    return opaque(
        reinterpret_cast<void*>(unaligned_blocks[code / unaligned_block_size] + code % unaligned_block_size));
  }

  // For the collector, which tests the result anyway: any other code gives an address below the heap.
  TENURE_INLINE static Address address_if_aligned(Bits code, Address base) {
    return base + (Address{code} << shift);
  }

  // For a pointer that is about to be followed, so that null may as well be the base.
  template <class T>
  TENURE_INLINE static void* decode_to_follow(Bits code) {
    return is_always_aligned<T>() ? decode_aligned(code) : decode(code);
  }

 private:
  template <class T>
  TENURE_INLINE static T* opaque(T* pointer) {
#ifdef TENURE_VISIBLE_ADDRESSES
    asm volatile("" : "+r"(pointer));
#endif
    return pointer;
  }

  TENURE_INLINE static void* decode_aligned(Bits code) {
    return opaque(reinterpret_cast<void*>(address_if_aligned(code, tenure_heap.field_base)));
  }

  // Stops the program unless the pointer is into an anchored object. Pure as far as its caller can tell.
  [[gnu::pure]] static Bits encode_unaligned(const void* pointer) noexcept;
};

class WideWord {
 public:
  using Bits = void*;

  TENURE_INLINE static Bits encode(const void* pointer) { return const_cast<void*>(pointer); }
  TENURE_INLINE static void* decode(Bits pointer) { return pointer; }
  TENURE_INLINE static Address address_if_aligned(Bits pointer, Address /*base*/) {
    return address_of(pointer);
  }
  template <class T>
  TENURE_INLINE static void* decode_to_follow(Bits pointer) {
    return pointer;
  }
};

#ifdef TENURE_WIDE_FIELDS
using FieldWord = WideWord;
#else
using FieldWord = NarrowWord;
#endif

}  // namespace tenure::detail
