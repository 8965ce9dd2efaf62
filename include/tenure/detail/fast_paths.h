/* Allocation and the write barrier, shared by the C and the C++ interface. Not for direct use.
 *
 * Each operation that gives an object an owner, or reads a weak pointer, first tests a word of the thread's
 * context. A collector that wants the thread to stop sets those words to zero, which closes its *door*: see
 * src/threads/world.hpp. They are read afresh each time, through volatile or with relaxed atomics.
 *
 * A thread may also be stopped at any instruction after the test. Its registers then own, and the cards that
 * they point at are dirtied. So an operation keeps in registers what it is still working on. */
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

#if defined(__SANITIZE_THREAD__)
#define TENURE_DETECTS_RACES
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TENURE_DETECTS_RACES
#endif
#endif

#define TENURE_HEADER_SIZE 8U
#define TENURE_REGION_SHIFT 15U
#define TENURE_CARD_SHIFT 6U
#define TENURE_DIRTY_CARD 1U

/* An *anchored* object never moves, and its extent is recorded in a map. That lets the collector find it from
 * a pointer to any of its bases, and find it when it is dead and has a destructor. */
#define TENURE_ANCHORED_HEADER (1U << 13)
#define TENURE_REGION_HAS_ANCHORS 0x08U
#define TENURE_REGION_IS_YOUNG 0x04U
#define TENURE_REGION_IS_IN_RUN 0x02U
#define TENURE_REGION_IS_IN_USE 0x01U

/* An object with elements keeps their number in a word of its own, or else in the upper half of its header.
 * The identity hash, whose place that is, then takes the object's last bytes. */
#define TENURE_LENGTH_IN_HEADER SIZE_MAX
#define TENURE_HEADER_HAS_LENGTH (1U << 8)
#define TENURE_HASH_SIZE 4U

/* With the header. Larger objects take the slow path, and are anchored. */
#define TENURE_MAX_INLINE_SIZE 4096U

/* The bits of a slot that can be an object's address. The collector leaves the others, the tag, alone.
 * Linux maps nothing higher unless it is asked to, even where addresses have 52 or 57 bits. */
#define TENURE_ADDRESS_MASK UINT64_C(0x0000fffffffffff8)

/* All zero is a valid state: it sends every operation to its slow path, which attaches the thread. */
struct tenure_thread_context {
  /* The allocation buffer, already zeroed. */
  uintptr_t top;
  uintptr_t limit;
  /* Stores here need no card: the latest holes, where every object is new, or the whole heap while the next
   * collection is to be a full one. */
  volatile uintptr_t unwatched_low;
  volatile size_t unwatched_size;
  /* The heap's size, once the thread has stored in it. So one test tells that a Field is in the heap and that
   * the door is open. */
  volatile size_t known_heap_size;
  /* The object that the thread began to build last, and a bit for each place in it that is known to be a
   * listed Field. A collection clears the bits. In case they were kept in a register, it also dirties the
   * object's cards. */
  uintptr_t building;
  uint64_t expected_fields;
  /* The part of the stack on which inline code seals and sets Roots. */
  uintptr_t stack_low;
  volatile size_t stack_size;
  bool is_attached;
  /* Anchored objects may hold memory or descriptors. After this many more, the slow path looks at those. */
  int32_t anchors_left;
};

/* `size` is zero while there is no heap. */
struct tenure_heap_layout {
  uintptr_t base;
  size_t size;
  uintptr_t field_base; /* what narrow Fields count from */
  uint8_t* cards;
  uint8_t* dirty_regions;
  uint8_t* region_flags;
  uint64_t* anchors;         /* a bit for each word */
  const uint64_t* reached;   /* the same; null unless Old is being marked */
  size_t inline_array_limit; /* objects with elements take the slow path from this size on */
  bool may_be_in_mid_change; /* throughout a pause in which some thread has not parked */
  bool has_dead_to_clear;    /* some weak pointers name objects that are known to be dead */
};

/* A place in the program's code that allocates. It is only a hint: see src/heap/sites.hpp. */
struct tenure_site {
  uint64_t bar; /* all ones sends its objects to the slow path, which puts them with others that last */
  int64_t score;
};

extern __thread struct tenure_thread_context tenure_this_thread __attribute__((tls_model("initial-exec")));
extern struct tenure_heap_layout tenure_heap;

/* How inline code names the context. A compiler may keep its address in a register, even across a switch
 * after which a fiber runs on another thread. Only its offset from the thread pointer is the same for all. */
