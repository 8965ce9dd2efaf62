// A weak reference is a disappearing link. A table's weak slots are cleared in one pass after marking, since
// a link for each would need a barrier on stores, and an entry in the collector's hash table.
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <stdlib.h>

#include "hooks.h"

// In malloc's memory, so it keeps nothing alive.
typedef struct WeakTable {
  const tenure_type* type;
  size_t* header;
  struct WeakTable* next;
} WeakTable;

static WeakTable* tables;

static void clear_dead_elements(const WeakTable* table) {
  const tenure_type* const type = table->type;
  char* const first_slot = (char*)(table->header + 1) + type->size + type->weak_offset;
  for (size_t i = 0; i < *table->header; i++) {
    void** const slot = (void**)(first_slot + (i * type->element_size));
    // A block starts on a granule, and its object at most a header later.
    const GC_word block = (GC_word)*slot & ~(GC_word)(GC_GRANULE_BYTES - 1);
    if (block != 0 && !GC_is_marked((void*)block)) *slot = NULL;
  }
}

static void on_collection_event(GC_EventType event) {
  if (event != GC_EVENT_RECLAIM_START) return;
  for (WeakTable** link = &tables; *link != NULL;) {
    WeakTable* const table = *link;
    if (GC_is_marked(table->header)) {
      clear_dead_elements(table);
      link = &table->next;
    } else {
      *link = table->next;
      free(table);
    }
  }
}

void install_weak_hook(void) { GC_set_on_collection_event(on_collection_event); }

bool watch_weak_elements(const tenure_type* type, size_t* header) {
  WeakTable* const table = malloc(sizeof *table);
  if (table == NULL) return false;
  table->type = type;
  table->header = header;
  table->next = tables;
  tables = table;
  return true;
}

struct tenure_reference {
  void* referent;
};

tenure_reference* tenure_reference_new(tenure_strength strength, void* referent, tenure_queue* queue,
                                       void* attachment) {
  (void)strength, (void)queue, (void)attachment;
  tenure_reference* const reference = GC_MALLOC_ATOMIC(sizeof *reference);
  if (reference == NULL) return NULL;
  reference->referent = referent;
  const int status = GC_general_register_disappearing_link(&reference->referent, GC_base(referent));
  return status == GC_SUCCESS ? reference : NULL;
}

void* tenure_reference_get(tenure_reference* reference) { return reference->referent; }
