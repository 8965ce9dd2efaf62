// A Lox value is one NaN-boxed word. Arithmetic makes no NaN above 0xfff8000000000000, which frees these:
//
//   below fffc | ...                    a number
//         fffc | address | kind:3       an object; Tenure leaves both tags alone
//         fffd | 0..3                   nil, false, true, or no value at all
#ifndef LOX_VALUE_H
#define LOX_VALUE_H

#include <stdbool.h>
#include <stdint.h>

#include <tenure/tenure.h>

typedef uint64_t Value;

#define HIGH_TAG_MASK UINT64_C(0xffff000000000000)
#define OBJECT_TAG UINT64_C(0xfffc000000000000)
#define KIND_MASK UINT64_C(7)

#define NIL UINT64_C(0xfffd000000000000)
#define FALSE (NIL + 1)
#define TRUE (NIL + 2)
#define ABSENT (NIL + 3)  // an undefined global, a missing key, a statement that did not return

static const tenure_encoding value_encoding = {.mask = HIGH_TAG_MASK, .bits = OBJECT_TAG};

typedef enum Kind {
  KIND_STRING,
  KIND_CELL,
  KIND_CLOSURE,
  KIND_NATIVE,
  KIND_CLASS,
  KIND_INSTANCE,
  KIND_BOUND_METHOD,
  KIND_WEAK_REF,
} Kind;

typedef union NumberBits {
  double number;
  Value value;
} NumberBits;

static inline bool is_number(Value value) { return value < OBJECT_TAG; }
static inline double as_number(Value value) { return (NumberBits){.value = value}.number; }
static inline Value box_number(double number) { return (NumberBits){.number = number}.value; }

static inline bool is_truthy(Value value) { return value != NIL && value != FALSE; }
static inline Value box_bool(bool truth) { return truth ? TRUE : FALSE; }

static inline bool is_object(Value value) { return (value & HIGH_TAG_MASK) == OBJECT_TAG; }
static inline Kind kind_of(Value object) { return (Kind)(object & KIND_MASK); }
static inline void* as_object(Value value) { return (void*)(uintptr_t)(value & TENURE_ADDRESS_MASK); }
static inline Value box_object(Kind kind, const void* object) {
  return OBJECT_TAG | (uintptr_t)object | kind;
}

static inline bool is_kind(Value value, Kind kind) {
  return (value & (HIGH_TAG_MASK | KIND_MASK)) == (OBJECT_TAG | kind);
}

// Strings are interned, so only numbers need more than a comparison of words.
static inline bool are_equal(Value left, Value right) {
  return is_number(left) && is_number(right) ? as_number(left) == as_number(right) : left == right;
}

#endif
