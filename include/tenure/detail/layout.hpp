// The few facts about the heap's layout that inline code needs. src/heap/ has the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <tenure/detail/fast_paths.h>

namespace tenure::detail {

using Address = std::uintptr_t;

inline constexpr std::size_t word_size = 8;
inline constexpr std::size_t header_size = TENURE_HEADER_SIZE;
inline constexpr std::size_t max_alignment = 64;

inline constexpr unsigned region_shift = TENURE_REGION_SHIFT;
inline constexpr std::size_t region_size = std::size_t{1} << region_shift;
inline constexpr unsigned card_shift = TENURE_CARD_SHIFT;
inline constexpr std::size_t max_inline_size = TENURE_MAX_INLINE_SIZE;

// How many places, each as wide as a Field, the mask of a type describes.
inline constexpr std::size_t mask_length = 64;

// In the low half of a header until the constructor returns, for types that need to know. With the second,
// the library has work to do then.
inline constexpr std::uint32_t under_construction_bit = 1U << 9;
inline constexpr std::uint32_t watched_construction_bit = 1U << 10;

TENURE_INLINE Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }

TENURE_INLINE bool is_in_heap(const void* pointer) {
  return address_of(pointer) - tenure_heap.base < tenure_heap.size;
}

TENURE_INLINE constexpr std::size_t align_up(std::size_t value, std::size_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

// For state that another thread may be changing.
template <class T>
TENURE_INLINE std::remove_volatile_t<T> load_relaxed(const T& source) {
  return __atomic_load_n(&source, __ATOMIC_RELAXED);
}

template <class T, class Value>
TENURE_INLINE void store_relaxed(T& target, Value value) {
  __atomic_store_n(&target, value, __ATOMIC_RELAXED);
}

// The collector reads `value` behind the optimiser's back, so earlier stores to it must really happen.
template <class T>
TENURE_INLINE void commit_to_memory(const T& value) {
  asm volatile("" : : "m"(value));
}

}  // namespace tenure::detail
