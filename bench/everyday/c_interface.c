/* The C interface. The twins are calloc and free, plain stores, and the tree of <search.h>. */
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <tenure/tenure.h>

#include "operation.h"

#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")
#define REPEAT                              \
  for (size_t n; (n = next_batch(1)) != 0;) \
    while (n-- > 0)

enum { few = 100, slots_moved = 1000 };

struct Cell {
  void* head;
  void* tail;
};

static void release(void* object, void* context) { USE(object != context); }
static void act(void* context) { USE(context); }

static tenure_type* cell_type(void (*destroy)(void*, void*)) {
  return tenure_type_new(&(tenure_type_description){
      .name = "cell",
      .size = sizeof(struct Cell),
      TENURE_SLOTS({TENURE_MEMBER(struct Cell, head)}, {TENURE_MEMBER(struct Cell, tail)}),
      .destroy = destroy});
}

static struct Cell* new_cell(void) { return tenure_new(cell_type(NULL)); }

static void** new_slots(size_t count) {
  const tenure_type_description slots = {
      .name = "slots", .element_size = sizeof(void*), TENURE_ELEMENT_SLOTS({.name = "slot"})};
  return (void**)tenure_new_sized(tenure_type_new(&slots), count);
}

/* ---- Allocation ---- */

static void allocate(tenure_type* type) { REPEAT USE(tenure_new(type)); }
static void allocate_plain(void) { allocate(cell_type(NULL)); }
static void allocate_destroyed(void) { allocate(cell_type(release)); }

static void allocate_cleaned(void) {
  tenure_type* const type = cell_type(NULL);
  REPEAT USE(tenure_cleaner_new(tenure_new(type), act, NULL));
}

static void allocate_bytes(size_t size) {
  tenure_type* const type = tenure_type_new(&(tenure_type_description){.name = "bytes", .element_size = 1});
  REPEAT USE(tenure_new_sized(type, size));
}
static void allocate_200(void) { allocate_bytes(200); }
static void allocate_4000(void) { allocate_bytes(4000); }
static void allocate_64k(void) { allocate_bytes(65536); }

static void calloc_bytes(size_t size) {
  REPEAT {
    void* const object = calloc(1, size);
    USE(object);
    free(object);
  }
}
static void calloc_cell(void) { calloc_bytes(sizeof(struct Cell)); }
static void calloc_200(void) { calloc_bytes(200); }
static void calloc_4000(void) { calloc_bytes(4000); }
static void calloc_64k(void) { calloc_bytes(65536); }

/* ---- Loads and stores ---- */

static void store(void) {
  struct Cell* const cell = new_cell();
  REPEAT TENURE_STORE(cell->head, (void*)cell);
}

static void store_plainly(void) {
  struct Cell cell;
  REPEAT {
    cell.head = &cell;
    USE(&cell);
  }
}

static void move(void) {
  void** const slots = new_slots(slots_moved + 1);
  REPEAT tenure_move((void*)slots, (void*)(slots + 1), slots_moved * sizeof *slots);
}

static void move_plainly(void) {
  static void* slots[slots_moved + 1];
  REPEAT USE(memmove((void*)slots, (void*)(slots + 1), slots_moved * sizeof *slots));
}

static void* no_slots[few];

static void overwrite(void) {
  void** const slots = new_slots(few);
  USE(no_slots);
  REPEAT tenure_note_changed(memcpy((void*)slots, (const void*)no_slots, sizeof no_slots));
}

static void overwrite_plainly(void) {
  static void* slots[few];
  USE(no_slots);
  REPEAT USE(memcpy((void*)slots, (const void*)no_slots, sizeof no_slots));
}

static void length(void) {
  void** const slots = new_slots(few);
  REPEAT USE(tenure_length((void*)slots));
}

static void hash(void) {
  const struct Cell* const cell = new_cell();
  REPEAT USE(tenure_identity_hash(cell));
}

static void load_plainly(void) {
  static struct Cell cell;
  USE(&cell);
  REPEAT USE(cell.head);
}

/* ---- Handles and references ---- */

static void make_handle(void) {
  struct Cell* const cell = new_cell();
  REPEAT tenure_handle_free(tenure_handle_new(TENURE_HANDLE_STRONG, cell));
}

static void get_handle(void) {
  tenure_handle* const handle = tenure_handle_new(TENURE_HANDLE_STRONG, new_cell());
  REPEAT USE(tenure_handle_get(handle));
  tenure_handle_free(handle);
}

static void make_local(void) {
  struct Cell* const cell = new_cell();
  REPEAT {
    const tenure_scope scope = tenure_scope_open();
    USE(tenure_local(cell));
    tenure_scope_close(scope);
  }
}

static void make_reference(void) {
  struct Cell* const cell = new_cell();
  REPEAT USE(tenure_reference_new(TENURE_WEAK, cell, NULL, NULL));
}

static void get_reference(void) {
  struct Cell* const cell = new_cell();
  tenure_reference* const reference = tenure_reference_new(TENURE_WEAK, cell, NULL, NULL);
  REPEAT USE(tenure_reference_get(reference));
  USE(cell);
}

static void get_from_map(void) {
  void** const keys = new_slots(few);
  tenure_weak_map* const map = tenure_weak_map_new();
  for (size_t index = 0; index < few; ++index) {
    TENURE_STORE(keys[index], (void*)new_cell());
    tenure_weak_map_put(map, keys[index], keys[0]);
  }
  REPEAT USE(tenure_weak_map_get(map, keys[n % few]));
}

static int compare(const void* left, const void* right) { return (left > right) - (left < right); }

static void get_from_tree(void) {
  static struct Cell keys[few];
  static void* tree;
  for (size_t index = 0; index < few; ++index) USE(tsearch(&keys[index], &tree, compare));
  REPEAT USE(tfind(&keys[n % few], &tree, compare));
}

const struct operation c_operations[] = {
    {"C: tenure_new", allocate_plain, calloc_cell},
    {"C: tenure_new, with destroy", allocate_destroyed, calloc_cell},
    {"C: tenure_new, with a cleaner", allocate_cleaned, calloc_cell},
    {"C: tenure_new_sized, 200 bytes", allocate_200, calloc_200},
    {"C: tenure_new_sized, 4,000 bytes", allocate_4000, calloc_4000},
    {"C: tenure_new_sized, 64 KiB", allocate_64k, calloc_64k},
    {"C: TENURE_STORE", store, store_plainly},
    {"C: tenure_move, 1,000 slots", move, move_plainly},
    {"C: tenure_note_changed, after 100 stores", overwrite, overwrite_plainly},
    {"C: tenure_length", length, load_plainly},
    {"C: tenure_identity_hash", hash, load_plainly},
    {"C: tenure_handle_new and free", make_handle, calloc_cell},
    {"C: tenure_handle_get", get_handle, load_plainly},
    {"C: tenure_local, in a scope", make_local, calloc_cell},
    {"C: tenure_reference_new", make_reference, calloc_cell},
    {"C: tenure_reference_get", get_reference, load_plainly},
    {"C: tenure_weak_map_get", get_from_map, get_from_tree},
    {NULL, NULL, NULL},
};
