#include "print.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "object.h"

// Whole numbers in full, and others with just enough digits to read back the same.
static void print_number(double number) {
  if (isnan(number)) {
    fputs("nan", stdout);  // printf would show a sign, which differs between processors
  } else if (number == trunc(number)) {
    printf("%.0f", number);
  } else {
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
      snprintf(text, sizeof text, "%.*g", digits, number);
      if (strtod(text, NULL) == number) break;
    }
    fputs(text, stdout);
  }
}

static void print_between(const char* prefix, const String* string, const char* suffix) {
  fputs(prefix, stdout);
  fwrite(string->chars, 1, tenure_length(string), stdout);
  fputs(suffix, stdout);
}

static void print_object(Value value) {
  const void* object = as_object(value);
  switch (kind_of(value)) {
    case KIND_STRING:
      print_between("", object, "");
      break;
    case KIND_CLOSURE:
      print_between("<fn ", as_object(((const Closure*)object)->function->value), ">");
      break;
    case KIND_NATIVE:
      fputs("<native fn>", stdout);
      break;
    case KIND_CLASS:
      print_between("", ((const Class*)object)->name, "");
      break;
    case KIND_INSTANCE:
      print_between("", ((const Instance*)object)->class->name, " instance");
      break;
    case KIND_BOUND_METHOD:
      print_object(((const BoundMethod*)object)->method);
      break;
    case KIND_WEAK_REF:
      fputs("<weak ref>", stdout);
      break;
    case KIND_CELL:
      abort();  // reading a variable looks through its cell
  }
}

void print_line(Value value) {
  if (is_number(value)) {
    print_number(as_number(value));
  } else if (is_object(value)) {
    print_object(value);
  } else if (value == NIL) {
    fputs("nil", stdout);
  } else {
    fputs(value == TRUE ? "true" : "false", stdout);
  }
  putchar('\n');
}