#if defined(TENURE_BUILDING_LIBRARY) || (defined(__x86_64__) && !defined(__clang__))
#define TENURE_THREAD tenure_this_thread
#else
TENURE_INLINE uintptr_t tenure_context_offset(void) {
  uintptr_t offset;
#ifdef __x86_64__
  __asm__("mov {tenure_this_thread@gottpoff(%%rip), %0|%0, [rip + tenure_this_thread@gottpoff]}"
          : "=r"(offset));
#else
  __asm__("adrp %0, :gottprel:tenure_this_thread; ldr %0, [%0, #:gottprel_lo12:tenure_this_thread]"
          : "=r"(offset));
#endif
  return offset;
}

/* The operand, which any call may change, has it read again after each. */
TENURE_INLINE uintptr_t tenure_thread_pointer(void) {
  uintptr_t pointer;
#ifdef __x86_64__
  __asm__("mov {%%fs:0, %0|%0, fs:[0]}" : "=r"(pointer) : "m"(tenure_heap.size));
#else
  __asm__("mrs %0, tpidr_el0" : "=r"(pointer) : "m"(tenure_heap.size));
#endif
  return pointer;
}

#if defined(__x86_64__) && !defined(TENURE_DETECTS_RACES) /* the sanitizer knows no segments */
#define TENURE_THREAD \
  (*(struct tenure_thread_context __attribute__((address_space(257)))*)tenure_context_offset())
#else
#define TENURE_THREAD (*(struct tenure_thread_context*)(tenure_thread_pointer() + tenure_context_offset()))
#endif
#endif

/* Moves the buffer to a later hole of its region. Returns its new top, or zero if there is more to do. */
uintptr_t tenure_next_hole(size_t size);
void tenure_anchor_slowly(uintptr_t start, size_t size);

/* The result is in a register or on the stack, in this very form, up to its last tenure_keep. */
TENURE_INLINE uintptr_t tenure_hold(const volatile void* pointer) {
  uintptr_t address = (uintptr_t)pointer;
  __asm__ volatile("" : "+r"(address));
  return address;
}
TENURE_INLINE void tenure_keep(uintptr_t word) { __asm__ volatile("" : : "r"(word)); }

/* Before an owner is dropped. A blocked thread takes no part in a collection, so this is how ThreadSanitizer
 * learns that the thread's use of an object comes before its destructor and the reuse of its memory.
 *
 * And after the library has stored in a slot, since it may have been built without the sanitizer. */
#ifdef TENURE_DETECTS_RACES
void __tsan_release(void* key); /* NOLINT(bugprone-reserved-identifier) */
TENURE_INLINE void tenure_before_drop(void) { __tsan_release(&tenure_this_thread); }
void __tsan_write1(void* address); /* NOLINT(bugprone-reserved-identifier) */
TENURE_INLINE void tenure_after_slow_store(void* slot) { __tsan_write1(slot); }
#else
TENURE_INLINE void tenure_before_drop(void) {}
TENURE_INLINE void tenure_after_slow_store(void* slot) { (void)slot; }
#endif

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

/* Another for each copy of this function that is inlined, which no static variable can be. */
TENURE_INLINE struct tenure_site* tenure_this_site(void) {
  struct tenure_site* site;
  __asm__ volatile __inline__(
      ".pushsection .bss.tenure_sites, \"aw\", %%nobits; .balign 16; .Ltenure_site%=: .zero 16; .popsection;"
#ifdef __x86_64__
      "lea {.Ltenure_site%=(%%rip), %0|%0, [rip + .Ltenure_site%=]}"
#else
      "adrp %0, .Ltenure_site%=; add %0, %0, :lo12:.Ltenure_site%="
#endif
      : "=r"(site));
  return site;
}

/* Where the header goes, if the payload is to be aligned. What that skips reads as fillers. */
TENURE_INLINE uintptr_t tenure_aligned_start(uintptr_t top, size_t alignment) {
  return ((top + TENURE_HEADER_SIZE + alignment - 1) & ~(alignment - 1)) - TENURE_HEADER_SIZE;
}

/* What a type's new objects start with. Zero while they must take the slow path. */
TENURE_INLINE uint64_t tenure_header_of(const uint64_t* inline_header) {
  return __atomic_load_n(inline_header, __ATOMIC_ACQUIRE);
}

/* Null if the slow path has to decide. `size` includes the header. A type that is aligned to more than a word
 * is anchored. A caller that knows that its type is not passes false, and so compiles those steps away.
 *
 * Until the header is written, the memory reads as fillers, and so does a `length` that is small enough. */
