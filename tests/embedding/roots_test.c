/* In C: stacks, handles, constants, fibers and longjmp. types_test.c has globals and root callbacks. */
#include <setjmp.h>

#include "embedding/c_test.h"
#include "embedding/context.h"

#define NAN_PREFIX UINT64_C(0xfffc000000000000)

static tenure_handle* watch(void* object) { return tenure_handle_new(TENURE_HANDLE_WEAK, object); }

/* Frees the handle. */
static bool dies_in_next_collection(tenure_handle* watcher) {
  const bool has_died = tenure_collect() && tenure_handle_get(watcher) == NULL;
  tenure_handle_free(watcher);
  return has_died;
}

C_TEST(CRoots, ByDefaultPlainTaggedAndInteriorStackWordsOwn) {
  start_conservative_heap("-XX:StressInterval=100");
  const struct Node* const list = new_list(100);
  const volatile uint64_t boxed = (uintptr_t)new_list(100) | NAN_PREFIX;
  const volatile uint64_t low_tagged = (uintptr_t)new_list(100) | 5;
  const char* volatile const interior = (char*)&new_list(100)->value;
  collect_and_reuse();
  CHECK(is_intact_list(list, 100));
  CHECK(is_intact_list((struct Node*)(uintptr_t)(boxed & TENURE_ADDRESS_MASK), 100));
  CHECK(is_intact_list((struct Node*)(uintptr_t)(low_tagged & TENURE_ADDRESS_MASK), 100));
  CHECK(is_intact_list((const struct Node*)(interior - offsetof(struct Node, value)), 100));
}

static tenure_handle* watchers[100];

static void watch_garbage(void) {
  for (size_t index = 0; index < COUNT_OF(watchers); ++index) watchers[index] = watch(new_node(0));
}

C_TEST(CRoots, ConservativeStacksStillLetGarbageDie) {
  start_conservative_heap("");
  on_another_thread(watch_garbage);
  size_t deaths = 0;
  for (size_t index = 0; index < COUNT_OF(watchers); ++index)
    deaths += dies_in_next_collection(watchers[index]);
  CHECK(deaths > COUNT_OF(watchers) / 2);
}

C_TEST(CRoots, OnRequestStackWordsDoNotOwn) {
  start_exact_heap("");
  struct Node* volatile const node = new_node(0);
  CHECK(dies_in_next_collection(watch(node)) && node != NULL);
}

C_TEST(CRoots, ALocalLastsUntilItsScopeOrAnOuterOneCloses) {
  start_exact_heap(POISONING);
  const tenure_scope outer = tenure_scope_open();
  struct Node* const list = tenure_local(new_list(3));
  CHECK(tenure_local(NULL) == NULL);
  const tenure_scope inner = tenure_scope_open();
  tenure_handle* const in_inner = watch(tenure_local(new_node(0)));
  tenure_scope_close(inner);
  CHECK(dies_in_next_collection(in_inner));

  const tenure_scope skipped = tenure_scope_open();
  tenure_handle* const in_skipped = watch(tenure_local(new_node(0)));
  collect_and_reuse();
  CHECK(is_intact_list(list, 3) && tenure_handle_get(in_skipped) != NULL);
  tenure_handle* const in_outer = watch(list);
  tenure_scope_close(outer);
  tenure_scope_close(skipped);
  CHECK(dies_in_next_collection(in_skipped) && dies_in_next_collection(in_outer));
}

static struct {
  tenure_handle* strong;
  tenure_handle* pinned;
  tenure_roots* constant;
  struct Node* pinned_address;
  struct Node* constant_address;
} held;

static void make_held_objects(void) {
  held.strong = tenure_handle_new(TENURE_HANDLE_STRONG, new_list(3));
  held.pinned = tenure_handle_new(TENURE_HANDLE_PINNED, held.pinned_address = new_list(4));
  held.constant = tenure_add_constant("constant", held.constant_address = new_list(5));
}

static void replace_held_objects(void) {
  tenure_handle_set(held.strong, new_list(3));
  tenure_handle_set(held.pinned, held.pinned_address = new_list(4));
}

