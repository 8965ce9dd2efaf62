// What the files of the shim ask of each other.
#ifndef BENCH_LOX_BOEHM_HOOKS_H
#define BENCH_LOX_BOEHM_HOOKS_H

#include <tenure/tenure.h>

void install_root_hook(void);
void install_weak_hook(void);

// Has each collection clear the weak elements of the object that follows `header`.
bool watch_weak_elements(const tenure_type* type, size_t* header);

#endif
