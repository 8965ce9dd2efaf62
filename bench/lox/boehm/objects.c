// Gives each type the cheapest kind of object that keeps its referents alive.
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <string.h>

#include "hooks.h"

static const GC_word whole_object = 0;

// The collector's own scan would not take a NaN-boxed word for a pointer. This one drops the tags first. It
// includes the first word, which links an object that is still on a free list.
static struct GC_ms_entry* mark_boxed(GC_word* block, struct GC_ms_entry* top, struct GC_ms_entry* limit,
                                      GC_word leading_words) {
  const size_t count = leading_words == whole_object ? GC_size(block) / sizeof *block : leading_words;
  for (size_t i = 0; i < count; i++) {
    void* const target = (void*)(block[i] & TENURE_ADDRESS_MASK);
    top = GC_MARK_AND_PUSH(target, top, limit, (void**)&block[i]);
  }
  return top;
}

typedef struct Survey {
  size_t strong_end;  // 0 if no slot is strong
  bool has_boxed;
  const tenure_slot* weak;
} Survey;

static Survey survey(const tenure_slot* slots, size_t count) {
  Survey found = {0};
  for (size_t i = 0; i < count; i++) {
    const size_t end = slots[i].offset + sizeof(GC_word);
    if (slots[i].weak) {
      found.weak = &slots[i];
    } else if (end > found.strong_end) {
      found.strong_end = end;
    }
    if (slots[i].encoding.mask != 0) found.has_boxed = true;
  }
  return found;
}

static int choose_kind(Survey fixed, Survey elements, size_t header_bytes) {
  if (fixed.strong_end == 0 && elements.strong_end == 0) return GC_I_PTRFREE;
  if (!fixed.has_boxed && !elements.has_boxed) return GC_I_NORMAL;
  // So the characters of a string are not scanned.
  const GC_word words =
      elements.strong_end != 0 ? whole_object : (header_bytes + fixed.strong_end) / sizeof(GC_word);
  return (int)GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark_boxed), words), 0, 1);
}

tenure_type* tenure_type_new(const tenure_type_description* description) {
  const Survey fixed = survey(description->slots, description->slot_count);
  const Survey elements = survey(description->element_slots, description->element_slot_count);
  tenure_type* const type = GC_MALLOC_UNCOLLECTABLE(sizeof *type);  // a root, for its free lists
  if (type == NULL) return NULL;
  type->size = description->size;
  type->element_size = description->element_size;
  type->kind = choose_kind(fixed, elements, type->element_size != 0 ? sizeof(size_t) : 0);
  type->has_weak_elements = elements.weak != NULL;
  type->weak_offset = elements.weak != NULL ? elements.weak->offset : 0;
  return type;
}

// These get no free list of their own, since the marker would not follow its links.
static void* allocate_unscanned(const tenure_type* type, size_t bytes) {
  void* const block = GC_MALLOC_ATOMIC(bytes);
  if (block == NULL) return NULL;
  memset(block, 0, bytes);
  return !type->has_weak_elements || watch_weak_elements(type, block) ? block : NULL;
}

void* boehm_allocate_slowly(tenure_type* type, size_t granules) {
  const size_t bytes = granules * GC_GRANULE_BYTES;
  if (type->kind == GC_I_PTRFREE) return allocate_unscanned(type, bytes);
  if (granules >= GC_TINY_FREELISTS) return GC_generic_malloc(bytes, type->kind);
  GC_generic_malloc_many(bytes, type->kind, &type->free_lists[granules]);
  return type->free_lists[granules] != NULL ? boehm_allocate(type, bytes) : NULL;
}
