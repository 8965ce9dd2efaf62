// A call's frame is a run of the value stack: the callee, the receiver, the arguments, then each local as
// its declaration runs. A local stays a plain value until a closure captures it. The value then moves into a
// cell, which takes its place in the slot. So leaving a scope is just a pop, and a closure keeps alive only
// the variables that it names.
//
// The value that evaluate() returns has no owner: push it before allocating or evaluating anything else.
#include "interpreter.h"

#include <stdlib.h>
#include <string.h>

#include "intern.h"
#include "print.h"
#include "stack.h"
#include "table.h"

enum {
  MAX_CALL_DEPTH = 20000,
  C_STACK_RESERVE = 16 << 20,  // for a body of MAX_NESTING levels and a collection, in any build
};

static int call_depth;
static uintptr_t c_stack_limit;
static String* init_name;

static Value evaluate_compound(const Node* node, Value* frame);
static Value execute_all(const Node* statements, Value* frame);

// ---- Variables ----

_Noreturn static void fail_undefined(const char* what, const Node* node) {
  const String* name = as_object(node->value);
  runtime_error(node->line, "Undefined %s '%.*s'.", what, (int)tenure_length(name), name->chars);
}

static Cell* captured_cell(const Node* variable, const Value* frame) {
  const Closure* running = as_object(frame[SLOT_CALLEE]);
  return running->cells[variable->index];
}

// Where the variable's value is now, which may be inside a managed object.
static inline Value* locate(const Node* variable, Value* frame) {
  if (variable->kind == NODE_LOCAL) {
    Value* slot = &frame[variable->index];
    return is_kind(*slot, KIND_CELL) ? &((Cell*)as_object(*slot))->value : slot;
  }
  if (variable->kind == NODE_CAPTURED) return &captured_cell(variable, frame)->value;
  Value* global = &((String*)as_object(variable->value))->global;
  if (*global == ABSENT) fail_undefined("variable", variable);
  return global;
}

// Most operands are leaves, and are spared a call.
static inline Value evaluate(const Node* node, Value* frame) {
  if (node->kind == NODE_LITERAL) return node->value;
  return node->kind <= NODE_GLOBAL ? *locate(node, frame) : evaluate_compound(node, frame);
}

static Value assign(const Node* node, Value* frame) {
  const Value value = evaluate(node->second, frame);
  TENURE_STORE(*locate(node->first, frame), value);
  return value;
}

// A local's slot comes first, so that a function or a class can capture itself.
static void define(const Node* node, Value* frame) {
  if (node->first->kind == NODE_LOCAL) {
    push(NIL);
    assign(node, frame);
  } else {
    String* name = as_object(node->first->value);
    TENURE_STORE(name->global, evaluate(node->second, frame));
  }
}

static Cell* capture(const Node* variable, Value* frame) {
  if (variable->kind == NODE_CAPTURED) return captured_cell(variable, frame);
  Value* slot = &frame[variable->index];
  if (!is_kind(*slot, KIND_CELL)) {
    Cell* cell = allocate(types.cell);
    TENURE_STORE(cell->value, *slot);
    *slot = box_object(KIND_CELL, cell);
  }
  return as_object(*slot);
}

static Value make_closure(const Node* function, Value* frame) {
  current_line = function->line;
  size_t count = 0;
  for (const Node* variable = function->second; variable != NULL; variable = variable->next) count++;
  Closure* closure = allocate_sized(types.closure, count);
  Value* owner = push(box_object(KIND_CLOSURE, closure));
  TENURE_STORE(closure->function, function);
  Cell** cell = closure->cells;
  for (const Node* variable = function->second; variable != NULL; variable = variable->next, cell++)
    TENURE_STORE(*cell, capture(variable, frame));
  return pop(owner);
}

// ---- Classes ----

static Value make_class(const Node* node, Value* frame) {
  Value* super = push(node->first != NULL ? evaluate(node->first, frame) : NIL);  // the methods' variable
  if (node->first != NULL && !is_kind(*super, KIND_CLASS))
    runtime_error(node->first->line, "Superclass must be a class.");
  current_line = node->line;
  Class* class = allocate(types.class);
  const Value* owner = push(box_object(KIND_CLASS, class));
  TENURE_STORE(class->name, as_object(node->value));
  if (node->first != NULL) TENURE_STORE(class->superclass, as_object(*super));

  for (const Node* method = node->second; method != NULL; method = method->next) {
    Value* closure = push(make_closure(method, frame));
    table_put(&class->methods, as_object(method->value), *closure);
    pop(closure);
  }
  pop(super);
  return *owner;
}

static Value find_method(const Class* class, const String* name) {
  for (; class != NULL; class = class->superclass) {
    const Value method = table_get(class->methods, name);
    if (method != ABSENT) return method;
  }
  return ABSENT;
}

// What a call needs of its callee. `receiver` is ABSENT unless `value` is a method that has yet to be bound.
typedef struct Member {
  Value value;
  Value receiver;
} Member;