TENURE_INLINE void* tenure_bump_with_length(const struct tenure_site* site, uint64_t header, size_t size,
                                            size_t alignment, bool may_be_anchored, size_t length_offset,
                                            const size_t* length) {
  if (__builtin_expect(header <= site->bar, 0)) return NULL;
  const bool is_anchored = may_be_anchored && (header & TENURE_ANCHORED_HEADER) != 0;
  const size_t most_padding =
      is_anchored && alignment > TENURE_HEADER_SIZE ? alignment - TENURE_HEADER_SIZE : 0;
  uintptr_t start = __atomic_load_n(&TENURE_THREAD.top, __ATOMIC_RELAXED);
  if (most_padding != 0) start = tenure_aligned_start(start, alignment);
  if (__builtin_expect(start + size > __atomic_load_n(&TENURE_THREAD.limit, __ATOMIC_RELAXED), 0)) {
    start = tenure_next_hole(size + most_padding);
    if (start == 0) return NULL;
    if (most_padding != 0) start = tenure_aligned_start(start, alignment);
  }
  if (is_anchored && __builtin_expect(--TENURE_THREAD.anchors_left < 0, 0)) return NULL;
  __atomic_store_n(&TENURE_THREAD.top, start + size, __ATOMIC_RELAXED);
  /* Most likely the next buffer, so that zeroing it does not wait for memory. */
  __builtin_prefetch((const void*)(start + (1U << TENURE_REGION_SHIFT)), 0, 2);
  void* object = (void*)(start + TENURE_HEADER_SIZE);
  if (length != NULL && length_offset == TENURE_LENGTH_IN_HEADER) {
    header |= (uint64_t)*length << 32;
  } else if (length != NULL) {
    __builtin_memcpy((void*)((uintptr_t)object + length_offset), length, sizeof *length);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  }
  *(uint64_t*)start = header;
  __asm__ volatile("" : "+r"(object) : : "memory"); /* the header is written before the rest */
  if (object == NULL) __builtin_unreachable();
  if (is_anchored) tenure_anchor(start, size);
  return object;
}

TENURE_INLINE void* tenure_bump(const struct tenure_site* site, uint64_t header, size_t size,
                                size_t alignment, bool may_be_anchored) {
  return tenure_bump_with_length(site, header, size, alignment, may_be_anchored, 0, NULL);
}

/* With the header, and in whole words. */
TENURE_INLINE size_t tenure_size_with_elements(size_t fixed_size, size_t element_size, size_t length_offset,
                                               size_t length) {
  const size_t hash_size = length_offset == TENURE_LENGTH_IN_HEADER ? TENURE_HASH_SIZE : 0;
  return TENURE_HEADER_SIZE + ((fixed_size + length * element_size + hash_size + 7) & ~(size_t)7);
}

/* For an object that ends in `length` elements, and keeps that number at `length_offset`. */
TENURE_INLINE void* tenure_bump_with_elements(const struct tenure_site* site, uint64_t header,
                                              size_t fixed_size, size_t element_size, size_t length_offset,
                                              size_t length, size_t alignment, bool may_be_anchored) {
  const size_t size = tenure_size_with_elements(fixed_size, element_size, length_offset, length);
  if (length >= TENURE_MAX_INLINE_SIZE || size >= tenure_heap.inline_array_limit) return NULL;
  return tenure_bump_with_length(site, header, size, alignment, may_be_anchored, length_offset,
                                 element_size != 0 ? &length : NULL);
}

/* The two halves of a header are written apart, and so they are read. */
typedef uint32_t __attribute__((may_alias)) tenure_half;

size_t tenure_length_slowly(const void* object);

TENURE_INLINE size_t tenure_length_of(const void* object) {
  const tenure_half* const header = (const tenure_half*)((uintptr_t)object - TENURE_HEADER_SIZE);
  const bool has_length = (__atomic_load_n(header, __ATOMIC_RELAXED) & TENURE_HEADER_HAS_LENGTH) != 0;
  return __builtin_expect(has_length, 1) ? header[1] : tenure_length_slowly(object);
}

