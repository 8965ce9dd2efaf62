/* In C: cleanup on an interpreter's own thread, and walking its objects. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "embedding/c_test.h"

struct Vm {
  tenure_cleanup_queue* queue;
  tenure_type* type;
  pthread_t thread;
  atomic_int finalized, destroyed, on_other_threads, damaged;
  int seen;
};

static void finalize_node(void* object, void* context) {
  struct Vm* const vm = context;
  new_list(3); /* under stress, this collects */
  vm->damaged += !is_intact_list(((struct Node*)object)->next, 2);
  vm->on_other_threads += !pthread_equal(vm->thread, pthread_self());
  ++vm->finalized;
}

static void destroy_node(void* object, void* context) {
  struct Vm* const vm = context;
  const struct Node* const node = object;
  new_list(3);
  vm->damaged += node->next != NULL || node->value != 7;
  vm->on_other_threads += !pthread_equal(vm->thread, pthread_self());
  ++vm->destroyed;
}

static void open_vm(struct Vm* vm, void (*finalize)(void*, void*), void (*destroy)(void*, void*)) {
  vm->thread = pthread_self();
  vm->queue = tenure_cleanup_queue_new();
  vm->type = test_type(&(tenure_type_description){.name = "Resource",
                                                  .size = sizeof(struct Node),
                                                  TENURE_SLOTS({TENURE_MEMBER(struct Node, next)}),
                                                  .finalize = finalize,
                                                  .destroy = destroy,
                                                  .context = vm,
                                                  .cleanup_queue = vm->queue});
}

static void* new_resource(const struct Vm* vm) {
  const tenure_scope scope = tenure_scope_open();
  struct Node* const node = tenure_local(tenure_new(vm->type));
  node->value = 7;
  TENURE_STORE(node->next, new_list(2));
  tenure_scope_close(scope);
  return node;
}

static void drop_resources(const struct Vm* vm, int count) {
  while (count-- > 0) new_resource(vm);
}

C_TEST(CCleanupQueue, CallbacksWaitUntilTheirOwnQueueIsRun) {
  start_exact_heap("-XX:StressInterval=7");
  static struct Vm vm, other;
  open_vm(&vm, finalize_node, destroy_node);
  open_vm(&other, NULL, destroy_node);
  CHECK(tenure_cleanup_queue_run(vm.queue) == 0);
  drop_resources(&vm, 30);
  drop_resources(&other, 20);
  CHECK(tenure_collect() && tenure_collect_young() && tenure_collect() && tenure_await_cleanup());
  CHECK(vm.finalized == 0 && vm.destroyed == 0 && other.destroyed == 0);

  size_t count = tenure_cleanup_queue_run(vm.queue);
  CHECK(vm.finalized == 30 && tenure_collect());
  count += tenure_cleanup_queue_run(vm.queue);
  CHECK(count == 60 && vm.destroyed == 30 && other.destroyed == 0);
  tenure_cleanup_queue_free(other.queue);
  tenure_cleanup_queue_free(vm.queue);
  CHECK(other.destroyed == 20);
  CHECK(vm.on_other_threads + other.on_other_threads == 0 && vm.damaged + other.damaged == 0);
}

C_TEST(CCleanupQueue, AnInterpreterThatAsksRunsInASmallHeap) {
  CHECK(tenure_start("-Xmx8m -XX:-ConservativeStacks -XX:InitiatingHeapOccupancyPercent=0"));
  static struct Vm vm;
  open_vm(&vm, NULL, destroy_node);
  for (int round = 0; round < 500; ++round) {
    drop_resources(&vm, 1000);
    tenure_cleanup_queue_run(vm.queue);
  }
  CHECK(vm.destroyed > 250000);
  tenure_stop();
  CHECK(vm.destroyed == 500000 && vm.on_other_threads == 0 && vm.damaged == 0);
  tenure_cleanup_queue_free(vm.queue);
}

