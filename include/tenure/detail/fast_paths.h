/* Allocation and the write barrier, shared by the C and the C++ interface. Not for direct use.
 *
 * State that a collection rewrites is volatile, or is used with relaxed atomics. A thread can be parked
 * inside malloc, across which optimisers believe memory unchanged, so it must not be kept in a register. */
#ifndef TENURE_DETAIL_FAST_PATHS_H
#define TENURE_DETAIL_FAST_PATHS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, readability-implicit-bool-conversion): this is C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TENURE_INLINE inline __attribute__((always_inline))
extern "C" {
#else
#define TENURE_INLINE static inline __attribute__((always_inline))
#endif

#define TENURE_HEADER_SIZE 8U
#define TENURE_REGION_SHIFT 15U
#define TENURE_CARD_SHIFT 8U
#define TENURE_DIRTY_CARD 1U
#define TENURE_NURSERY_REGION 0x81U
#define TENURE_YOUNG_REGION_BIT 0x80U

/* Larger objects stay where they are: copying them costs more than it saves. */
#define TENURE_MAX_MOVING_SIZE 4096U

/* The bits of a slot that can be an object's address. The collector leaves the others, the tag, alone.
 * Linux maps nothing higher unless it is asked to, even where addresses have 52 or 57 bits. */
#define TENURE_ADDRESS_MASK UINT64_C(0x0000fffffffffff8)

/* All zero is a valid state: it sends every operation to its slow path, which attaches the thread. */
struct tenure_thread_context {
  /* The allocation buffer, already zeroed. A collector that wants the thread to stop sets `limit` to 0. */
  uintptr_t top;
  uintptr_t limit;
  /* Any address in the Eden region that holds the buffer. A Field constructed there needs no attention. */
  volatile uintptr_t buffer_region;
  /* Stores here need no barrier: the stretch of Eden that the thread claimed last. */
  volatile uintptr_t unwatched_low;
  volatile size_t unwatched_size;
  /* The stack on which Roots are sealed. */
  uintptr_t stack_low;
  size_t stack_size;
};

/* `size` is zero while there is no heap. */
struct tenure_heap_layout {
  uintptr_t base;
  size_t size;
  uintptr_t field_base; /* what narrow Fields count from */
  uint8_t* region_kinds;
  uint8_t* cards;
  size_t inline_array_limit; /* objects with elements take the slow path from this size on */
};

extern __thread struct tenure_thread_context tenure_this_thread __attribute__((tls_model("initial-exec")));
extern struct tenure_heap_layout tenure_heap;

/* Null if the slow path has to decide. `size` includes the header. */
TENURE_INLINE void* tenure_bump(const uint64_t* inline_header, size_t size) {
  const uint64_t header = __atomic_load_n(inline_header, __ATOMIC_ACQUIRE);
  const uintptr_t start = __atomic_load_n(&tenure_this_thread.top, __ATOMIC_RELAXED);
  if (__builtin_expect(
          header == 0 || start + size > __atomic_load_n(&tenure_this_thread.limit, __ATOMIC_RELAXED), 0)) {
    return NULL;
  }
  __atomic_store_n(&tenure_this_thread.top, start + size, __ATOMIC_RELAXED);
  /* The next buffer, so that zeroing it does not wait for memory. */
  __builtin_prefetch((const void*)(start + (1U << TENURE_REGION_SHIFT)), 0, 2);
  *(uint64_t*)start = header;
  void* object = (void*)(start + TENURE_HEADER_SIZE);
  __asm__ volatile("" : "+r"(object) : : "memory"); /* the header is written before anything can collect */
  if (object == NULL) __builtin_unreachable();
  return object;
}

/* The same for an object that ends in `length` elements, and keeps that number at `length_offset`. */
TENURE_INLINE void* tenure_bump_with_elements(const uint64_t* inline_header, size_t fixed_size,
                                              size_t element_size, size_t length_offset, size_t length) {
  const size_t size = TENURE_HEADER_SIZE + ((fixed_size + length * element_size + 7) & ~(size_t)7);
  if (length >= TENURE_MAX_MOVING_SIZE || size >= tenure_heap.inline_array_limit) return NULL;
  void* const object = tenure_bump(inline_header, size);
  if (object != NULL && element_size != 0)
    __builtin_memcpy((void*)((uintptr_t)object + length_offset), &length, sizeof length);
  return object;
}

TENURE_INLINE uint8_t tenure_region_kind(size_t offset) {
  return __atomic_load_n(&tenure_heap.region_kinds[offset >> TENURE_REGION_SHIFT], __ATOMIC_RELAXED);
}

TENURE_INLINE bool tenure_is_unwatched(const void* slot) {
  const size_t offset = (uintptr_t)slot - tenure_this_thread.unwatched_low;
  return offset < tenure_this_thread.unwatched_size;
}

/* A young collection does not trace Old, so a store dirties the card (256 bytes of heap) that holds the slot.
 * No collection can start between the two. False if the slot is not in the heap. */
TENURE_INLINE bool tenure_remember(const void* slot) {
  const size_t offset = (uintptr_t)slot - tenure_heap.base;
  if (__builtin_expect(offset >= tenure_heap.size, 0)) return false;
  if (tenure_region_kind(offset) == TENURE_NURSERY_REGION) return true;
  uint8_t* const cards = __atomic_load_n(&tenure_heap.cards, __ATOMIC_RELAXED);
  __atomic_store_n(&cards[offset >> TENURE_CARD_SHIFT], TENURE_DIRTY_CARD, __ATOMIC_RELAXED);
  return true;
}

TENURE_INLINE void tenure_barrier(const void* slot) {
  if (!tenure_is_unwatched(slot)) (void)tenure_remember(slot);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, readability-implicit-bool-conversion) */

#endif