/* Zero unless the object has an identity hash, and that is in the word before this pointer. */
TENURE_INLINE uint32_t tenure_hash_in_header(const void* object) {
  const size_t offset = (uintptr_t)object - tenure_heap.base;
  if (offset >= tenure_heap.size || offset % 8 != 0) return 0;
  const uint8_t flags =
      __atomic_load_n(&tenure_heap.region_flags[offset >> TENURE_REGION_SHIFT], __ATOMIC_RELAXED);
  const unsigned telling = TENURE_REGION_IS_IN_USE | TENURE_REGION_IS_IN_RUN | TENURE_REGION_HAS_ANCHORS;
  if ((flags & telling) != TENURE_REGION_IS_IN_USE) return 0;
  const tenure_half* const header = (const tenure_half*)((uintptr_t)object - TENURE_HEADER_SIZE);
  if ((__atomic_load_n(header, __ATOMIC_RELAXED) & TENURE_HEADER_HAS_LENGTH) != 0) return 0;
  const uint32_t hash = __atomic_load_n(header + 1, __ATOMIC_ACQUIRE);
  return TENURE_THREAD.stack_size != 0 ? hash : 0; /* last, since a pause may borrow its place */
}

/* A young collection does not trace old objects, so a store dirties the card (64 bytes of heap) that holds
 * the slot. A concurrent marking learns of the store from the same card. False unless the slot is in the
 * heap's first `size` bytes. */
TENURE_INLINE bool tenure_dirty_card(uintptr_t slot, size_t size) {
  const size_t offset = slot - tenure_heap.base;
  if (__builtin_expect(offset >= size, 0)) return false;
  /* Stores leave the processor in order, so one that misses the cache holds up all that follow. */
  __builtin_prefetch((const void*)slot, 1);
  __builtin_prefetch(&tenure_heap.cards[offset >> TENURE_CARD_SHIFT], 1);
  __atomic_store_n(&tenure_heap.cards[offset >> TENURE_CARD_SHIFT], TENURE_DIRTY_CARD, __ATOMIC_RELAXED);
  /* Tested first, since all threads share these few cache lines. */
  uint8_t* const region = &tenure_heap.dirty_regions[offset >> TENURE_REGION_SHIFT];
  if (__builtin_expect(__atomic_load_n(region, __ATOMIC_RELAXED) == 0, 0))
    __atomic_store_n(region, TENURE_DIRTY_CARD, __ATOMIC_RELAXED);
  return true;
}

/* Whether a collection has to learn of a pointer to this: it may be young, or a marking has not reached it.
 */
TENURE_INLINE bool tenure_is_news(uintptr_t target) {
  const size_t offset = target - TENURE_HEADER_SIZE - tenure_heap.base;
  if (offset >= tenure_heap.size) return false;
  const uint8_t flags =
      __atomic_load_n(&tenure_heap.region_flags[offset >> TENURE_REGION_SHIFT], __ATOMIC_RELAXED);
  if ((flags & TENURE_REGION_IS_YOUNG) != 0) return true;
  const uint64_t* const reached = __atomic_load_n(&tenure_heap.reached, __ATOMIC_RELAXED);
  return reached != NULL && flags != 0 &&
         (__atomic_load_n(&reached[offset / 512], __ATOMIC_RELAXED) >> offset / 8 % 64 & 1) == 0;
}

/* The write barrier has two steps. After the first, the door is open and nothing more is needed. */
TENURE_INLINE bool tenure_is_unwatched(uintptr_t slot) {
  return slot - TENURE_THREAD.unwatched_low < TENURE_THREAD.unwatched_size;
}

/* False if the door is closed, or the slot is not in the heap. */
TENURE_INLINE bool tenure_watch_store(uintptr_t slot, uintptr_t target) {
  if (__builtin_expect(slot - tenure_heap.base >= TENURE_THREAD.known_heap_size, 0)) return false;
  if (tenure_is_news(target)) tenure_dirty_card(slot, SIZE_MAX);
  return true;
}

typedef uint64_t __attribute__((may_alias)) tenure_whole_slot;

void tenure_note_store_slowly(uintptr_t slot, uint64_t word);

/* The barrier for a runtime's own slot, which comes after the store. So it holds the word until then. */
TENURE_INLINE void tenure_barrier_after(const void* slot, uint64_t word) {
  __asm__ volatile("" : : "m"(*(const char(*)[8])slot));
  tenure_before_drop();
  if (!tenure_is_unwatched((uintptr_t)slot) &&
      !tenure_watch_store((uintptr_t)slot, word & TENURE_ADDRESS_MASK) &&
      (uintptr_t)slot - tenure_heap.base < tenure_heap.size)
    tenure_note_store_slowly((uintptr_t)slot, word);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  tenure_keep(word);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, readability-implicit-bool-conversion) */

#endif
