#include <gc/gc.h>

#include "hooks.h"

bool tenure_start(const char* flags) {
  (void)flags;
  // Lox runs on a thread of its own. The collector takes that for the only one, and has no other to stop.
  struct GC_stack_base stack;
  if (GC_get_stack_base(&stack) != GC_SUCCESS) return false;
  GC_set_stackbottom(NULL, &stack);
  // Recognising interior pointers in the heap pads each object by a byte, which doubles a two-word one.
  GC_set_all_interior_pointers(0);
  // Static data is left among the roots. Its size spaces the collections out, which gains more than the scan
  // costs.
  GC_INIT();
  GC_register_displacement(sizeof(size_t));  // past the length
  GC_start_mark_threads();
  install_root_hook();
  install_weak_hook();
  return true;
}

// The heap goes with the process.
void tenure_stop(void) {}

const char* tenure_error(void) { return "cannot find the bounds of the stack"; }

bool tenure_collect(void) {
  GC_gcollect();
  return true;
}
