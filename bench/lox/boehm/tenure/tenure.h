// The part of <tenure/tenure.h> that Lox uses, on the Boehm-Demers-Weiser collector, for one thread.
// Allocation is inline, a store has no barrier, and only an object with trailing storage has a header.
#ifndef BENCH_LOX_BOEHM_TENURE_H
#define BENCH_LOX_BOEHM_TENURE_H

// NOLINTBEGIN(readability-identifier-naming): the names are Tenure's
#include <gc/gc_tiny_fl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool tenure_start(const char* flags);
void tenure_stop(void);
const char* tenure_error(void);
bool tenure_collect(void);

// ---- Types ----

#define TENURE_ADDRESS_MASK UINT64_C(0x0000fffffffffff8)
#define TENURE_LENGTH_IN_HEADER SIZE_MAX

typedef struct tenure_encoding {
  uint64_t mask;
  uint64_t bits;
} tenure_encoding;

typedef struct tenure_slot {
  const char* name;
  size_t offset;
  tenure_encoding encoding;
  bool weak;
} tenure_slot;

typedef struct tenure_type_description {
  const char* name;
  size_t size;
  const tenure_slot* slots;
  size_t slot_count;
  size_t element_size;
  size_t length_offset;
  const tenure_slot* element_slots;
  size_t element_slot_count;
} tenure_type_description;

#define TENURE_MEMBER(type, member) .name = #member, .offset = offsetof(type, member)
#define SLOT_LIST(list, count, ...)           \
  .list = (const tenure_slot[]){__VA_ARGS__}, \
  .count = sizeof((tenure_slot[]){__VA_ARGS__}) / sizeof(tenure_slot)
#define TENURE_SLOTS(...) SLOT_LIST(slots, slot_count, __VA_ARGS__)
#define TENURE_ELEMENT_SLOTS(...) SLOT_LIST(element_slots, element_slot_count, __VA_ARGS__)

typedef struct tenure_type {
  size_t size;
  size_t element_size;
  int kind;
  bool has_weak_elements;
  size_t weak_offset;                   // within an element
  void* free_lists[GC_TINY_FREELISTS];  // by size in granules
} tenure_type;

tenure_type* tenure_type_new(const tenure_type_description* description);

// ---- Objects ----

void* boehm_allocate_slowly(tenure_type* type, size_t granules);

static inline void* boehm_allocate(tenure_type* type, size_t bytes) {
  const size_t granules = (bytes + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES;
  void** const block = granules < GC_TINY_FREELISTS ? (void**)type->free_lists[granules] : NULL;
  if (__builtin_expect(block == NULL, 0)) return boehm_allocate_slowly(type, granules);
  type->free_lists[granules] = *block;
  __builtin_prefetch(*block, 1);
  *block = NULL;
  return (void*)block;
}

static inline void* tenure_new(tenure_type* type) { return boehm_allocate(type, type->size); }

static inline void* tenure_new_sized(tenure_type* type, size_t length) {
  size_t* const header = boehm_allocate(type, sizeof length + type->size + (length * type->element_size));
  if (header == NULL) return NULL;
  *header = length;
  return header + 1;
}

static inline size_t tenure_length(const void* object) { return ((const size_t*)object)[-1]; }

// The value comes first, since it may allocate.
#define TENURE_STORE(slot, value)             \
  do {                                        \
    __typeof__(slot) tenure_value_ = (value); \
    (slot) = tenure_value_;                   \
  } while (0)

// ---- Roots ----

typedef struct tenure_roots tenure_roots;
typedef struct tenure_tracer tenure_tracer;
typedef size_t tenure_scope;

tenure_roots* tenure_add_roots(const char* name, void (*trace)(tenure_tracer* tracer, void* context),
                               void* context);
tenure_roots* tenure_add_global(const char* name, void* slot, const tenure_encoding* encoding);
void tenure_trace(tenure_tracer* tracer, void* slots, size_t count, const tenure_encoding* encoding);

tenure_scope tenure_scope_open(void);
void* tenure_local(void* object);
void tenure_scope_close(tenure_scope scope);

// ---- References ----

typedef struct tenure_reference tenure_reference;
typedef struct tenure_queue tenure_queue;
typedef enum tenure_strength { TENURE_WEAK } tenure_strength;

// Lox passes no queue and no attachment.
tenure_reference* tenure_reference_new(tenure_strength strength, void* referent, tenure_queue* queue,
                                       void* attachment);
void* tenure_reference_get(tenure_reference* reference);
// NOLINTEND(readability-identifier-naming)

#endif