C_TEST(CCleanupQueue, StoppingRunsWhatIsDueAndDestroysTheRest) {
  static struct Vm vm;
  open_vm(&vm, finalize_node, destroy_node);
  for (int heap = 1; heap <= 2; ++heap) {
    start_exact_heap("");
    tenure_handle* const kept = tenure_handle_new(TENURE_HANDLE_STRONG, new_resource(&vm));
    drop_resources(&vm, 3);
    CHECK(tenure_collect());
    tenure_stop();
    tenure_handle_free(kept);
    CHECK(vm.finalized == 3 * heap && vm.destroyed == 4 * heap && vm.on_other_threads == 0 &&
          vm.damaged == 0);
  }
  tenure_cleanup_queue_free(vm.queue);
}

C_TEST(CCleanupQueue, WhatOutlivesItsQueueGoesToTheCleanupThread) {
  start_exact_heap("");
  static struct Vm vm;
  open_vm(&vm, NULL, destroy_node);
  drop_resources(&vm, 5);
  tenure_cleanup_queue_free(vm.queue);
  CHECK(tenure_collect() && tenure_await_cleanup());
  CHECK(vm.destroyed == 5 && vm.on_other_threads == 5);
}

static void leave_if_on_own_thread(void* object, void* context) {
  (void)object;
  _exit(pthread_equal(((struct Vm*)context)->thread, pthread_self()) ? 0 : 2);
}

static void exit_with_a_dead_object(void) {
  start_exact_heap("");
  static struct Vm vm;
  open_vm(&vm, NULL, leave_if_on_own_thread);
  drop_resources(&vm, 1);
  exit(1); /* NOLINT(concurrency-mt-unsafe) */
}

C_TEST(CCleanupQueue, ExitRunsTheQueueOfTheExitingThread) { CHECK(passes_in_child(exit_with_a_dead_object)); }

/* ---- The walk ---- */

static bool count_and_allocate(void* object, void* context) {
  const tenure_type* const type = tenure_type_of(object);
  struct Vm* const vm = tenure_type_context(type);
  if (vm == NULL) return ++*(int*)context != 0;
  drop_resources(vm, 2);
  vm->damaged += !is_intact_list(((struct Node*)object)->next, 2);
  ++vm->seen;
  return true;
}

static bool stop_at_once(void* object, void* context) {
  (void)object;
  ++*(int*)context;
  return false;
}

C_TEST(CWalk, VisitsEachLiveInstanceOnceWhateverTheVisitorDoes) {
  start_exact_heap("-XX:StressInterval=5 -XX:+DisableExplicitGC");
  static struct Vm vm, other;
  open_vm(&vm, NULL, NULL);
  open_vm(&other, NULL, destroy_node);
  tenure_handle* kept[30];
  for (size_t index = 0; index < COUNT_OF(kept); ++index) {
    const struct Vm* const owner = index % 3 != 0 ? &vm : &other;
    kept[index] = tenure_handle_new(TENURE_HANDLE_STRONG, new_resource(owner));
    drop_resources(owner, 1);
  }
  tenure_handle* const not_described = tenure_handle_new(TENURE_HANDLE_STRONG, tenure_queue_new());

  int others = 0;
  CHECK(tenure_for_each_object(vm.type, count_and_allocate, &others));
  CHECK(vm.seen == 20 && other.seen == 0 && others == 0);
  CHECK(tenure_for_each_object(NULL, count_and_allocate, &others));
  CHECK(vm.seen == 40 && other.seen == 10 && others == 60 && vm.damaged + other.damaged == 0);
  CHECK(tenure_for_each_object(NULL, stop_at_once, &others) && others == 61);
  CHECK_FAILS(tenure_for_each_object(NULL, NULL, NULL), "the callback is NULL");

  for (size_t index = 0; index < COUNT_OF(kept); ++index) tenure_handle_free(kept[index]);
  tenure_handle_free(not_described);
  tenure_cleanup_queue_free(vm.queue);
  tenure_cleanup_queue_free(other.queue);
}