static Member method_of(const Class* class, const Node* node, Value receiver) {
  const Value method = find_method(class, as_object(node->value));
  if (method == ABSENT) fail_undefined("property", node);
  return (Member){method, receiver};
}

// Leaves a method unbound, so that calling it at once allocates nothing.
static inline Member evaluate_member(const Node* node, Value* frame) {
  if (node->kind == NODE_SUPER)
    return method_of(as_object(*locate(node->first, frame)), node, *locate(node->second, frame));
  if (node->kind != NODE_GET) return (Member){evaluate(node, frame), ABSENT};

  const Value object = evaluate(node->first, frame);
  if (!is_kind(object, KIND_INSTANCE)) runtime_error(node->line, "Only instances have properties.");
  const Instance* instance = as_object(object);
  const Value field = table_get(instance->fields, as_object(node->value));
  return field != ABSENT ? (Member){field, ABSENT} : method_of(instance->class, node, object);
}

static Value get_property(const Node* node, Value* frame) {
  const Member member = evaluate_member(node, frame);
  if (member.receiver == ABSENT) return member.value;
  current_line = node->line;
  Value* owners = push(member.value);
  push(member.receiver);
  BoundMethod* bound = allocate(types.bound_method);
  TENURE_STORE(bound->method, member.value);
  TENURE_STORE(bound->receiver, member.receiver);
  pop(owners);
  return box_object(KIND_BOUND_METHOD, bound);
}

static Value set_property(const Node* node, Value* frame) {
  Value* object = push(evaluate(node->first, frame));
  if (!is_kind(*object, KIND_INSTANCE)) runtime_error(node->line, "Only instances have fields.");
  const Value* value = push(evaluate(node->second, frame));
  current_line = node->line;
  table_put(&((Instance*)as_object(*object))->fields, as_object(node->value), *value);
  pop(object);
  return *value;
}

// ---- Calls ----

static void check_arity(const Node* call, int arity) {
  if (call->index != arity)
    runtime_error(call->line, "Expected %d arguments but got %d.", arity, call->index);
}

static inline Value call_closure(const Node* call, Value* frame) {
  const Node* function = ((const Closure*)as_object(frame[SLOT_CALLEE]))->function;
  check_arity(call, function->index);
  if (++call_depth > MAX_CALL_DEPTH || (uintptr_t)__builtin_frame_address(0) < c_stack_limit)
    runtime_error(call->line, "Stack overflow.");
  const Value result = execute_all(function->first, frame);
  call_depth--;
  return result;
}

static Value instantiate(const Node* call, Value* frame) {
  Class* class = as_object(frame[SLOT_CALLEE]);
  Instance* instance = allocate(types.instance);
  TENURE_STORE(instance->class, class);
  frame[SLOT_RECEIVER] = box_object(KIND_INSTANCE, instance);
  frame[SLOT_CALLEE] = find_method(class, init_name);
  if (frame[SLOT_CALLEE] != ABSENT) return call_closure(call, frame);
  check_arity(call, 0);
  return frame[SLOT_RECEIVER];
}

static Value enter(const Node* call, Value* frame) {
  const Value callee = frame[SLOT_CALLEE];
  if (is_kind(callee, KIND_CLOSURE)) return call_closure(call, frame);
  if (is_kind(callee, KIND_CLASS)) return instantiate(call, frame);
  if (is_kind(callee, KIND_BOUND_METHOD)) {
    const BoundMethod* bound = as_object(callee);
    frame[SLOT_CALLEE] = bound->method;
    frame[SLOT_RECEIVER] = bound->receiver;
    return call_closure(call, frame);
  }
  if (!is_kind(callee, KIND_NATIVE)) runtime_error(call->line, "Can only call functions and classes.");
  const NativeDefinition* native = ((const Native*)as_object(callee))->definition;
  check_arity(call, native->arity);
  return native->function(&frame[SLOT_ARGUMENTS]);
}

static Value call(const Node* node, Value* frame) {
  const Member callee = evaluate_member(node->first, frame);
  Value* callee_frame = push(callee.value);
  push(callee.receiver);
  for (const Node* argument = node->second; argument != NULL; argument = argument->next)
    push(evaluate(argument, frame));
  current_line = node->line;
  const Value result = enter(node, callee_frame);
  pop(callee_frame);
  return result;
}

// ---- Operators ----

static Value negate(const Node* node, Value* frame) {
  const Value operand = evaluate(node->first, frame);
  if (!is_number(operand)) runtime_error(node->line, "Operand must be a number.");
  return box_number(-as_number(operand));
}

static Value logical(const Node* node, Value* frame) {
  const Value left = evaluate(node->first, frame);
  return is_truthy(left) == (node->kind == NODE_OR) ? left : evaluate(node->second, frame);
}

