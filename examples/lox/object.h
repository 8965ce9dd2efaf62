// The layout of every managed object.
//
// The heap runs with -XX:-ConservativeStacks, so that a stale word on the C stack never keeps a weak
// reference set. One rule follows: whatever is used after an allocation needs an owner, be it the value
// stack, a local handle or an object that has one. A C variable does not own, but even under tenure::moving
// it keeps its object in place, so an owned object never has to be reloaded.
#ifndef LOX_OBJECT_H
#define LOX_OBJECT_H

#include "node.h"
#include "value.h"

typedef struct String {
  Value global;  // the global variable of this name; the nodes that mention it keep it alive
  uint32_t hash;
  char chars[];
} String;

// A variable that a closure has captured. Programs see only its value.
typedef struct Cell {
  Value value;
} Cell;

typedef struct Closure {
  const Node* function;
  Cell* cells[];
} Closure;

typedef struct NativeDefinition {
  const char* name;
  int arity;
  Value (*function)(const Value* arguments);
} NativeDefinition;

typedef struct Native {
  const NativeDefinition* definition;
} Native;

typedef struct TableEntry {
  String* name;
  Value value;
} TableEntry;

typedef struct Table {
  size_t count;
  TableEntry entries[];  // a power of two of them
} Table;

typedef struct Class {
  String* name;
  struct Class* superclass;
  Table* methods;
} Class;

typedef struct Instance {
  Class* class;
  Table* fields;
} Instance;

typedef struct BoundMethod {
  Value method;
  Value receiver;
} BoundMethod;

typedef struct WeakRef {
  tenure_reference* reference;
  Kind kind;  // of the referent
} WeakRef;

typedef struct InternEntry {
  String* string;  // weak
  uint32_t hash;
  bool was_used;  // stays set when the string dies, so that probes go on past it
} InternEntry;

typedef struct InternTable {
  size_t used;
  InternEntry entries[];  // a power of two of them
} InternTable;

typedef struct Types {
  tenure_type *node, *string, *cell, *closure, *native, *table, *class, *instance, *bound_method, *weak_ref,
      *intern_table;
} Types;

extern Types types;

void describe_types(void);

_Noreturn void fail_out_of_memory(void);

// For the result of any Tenure call that can fail only for lack of memory.
static inline void* allocated(void* result) {
  if (result == NULL) fail_out_of_memory();
  return result;
}

static inline void* allocate(tenure_type* type) { return allocated(tenure_new(type)); }

static inline void* allocate_sized(tenure_type* type, size_t length) {
  return allocated(tenure_new_sized(type, length));
}

#endif