static void check_held_objects(void) {
  CHECK(is_intact_list(tenure_handle_get(held.strong), 3));
  CHECK(tenure_handle_get(held.pinned) == held.pinned_address && is_intact_list(held.pinned_address, 4));
  CHECK(is_intact_list(held.constant_address, 5));
}

C_TEST(CRoots, HandlesAndConstantsOwnUntilTheyAreFreed) {
  start_exact_heap(POISONING);
  void (*const steps[])(void) = {make_held_objects, replace_held_objects};
  for (size_t step = 0; step < COUNT_OF(steps); ++step) {
    on_another_thread(steps[step]);
    collect_and_reuse();
    on_another_thread(check_held_objects);
  }
  tenure_handle* const weak[] = {watch(tenure_handle_get(held.strong)), watch(held.pinned_address),
                                 watch(held.constant_address)};
  tenure_handle_free(held.strong);
  tenure_handle_free(held.pinned);
  tenure_remove_roots(held.constant);
  for (size_t index = 0; index < COUNT_OF(weak); ++index) CHECK(dies_in_next_collection(weak[index]));
}

static void trace_nothing(tenure_tracer* tracer, void* context) {
  (void)context;
  tenure_trace(tracer, NULL, 0, NULL);
}

C_TEST(CRoots, BadRegistrationsFail) {
  start_conservative_heap("");
  static uint64_t words[64];
  struct Node* const node = new_node(0);
  CHECK_FAILS(tenure_add_roots(NULL, trace_nothing, NULL), "the name is NULL");
  CHECK_FAILS(tenure_add_roots("roots", NULL, NULL), "the callback is NULL");
  CHECK_FAILS(tenure_add_global(NULL, words, NULL), "the name is NULL");
  CHECK_FAILS(tenure_add_global("global", NULL, NULL), "the slot is NULL");
  CHECK_FAILS(tenure_add_global("global", &node->next, NULL), "inside a managed object");
  CHECK_FAILS(tenure_add_constant(NULL, node), "the name is NULL");
  CHECK_FAILS(tenure_add_constant("constant", NULL), "the object is NULL");
  CHECK_FAILS(tenure_handle_new((tenure_handle_kind)3, node), "unknown kind of handle");
  CHECK_FAILS(tenure_fiber_register(NULL, 4096), "null or empty");
  CHECK_FAILS(tenure_fiber_register(words, 0), "null or empty");

  tenure_fiber* const fiber = tenure_fiber_register(&words[16], 32 * sizeof words[0]);
  CHECK_FAILS(tenure_fiber_register(&words[0], 17 * sizeof words[0]), "overlaps");
  CHECK_FAILS(tenure_fiber_register(&words[47], 17 * sizeof words[0]), "overlaps");
  tenure_fiber* const neighbour = tenure_fiber_register(&words[48], 16 * sizeof words[0]);
  CHECK(fiber != NULL && neighbour != NULL);
  tenure_fiber_unregister(fiber);
  tenure_fiber_unregister(neighbour);

  tenure_fiber_unregister(NULL);
  tenure_remove_roots(NULL);
  tenure_handle_free(NULL);
}

struct Fiber {
  struct Context* context;
  tenure_fiber* registration;
  bool uses_local;
  bool was_intact;
  tenure_handle* watcher;
};

static void announced(void (*change)(struct Context*), struct Context* context) {
  tenure_suspension* const here = tenure_fiber_suspend();
  change(context);
  tenure_fiber_resume(here);
}

static void start_fiber(struct Fiber* fiber, void (*body)(void*)) {
  fiber->context = context_new(body, fiber);
  fiber->registration = tenure_fiber_register(context_stack(fiber->context), CONTEXT_STACK_SIZE);
  announced(context_enter, fiber->context);
}

static void free_fiber(struct Fiber* fiber) {
  tenure_fiber_unregister(fiber->registration);
  context_free(fiber->context);
}

static void hold_list(void* argument) {
  struct Fiber* const fiber = argument;
  struct Node* const list = new_list(10);
  if (fiber->uses_local) tenure_local(list);
  fiber->watcher = watch(list);
  announced(context_leave, fiber->context);
  fiber->was_intact = is_intact_list(list, 10);
}

