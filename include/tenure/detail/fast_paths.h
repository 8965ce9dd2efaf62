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

#include <tenure/detail/build_kind.h>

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

/* An *anchored* object never moves, and its extent is recorded in a map. That lets the collector find it from
 * a pointer to any of its bases, and find it when it is dead and has a destructor. */
#define TENURE_ANCHORED_HEADER (1U << 13)
#define TENURE_REGION_HAS_ANCHORS 0x08U

/* With the header. Larger objects take the slow path, and are anchored. */
#define TENURE_MAX_INLINE_SIZE 4096U

/* The bits of a slot that can be an object's address. The collector leaves the others, the tag, alone.
 * Linux maps nothing higher unless it is asked to, even where addresses have 52 or 57 bits. */
#define TENURE_ADDRESS_MASK UINT64_C(0x0000fffffffffff8)

/* All zero is a valid state: it sends every operation to its slow path, which attaches the thread. */
struct tenure_thread_context {
  /* The allocation buffer, already zeroed. A collector that wants the thread to stop sets `limit` to 0. */
  uintptr_t top;
  uintptr_t limit;
  /* Stores here need no card: the latest holes, where every object is new, or the whole heap while the next
   * collection is to be a full one. */
  volatile uintptr_t unwatched_low;
  volatile size_t unwatched_size;
  /* The heap's size, once the thread has stored in it. So one test tells that a Field is in the heap and that
   * the thread is attached. */
  size_t known_heap_size;
  /* The object that the thread began to build last, and a bit for each place in it that is known to be a
   * listed Field. A collection clears the bits. In case they were kept in a register, it also dirties the
   * object's cards. */
  uintptr_t building;
  uint64_t expected_fields;
  /* The stack on which Roots are sealed. */
  uintptr_t stack_low;
  size_t stack_size;
};

/* `size` is zero while there is no heap. */
struct tenure_heap_layout {
  uintptr_t base;
  size_t size;
  uintptr_t field_base; /* what narrow Fields count from */
  uint8_t* cards;
  uint8_t* region_flags;
  uint64_t* anchors;         /* a bit for each word */
  size_t inline_array_limit; /* objects with elements take the slow path from this size on */
};

extern __thread struct tenure_thread_context tenure_this_thread __attribute__((tls_model("initial-exec")));
extern struct tenure_heap_layout tenure_heap;

void tenure_anchor_slowly(uintptr_t start, size_t size);

/* Sets a bit for every word but the last. No other thread allocates in the same region. */
TENURE_INLINE void tenure_anchor(uintptr_t start, size_t size) {
  const size_t offset = start - tenure_heap.base;
  const size_t first = offset / 8 % 64;
  const size_t count = size / 8 - 1;
  const uint8_t flags =
      __atomic_load_n(&tenure_heap.region_flags[offset >> TENURE_REGION_SHIFT], __ATOMIC_RELAXED);
  if (__builtin_expect(first + count > 64 || (flags & TENURE_REGION_HAS_ANCHORS) == 0, 0)) {
    tenure_anchor_slowly(start, size);
  } else {
    uint64_t* const bits = &tenure_heap.anchors[offset / 512];
    __atomic_store_n(bits, __atomic_load_n(bits, __ATOMIC_RELAXED) | UINT64_MAX >> (64 - count) << first,
                     __ATOMIC_RELAXED);
  }
}

/* Where the header goes, if the payload is to be aligned. What that skips reads as fillers. */
TENURE_INLINE uintptr_t tenure_aligned_start(uintptr_t top, size_t alignment) {
  return ((top + TENURE_HEADER_SIZE + alignment - 1) & ~(alignment - 1)) - TENURE_HEADER_SIZE;
}

/* Null if the slow path has to decide. `size` includes the header. A type that is aligned to more than a word
 * is anchored. A caller that knows that its type is not passes false, and so compiles those steps away. */
TENURE_INLINE void* tenure_bump(const uint64_t* inline_header, size_t size, size_t alignment,
                                bool may_be_anchored) {
  const uint64_t header = __atomic_load_n(inline_header, __ATOMIC_ACQUIRE);
  const bool is_anchored = may_be_anchored && (header & TENURE_ANCHORED_HEADER) != 0;
  uintptr_t start = __atomic_load_n(&tenure_this_thread.top, __ATOMIC_RELAXED);
  if (is_anchored && alignment > TENURE_HEADER_SIZE) start = tenure_aligned_start(start, alignment);
  if (__builtin_expect(
          header == 0 || start + size > __atomic_load_n(&tenure_this_thread.limit, __ATOMIC_RELAXED), 0)) {
    return NULL;
  }
  __atomic_store_n(&tenure_this_thread.top, start + size, __ATOMIC_RELAXED);
  /* Most likely the next buffer, so that zeroing it does not wait for memory. */
  __builtin_prefetch((const void*)(start + (1U << TENURE_REGION_SHIFT)), 0, 2);
  *(uint64_t*)start = header;
  void* object = (void*)(start + TENURE_HEADER_SIZE);
  __asm__ volatile("" : "+r"(object) : : "memory"); /* the header is written before anything can collect */
  if (object == NULL) __builtin_unreachable();
  if (is_anchored) tenure_anchor(start, size);
  return object;
}

/* The same for an object that ends in `length` elements, and keeps that number at `length_offset`. */
TENURE_INLINE void* tenure_bump_with_elements(const uint64_t* inline_header, size_t fixed_size,
                                              size_t element_size, size_t length_offset, size_t length,
                                              size_t alignment, bool may_be_anchored) {
  const size_t size = TENURE_HEADER_SIZE + ((fixed_size + length * element_size + 7) & ~(size_t)7);
  if (length >= TENURE_MAX_INLINE_SIZE || size >= tenure_heap.inline_array_limit) return NULL;
  void* const object = tenure_bump(inline_header, size, alignment, may_be_anchored);
  if (object != NULL && element_size != 0)
    __builtin_memcpy((void*)((uintptr_t)object + length_offset), &length, sizeof length);
  return object;
}

TENURE_INLINE bool tenure_is_unwatched(const void* slot) {
  const size_t offset = (uintptr_t)slot - tenure_this_thread.unwatched_low;
  return offset < tenure_this_thread.unwatched_size;
}

/* A young collection does not trace old objects, so a store dirties the card (256 bytes of heap) that holds
 * the slot. No collection can start between the two. False unless the slot is in the heap's first `size`
 * bytes. */
TENURE_INLINE bool tenure_dirty_card(const void* slot, size_t size) {
  const size_t offset = (uintptr_t)slot - tenure_heap.base;
  if (__builtin_expect(offset >= size, 0)) return false;
  uint8_t* const cards = __atomic_load_n(&tenure_heap.cards, __ATOMIC_RELAXED);
  __atomic_store_n(&cards[offset >> TENURE_CARD_SHIFT], TENURE_DIRTY_CARD, __ATOMIC_RELAXED);
  return true;
}

/* For an attached thread. False if the slot is not in the heap. */
TENURE_INLINE bool tenure_barrier(const void* slot) { return tenure_dirty_card(slot, tenure_heap.size); }

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, readability-implicit-bool-conversion) */

#endif