static Value equality(const Node* node, Value* frame) {
  Value* left = push(evaluate(node->first, frame));
  const Value right = evaluate(node->second, frame);
  return box_bool(are_equal(pop(left), right) == (node->kind == NODE_EQUAL));
}

static Value add(const Node* node, Value* frame) {
  Value* left = push(evaluate(node->first, frame));
  const Value right = evaluate(node->second, frame);
  if (is_number(*left) && is_number(right)) return box_number(as_number(pop(left)) + as_number(right));
  if (!is_kind(*left, KIND_STRING) || !is_kind(right, KIND_STRING))
    runtime_error(node->line, "Operands must be two numbers or two strings.");
  current_line = node->line;
  push(right);
  *left = box_object(KIND_STRING, concatenate(as_object(*left), as_object(right)));
  return pop(left);
}

// The left operand needs no owner: if it is an object, only its tag is looked at.
static Value arithmetic(const Node* node, Value* frame) {
  const Value left = evaluate(node->first, frame);
  const Value right = evaluate(node->second, frame);
  if (!is_number(left) || !is_number(right)) runtime_error(node->line, "Operands must be numbers.");
  const double a = as_number(left);
  const double b = as_number(right);
  // clang-format off
  switch (node->kind) {
    case NODE_LESS:          return box_bool(a < b);
    case NODE_LESS_EQUAL:    return box_bool(a <= b);
    case NODE_GREATER:       return box_bool(a > b);
    case NODE_GREATER_EQUAL: return box_bool(a >= b);
    case NODE_SUBTRACT:      return box_number(a - b);
    case NODE_MULTIPLY:      return box_number(a * b);
    case NODE_DIVIDE:        return box_number(a / b);
    default:                 abort();
  }
  // clang-format on
}

static Value logical_not(const Node* node, Value* frame) {
  return box_bool(!is_truthy(evaluate(node->first, frame)));
}

// A table, not a switch: inlined into one function, every case would pay for the largest C frame.
static Value (*const evaluators[])(const Node*, Value*) = {
    [NODE_ASSIGN] = assign,
    [NODE_GET] = get_property,
    [NODE_SET] = set_property,
    [NODE_SUPER] = get_property,
    [NODE_CALL] = call,
    [NODE_FUNCTION] = make_closure,
    [NODE_CLASS] = make_class,
    [NODE_NOT] = logical_not,
    [NODE_NEGATE] = negate,
    [NODE_OR] = logical,
    [NODE_AND] = logical,
    [NODE_EQUAL] = equality,
    [NODE_NOT_EQUAL] = equality,
    [NODE_LESS] = arithmetic,
    [NODE_LESS_EQUAL] = arithmetic,
    [NODE_GREATER] = arithmetic,
    [NODE_GREATER_EQUAL] = arithmetic,
    [NODE_ADD] = add,
    [NODE_SUBTRACT] = arithmetic,
    [NODE_MULTIPLY] = arithmetic,
    [NODE_DIVIDE] = arithmetic,
};

static Value evaluate_compound(const Node* node, Value* frame) { return evaluators[node->kind](node, frame); }

// ---- Statements: each gives what a `return` inside it returned, or else ABSENT ----

static Value execute_block(const Node* node, Value* frame) {
  Value* first_local = stack_top;
  const Value result = execute_all(node->first, frame);
  stack_top = first_local;
  return result;
}

static Value execute_loop(const Node* node, Value* frame) {
  while (is_truthy(evaluate(node->first, frame))) {
    const Value result = execute_all(node->second, frame);
    if (result != ABSENT) return result;
    if (node->third != NULL) evaluate(node->third, frame);
  }
  return ABSENT;
}

static Value execute(const Node* node, Value* frame) {
  switch (node->kind) {
    case NODE_RETURN:
      return evaluate(node->first, frame);
    case NODE_BLOCK:
      return execute_block(node, frame);
    case NODE_IF:
      return execute_all(is_truthy(evaluate(node->first, frame)) ? node->second : node->third, frame);
    case NODE_LOOP:
      return execute_loop(node, frame);
    case NODE_DEFINE:
      define(node, frame);
      return ABSENT;
    case NODE_PRINT:
      print_line(evaluate(node->first, frame));
      return ABSENT;
    default:
      evaluate(node, frame);
      return ABSENT;
  }
}

static Value execute_all(const Node* statements, Value* frame) {
  for (const Node* statement = statements; statement != NULL; statement = statement->next) {
    const Value result = execute(statement, frame);
    if (result != ABSENT) return result;
  }
  return ABSENT;
}

void load_script(const Node* script) {
  allocated(tenure_add_global("the name init", (void*)&init_name, NULL));
  init_name = intern("init", strlen("init"));
  push(make_closure(script, stack));
  push(ABSENT);
}

void run_script(void) {
  c_stack_limit = (uintptr_t)__builtin_frame_address(0) - (C_STACK_BYTES - C_STACK_RESERVE);
  const Closure* script = as_object(stack[SLOT_CALLEE]);
  execute_all(script->function->first, stack);
}