static void run_a_thousand_fibers(bool uses_local) {
  static struct Fiber fibers[1000];
  for (size_t index = 0; index < COUNT_OF(fibers); ++index) {
    fibers[index] = (struct Fiber){.uses_local = uses_local};
    const tenure_scope scope = tenure_scope_open();
    start_fiber(&fibers[index], hold_list);
    tenure_scope_close(scope); /* the thread's scope, which does not hold the fiber's locals */
  }
  collect_and_reuse();
  for (size_t index = 0; index < COUNT_OF(fibers); ++index) {
    announced(context_enter, fibers[index].context);
    free_fiber(&fibers[index]);
    CHECK(fibers[index].was_intact && tenure_handle_get(fibers[index].watcher) != NULL);
    tenure_handle_free(fibers[index].watcher);
  }
}

C_TEST(CFibers, AThousandHoldTheOnlyPointers) {
  start_conservative_heap("-XX:StressInterval=1000");
  run_a_thousand_fibers(false);
}

C_TEST(CFibers, AThousandHoldTheOnlyLocalHandles) {
  start_exact_heap("-XX:StressInterval=1000");
  run_a_thousand_fibers(true);
}

static void collect_on_fiber(void* argument) {
  const struct Node* const list = new_list(10);
  collect_and_reuse();
  ((struct Fiber*)argument)->was_intact = is_intact_list(list, 10);
}

C_TEST(CFibers, ACollectionOnOneSeesTheThreadsStackToo) {
  start_conservative_heap(POISONING);
  const struct Node* const list = new_list(20);
  struct Fiber fiber = {0};
  start_fiber(&fiber, collect_on_fiber);
  free_fiber(&fiber);
  CHECK(fiber.was_intact && is_intact_list(list, 20));
}

C_TEST(CFibers, UnregisteringAnUnfinishedOneDropsItsLocals) {
  start_exact_heap("");
  struct Fiber fiber = {.uses_local = true};
  start_fiber(&fiber, hold_list);
  free_fiber(&fiber);
  CHECK(dies_in_next_collection(fiber.watcher));
}

static void collect_on_unregistered_stack(void) {
  start_conservative_heap("");
  struct Fiber fiber = {0};
  announced(context_enter, context_new(collect_on_fiber, &fiber));
}

C_TEST(CFibers, AnUnregisteredStackIsAClearError) {
  CHECK(dies_with(collect_on_unregistered_stack, "unknown stack.*tenure_fiber_register"));
}

static void switch_unannounced(void) {
  start_conservative_heap("");
  struct Fiber fiber = {0};
  fiber.context = context_new(collect_on_fiber, &fiber);
  tenure_fiber_register(context_stack(fiber.context), CONTEXT_STACK_SIZE);
  context_enter(fiber.context);
}

C_TEST(CFibers, AnUnannouncedSwitchIsAClearError) {
  CHECK(dies_with(switch_unannounced, "unannounced.*tenure_fiber_suspend"));
}

static jmp_buf handler;
static tenure_handle* skipped_local;

static void descend(int depth) {
  const tenure_scope scope = tenure_scope_open();
  struct Node* const list = tenure_local(new_list(3));
  if (depth == 0) {
    skipped_local = watch(list);
    longjmp(handler, 1);
  }
  if (depth > 0) descend(depth - 1);
  tenure_scope_close(scope);
}

static void catch_error_from_the_deep(void) {
  const tenure_scope scope = tenure_scope_open();
  if (setjmp(handler) == 0) descend(20);
  tenure_scope_close(scope);
}

C_TEST(CLongjmp, ClosingTheHandlersScopeDropsTheSkippedLocals) {
  start_exact_heap("-XX:StressInterval=50");
  const struct Node* const list = tenure_local(new_list(10));
  for (int round = 0; round < 10; ++round) {
    catch_error_from_the_deep();
    CHECK(dies_in_next_collection(skipped_local) && is_intact_list(list, 10));
  }
}

C_TEST(CLongjmp, ConservativeStacksNeedNoCare) {
  start_conservative_heap("-XX:StressInterval=50");
  const struct Node* const list = new_list(10);
  for (int round = 0; round < 10; ++round) {
    catch_error_from_the_deep();
    tenure_handle_free(skipped_local);
    CHECK(is_intact_list(list, 10));
  }
}
