// Root callbacks, globals and local handles, which the collector meets through one hook.
#include <err.h>
#include <gc/gc.h>
#include <gc/gc_mark.h>
#include <stdlib.h>
#include <sysexits.h>

#include "hooks.h"

struct tenure_roots {
  void (*trace)(tenure_tracer* tracer, void* context);
  void* context;
  tenure_roots* next;
};

static tenure_roots* all_roots;
static GC_push_other_roots_proc push_thread_stacks;

static void** locals;
static size_t local_count;
static size_t local_capacity;

static void push_roots(void) {
  push_thread_stacks();
  for (const tenure_roots* roots = all_roots; roots != NULL; roots = roots->next)
    roots->trace(NULL, roots->context);
  tenure_trace(NULL, (void*)locals, local_count, NULL);
}

void install_root_hook(void) {
  push_thread_stacks = GC_get_push_other_roots();
  GC_set_push_other_roots(push_roots);
}

void tenure_trace(tenure_tracer* tracer, void* slots, size_t count, const tenure_encoding* encoding) {
  (void)tracer;
  for (size_t i = 0; i < count; i++) {
    const GC_word word = ((const GC_word*)slots)[i];
    if (encoding != NULL && (word & encoding->mask) != encoding->bits) continue;
    GC_word address = word & TENURE_ADDRESS_MASK;
    GC_push_all_eager(&address, &address + 1);
  }
}

tenure_roots* tenure_add_roots(const char* name, void (*trace)(tenure_tracer* tracer, void* context),
                               void* context) {
  (void)name;
  tenure_roots* const roots = malloc(sizeof *roots);
  if (roots == NULL) return NULL;
  *roots = (tenure_roots){trace, context, all_roots};
  all_roots = roots;
  return roots;
}

static void trace_global(tenure_tracer* tracer, void* slot) { tenure_trace(tracer, slot, 1, NULL); }

// Without its encoding, a word is taken for a pointer whatever its tags.
tenure_roots* tenure_add_global(const char* name, void* slot, const tenure_encoding* encoding) {
  (void)encoding;
  return tenure_add_roots(name, trace_global, slot);
}

tenure_scope tenure_scope_open(void) { return local_count; }

void* tenure_local(void* object) {
  if (local_count == local_capacity) {
    local_capacity = (2 * local_capacity) + 1;
    void** const larger = (void**)realloc((void*)locals, local_capacity * sizeof *locals);
    if (larger == NULL) errx(EX_SOFTWARE, "Out of memory.");
    locals = larger;
  }
  locals[local_count++] = object;
  return object;
}

void tenure_scope_close(tenure_scope scope) { local_count = scope; }
