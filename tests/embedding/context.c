#define _DEFAULT_SOURCE
#include "embedding/context.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

__attribute__((weak)) void __sanitizer_start_switch_fiber(void** fake_stack, const void* low, size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void* fake_stack, const void** low, size_t* size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void* begin, size_t size);
__attribute__((weak)) void* __tsan_get_current_fiber(void);
__attribute__((weak)) void* __tsan_create_fiber(unsigned flags);
__attribute__((weak)) void __tsan_destroy_fiber(void* fiber);
__attribute__((weak)) void __tsan_switch_to_fiber(void* fiber, unsigned flags);

struct Context {
  void (*body)(void* argument);
  void* argument;
  void* stack;
  ucontext_t own;
  ucontext_t caller;
  void* own_fake_stack;
  void* caller_fake_stack;
  const void* caller_stack;
  size_t caller_stack_size;
  void* tsan_fiber; /* null without ThreadSanitizer */
};

/* makecontext passes only ints. */
static _Thread_local struct Context* entering;

static void start_switch(void** fake_stack, const void* low, size_t size) {
  if (__sanitizer_start_switch_fiber != NULL) __sanitizer_start_switch_fiber(fake_stack, low, size);
}

static void finish_switch(void* fake_stack, const void** low, size_t* size) {
  if (__sanitizer_finish_switch_fiber != NULL) __sanitizer_finish_switch_fiber(fake_stack, low, size);
}

static void run_body(void) {
  struct Context* const context = entering;
  finish_switch(NULL, &context->caller_stack, &context->caller_stack_size);
  context->body(context->argument);
  start_switch(NULL, context->caller_stack, context->caller_stack_size);
}

static void prepare(struct Context* context) {
  getcontext(&context->own);
  context->own.uc_stack = (stack_t){.ss_sp = context->stack, .ss_size = CONTEXT_STACK_SIZE};
  context->own.uc_link = &context->caller;
  makecontext(&context->own, run_body, 0);
  /* Or AddressSanitizer would forget the red zones of the live frames at every switch. */
  context->own.uc_stack = (stack_t){0};
}

struct Context* context_new(void (*body)(void* argument), void* argument) {
  struct Context* const context = malloc(sizeof *context);
  void* const stack =
      mmap(NULL, CONTEXT_STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (context == NULL || stack == MAP_FAILED) abort();
  *context = (struct Context){.body = body, .argument = argument, .stack = stack};
  if (__tsan_create_fiber != NULL) context->tsan_fiber = __tsan_create_fiber(0);
  prepare(context);
  return context;
}

void context_free(struct Context* context) {
  if (__asan_unpoison_memory_region != NULL)
    __asan_unpoison_memory_region(context->stack, CONTEXT_STACK_SIZE);
  if (context->tsan_fiber != NULL) __tsan_destroy_fiber(context->tsan_fiber);
  munmap(context->stack, CONTEXT_STACK_SIZE);
  free(context);
}

void* context_stack(const struct Context* context) { return context->stack; }

void context_enter(struct Context* context) {
  entering = context;
  start_switch(&context->caller_fake_stack, context->stack, CONTEXT_STACK_SIZE);
  void* const tsan_caller = context->tsan_fiber != NULL ? __tsan_get_current_fiber() : NULL;
  if (tsan_caller != NULL) __tsan_switch_to_fiber(context->tsan_fiber, 0);
  swapcontext(&context->caller, &context->own);
  if (tsan_caller != NULL) __tsan_switch_to_fiber(tsan_caller, 0);
  finish_switch(context->caller_fake_stack, NULL, NULL);
}

void context_leave(struct Context* context) {
  start_switch(&context->own_fake_stack, context->caller_stack, context->caller_stack_size);
  swapcontext(&context->own, &context->caller);
  finish_switch(context->own_fake_stack, &context->caller_stack, &context->caller_stack_size);
}

void context_stall(struct Context* context, void (*meanwhile)(void)) {
  start_switch(&context->own_fake_stack, context->stack, CONTEXT_STACK_SIZE);
  meanwhile();
  finish_switch(context->own_fake_stack, NULL, NULL);
}
