/* swapcontext, with the annotations that AddressSanitizer needs. It tells Tenure nothing. */
#ifndef TENURE_TESTS_CONTEXT_H
#define TENURE_TESTS_CONTEXT_H

#ifdef __cplusplus
extern "C" {
#endif

#define CONTEXT_STACK_SIZE (128 * 1024)

struct Context;

struct Context* context_new(void (*body)(void* argument), void* argument);
void context_free(struct Context* context);
void* context_stack(const struct Context* context);

/* Runs the body until it leaves or returns. */
void context_enter(struct Context* context);
void context_leave(struct Context* context);
/* From inside: begins a switch, calls `meanwhile`, and stays after all. */
void context_stall(struct Context* context, void (*meanwhile)(void));

#ifdef __cplusplus
}
#endif

#endif
