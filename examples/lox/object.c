// Tells Tenure where each object keeps its pointers. It needs nothing else to trace them.
#include "object.h"

#include "error.h"

Types types;

#define POINTER(type, member) {TENURE_MEMBER(type, member)}
#define WEAK_POINTER(type, member) {TENURE_MEMBER(type, member), .weak = true}
#define VALUE(type, member) {TENURE_MEMBER(type, member), .encoding = value_encoding}

#define FIXED(type) .name = #type, .size = sizeof(type)
#define TRAILING(type, array)                                                                 \
  .name = #type, .size = offsetof(type, array), .element_size = sizeof *((type*)NULL)->array, \
  .length_offset = TENURE_LENGTH_IN_HEADER
#define DESCRIBE(...) allocated(tenure_type_new(&(tenure_type_description){__VA_ARGS__}))

void describe_types(void) {
  types.node =
      DESCRIBE(FIXED(Node), TENURE_SLOTS(VALUE(Node, value), POINTER(Node, first), POINTER(Node, second),
                                         POINTER(Node, third), POINTER(Node, next)));
  types.string = DESCRIBE(TRAILING(String, chars), TENURE_SLOTS(VALUE(String, global)));
  types.cell = DESCRIBE(FIXED(Cell), TENURE_SLOTS(VALUE(Cell, value)));
  types.closure = DESCRIBE(TRAILING(Closure, cells), TENURE_SLOTS(POINTER(Closure, function)),
                           TENURE_ELEMENT_SLOTS({.name = "cell"}));
  types.native = DESCRIBE(FIXED(Native));
  types.table = DESCRIBE(TRAILING(Table, entries),
                         TENURE_ELEMENT_SLOTS(POINTER(TableEntry, name), VALUE(TableEntry, value)));
  types.class = DESCRIBE(
      FIXED(Class), TENURE_SLOTS(POINTER(Class, name), POINTER(Class, superclass), POINTER(Class, methods)));
  types.instance =
      DESCRIBE(FIXED(Instance), TENURE_SLOTS(POINTER(Instance, class), POINTER(Instance, fields)));
  types.bound_method =
      DESCRIBE(FIXED(BoundMethod), TENURE_SLOTS(VALUE(BoundMethod, method), VALUE(BoundMethod, receiver)));
  types.weak_ref = DESCRIBE(FIXED(WeakRef), TENURE_SLOTS(POINTER(WeakRef, reference)));
  types.intern_table =
      DESCRIBE(TRAILING(InternTable, entries), TENURE_ELEMENT_SLOTS(WEAK_POINTER(InternEntry, string)));
}

void fail_out_of_memory(void) { runtime_error(current_line, "Out of memory."); }
