/* In C: the heap's lifetime, errors, threads and statistics. */
#define _DEFAULT_SOURCE
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "embedding/c_test.h"

#define MIB ((size_t)1 << 20)

static tenure_type* bytes_type(void) {
  return test_type(&(tenure_type_description){.name = "Bytes", .size = sizeof(size_t), .element_size = 1});
}

C_TEST(CHeap, TheVersionHasThreeNumbers) {
  int length = 0;
  sscanf(tenure_version(), "%*u.%*u.%*u%n", &length);
  CHECK(length != 0 && tenure_version()[length] == '\0');
}

C_TEST(CHeap, BadFlagsAreNamedAndLeaveNoHeap) {
  CHECK_FAILS(tenure_start("-XX:NewRatoi=2"), "Did you mean '-XX:NewRatio'?");
  CHECK_FAILS(tenure_start("-Xms64m -Xmx8m"), "heap size");
  CHECK(tenure_get_stats().max_bytes == 0);
  CHECK(tenure_start(NULL));
}

C_TEST(CHeap, ASecondStartSharesTheFirstHeapUntilTheLastStop) {
  tenure_stop(); /* undoes nothing */
  CHECK(tenure_start("-Xmx8m"));
  CHECK(tenure_start("-Xmx16m"));
  CHECK_FAILS(tenure_start("-Xms64m -Xmx8m"), "heap size");
  tenure_stop();
  CHECK(tenure_get_stats().max_bytes == 8 * MIB);
  tenure_stop();
  CHECK(tenure_get_stats().max_bytes == 0);
}

C_TEST(CHeap, ASecondStartGetsItsConservativeStacks) {
  CHECK(tenure_start("-Xmx8m -XX:-ConservativeStacks"));
  CHECK(tenure_start(NULL));
  tenure_stop();
  const struct Node* const list = new_list(100);
  collect_and_reuse();
  CHECK(is_intact_list(list, 100));
}

static void start_with_options_in_environment(void) {
  setenv("TENURE_OPTIONS", "-Xmx10m -XX:+DisableExplicitGC", 1);
  CHECK(tenure_start("-Xmx64m"));
  CHECK(tenure_collect());
  CHECK(tenure_get_stats().max_bytes == 10 * MIB && tenure_get_stats().full_collections == 0);
}

C_TEST(CHeap, TenureOptionsWins) { CHECK(passes_in_child(start_with_options_in_environment)); }

static void use_default_heap(void) {
  const struct Node* const list = new_list(100);
  collect_and_reuse();
  CHECK(is_intact_list(list, 100));
  CHECK(tenure_start(NULL));
  tenure_stop();
  CHECK(is_intact_list(list, 100));
}

C_TEST(CHeap, TheFirstAllocationStartsAConservativeHeap) { CHECK(passes_in_child(use_default_heap)); }

static void fail_to_start_default_heap(void) {
  setenv("TENURE_OPTIONS", "-Xbad", 1);
  CHECK_FAILS(new_node(0), "-Xbad");
  CHECK_FAILS(tenure_collect(), "-Xbad");
  CHECK_FAILS(tenure_collect_young(), "-Xbad");
  CHECK_FAILS(tenure_collect_clearing_soft(), "-Xbad");
  CHECK_FAILS(tenure_collect_while_idle(1000), "-Xbad");
  CHECK_FAILS(tenure_queue_new(), "-Xbad");
  CHECK_FAILS(tenure_weak_map_new(), "-Xbad");
}

C_TEST(CHeap, ADefaultHeapThatCannotStartFailsTheCall) { CHECK(passes_in_child(fail_to_start_default_heap)); }

static void fail_otherwise(void) {
  CHECK(strcmp(tenure_error(), "") == 0);
  CHECK_FAILS(tenure_type_new(NULL), "the description is NULL");
}

C_TEST(CHeap, EachThreadHasItsOwnErrorAndSuccessKeepsIt) {
  CHECK(!tenure_start("-Xbad"));
  on_another_thread(fail_otherwise);
  CHECK(tenure_start(NULL));
  CHECK(strstr(tenure_error(), "-Xbad") != NULL);
}

static void do_nothing(void* context) { (void)context; }

C_TEST(CHeap, ExhaustionIsNullAndTheHeapStaysUsable) {
  start_exact_heap("-Xmx2m -XX:-VerifyHeap -XX:-UseGCOverheadLimit");
  tenure_weak_map* const map = tenure_local(tenure_weak_map_new());
  tenure_handle* const list = tenure_handle_new(TENURE_HANDLE_STRONG, NULL);
  for (struct Node* node = NULL; (node = new_node(0)) != NULL; tenure_handle_set(list, node))
    TENURE_STORE(node->next, tenure_handle_get(list));

  CHECK(strcmp(tenure_error(), "Java heap space") == 0);
  CHECK_FAILS(tenure_reference_new(TENURE_WEAK, map, NULL, NULL), "Java heap space");
  CHECK_FAILS(tenure_queue_new(), "Java heap space");
  CHECK_FAILS(tenure_weak_map_put(map, map, map), "Java heap space");
  CHECK_FAILS(tenure_cleaner_new(map, do_nothing, NULL), "Java heap space");
  CHECK_FAILS(tenure_declare_native_bytes(map, 100), "Java heap space");
  CHECK(tenure_get_stats().native_bytes == 0);

  tenure_handle_free(list);
  CHECK(is_intact_list(new_list(10000), 10000));
  CHECK(tenure_weak_map_put(map, map, map) && tenure_weak_map_size(map) == 1);
}

C_TEST(CHeap, ImpossibleLengthsFail) {
  start_exact_heap("");
  tenure_type* const bytes = bytes_type();
  CHECK(tenure_new_sized(bytes, 1) != NULL);
  CHECK_FAILS(tenure_new_sized(bytes, 64 * MIB), "Java heap space");
  CHECK_FAILS(tenure_new_sized(bytes, SIZE_MAX), "exceeds VM limit");
  CHECK_FAILS(tenure_new_sized(tenure_type_of(new_node(0)), 1), "'Node' has no trailing storage");
  CHECK(tenure_new_sized(bytes, MIB) != NULL);
}

C_TEST(CHeap, StoppingClearsRootsAndRegistrationsServeTheNextHeap) {
  static struct Node* global;
  tenure_roots* const roots = tenure_add_global("global", &global, NULL);
  tenure_handle* handles[] = {tenure_handle_new(TENURE_HANDLE_STRONG, NULL),
                              tenure_handle_new(TENURE_HANDLE_PINNED, NULL),
                              tenure_handle_new(TENURE_HANDLE_WEAK, NULL)};
  const char* const flags[] = {"", POISONING, "-Xmx4m -XX:PretenureSizeThreshold=16"};
  for (size_t round = 0; round < COUNT_OF(flags); ++round) {
    start_conservative_heap(flags[round]);
    global = new_list(100);
    CHECK(tenure_generation_of(global) == (round == 2 ? TENURE_OLD : TENURE_EDEN));
    tenure_roots* const constant = tenure_add_constant("constant", new_node(0));
    for (size_t kind = 0; kind < COUNT_OF(handles); ++kind) tenure_handle_set(handles[kind], global);
    collect_and_reuse();
    CHECK(is_intact_list(global, 100));
    for (size_t kind = 0; kind < COUNT_OF(handles); ++kind) CHECK(tenure_handle_get(handles[kind]) == global);

    tenure_stop();
    CHECK(global == NULL);
    for (size_t kind = 0; kind < COUNT_OF(handles); ++kind) CHECK(tenure_handle_get(handles[kind]) == NULL);
    tenure_remove_roots(constant);
  }
  for (size_t kind = 0; kind < COUNT_OF(handles); ++kind) tenure_handle_free(handles[kind]);
  tenure_remove_roots(roots);
}

C_TEST(CHeap, StatisticsFollowTheHeap) {
  start_exact_heap("-Xms32m");
  const struct Node* const list = tenure_local(new_list(10000));
  const size_t list_bytes = 10000 * (sizeof *list + 8);
  CHECK(tenure_get_stats().eden.used >= list_bytes);

  CHECK(tenure_collect_young());
  CHECK(tenure_generation_of(list) == TENURE_SURVIVOR && tenure_get_stats().survivor.used >= list_bytes);

  CHECK(tenure_collect() && tenure_collect_clearing_soft());
  const tenure_stats stats = tenure_get_stats();
  CHECK(tenure_generation_of(list) == TENURE_OLD && stats.old.used >= list_bytes);
  CHECK(stats.young_collections == 1 && stats.full_collections == 2);
  CHECK(stats.used_bytes == stats.eden.used + stats.survivor.used + stats.old.used);
  CHECK(stats.old.used <= stats.old.capacity && stats.used_bytes <= stats.committed_bytes);
  CHECK(stats.max_bytes == 32 * MIB && stats.allocated_bytes >= list_bytes && stats.loaded_types >= 1);
  CHECK(stats.p50_pause_ns > 0 && stats.p50_pause_ns <= stats.p90_pause_ns);
  CHECK(stats.p90_pause_ns <= stats.p99_pause_ns && stats.max_pause_ns < stats.total_pause_ns);
  CHECK(stats.concurrent_collections == 0 && stats.slices == 0 && stats.total_slice_time_ns == 0);
#ifdef TENURE_MOVING
  CHECK(stats.objects_move);
#else
  CHECK(!stats.objects_move);
#endif
}

C_TEST(CHeap, IdleTimeFinishesAConcurrentCollection) {
  start_exact_heap("-XX:InitiatingHeapOccupancyPercent=0");
  const struct Node* const list = tenure_local(new_list(10000));
  for (int offers = 0; offers < 10000 && tenure_get_stats().concurrent_collections == 0; ++offers)
    tenure_collect_while_idle(1000000);
  CHECK(tenure_get_stats().concurrent_collections > 0 && is_intact_list(list, 10000));
}

C_TEST(CHeap, AnEndlessOfferOfIdleTimeReturnsWhenNothingIsDue) {
  start_exact_heap("");
  CHECK(!tenure_collect_while_idle(UINT64_MAX));
}

static struct Node* hashed;
static uint32_t first_hash;

static void take_first_hash(void) {
  hashed = new_node(0);
  first_hash = tenure_identity_hash(hashed);
}

C_TEST(CHeap, TheIdentityHashOutlastsMoves) {
  start_exact_heap("");
  tenure_roots* const roots = tenure_add_global("hashed", &hashed, NULL);
  on_another_thread(take_first_hash);
  collect_and_reuse();
  CHECK(first_hash != 0 && tenure_identity_hash(hashed) == first_hash);
  CHECK(tenure_identity_hash((const char*)hashed + 1) == first_hash); /* with a tag */
  tenure_remove_roots(roots);
}

C_TEST(CHeap, QuestionsAboutOtherMemoryHaveAnswers) {
  start_exact_heap("");
  CHECK(tenure_generation_of(NULL) == TENURE_NOT_MANAGED);
  CHECK(tenure_generation_of(&first_hash) == TENURE_NOT_MANAGED);
  CHECK(tenure_type_of(NULL) == NULL && tenure_type_of(&first_hash) == NULL);
  CHECK(tenure_type_of(tenure_queue_new()) == NULL);
  CHECK_FAILS(tenure_identity_hash(NULL), "the object is NULL");
  CHECK_FAILS(tenure_identity_hash(&first_hash), "does not name a managed object");
}

static int ready_pipe[2];
static int finish_pipe[2];
static atomic_bool may_finish;

static void* compute_with_safepoints(void* unused) {
  (void)unused;
  const struct Node* const list = new_list(100);
  if (write(ready_pipe[1], "", 1) != 1) return NULL;
  while (!atomic_load(&may_finish)) tenure_safepoint();
  return is_intact_list(list, 100) ? &may_finish : NULL;
}

static void* poll_while_blocking(void* unused) {
  (void)unused;
  const struct Node* const list = new_list(100);
  tenure_blocking_begin();
  const bool was_undisturbed = write(ready_pipe[1], "", 1) == 1 &&
                               poll(&(struct pollfd){.fd = finish_pipe[0], .events = POLLIN}, 1, -1) == 1;
  tenure_blocking_end();
  return was_undisturbed && is_intact_list(list, 100) ? &may_finish : NULL;
}

C_TEST(CHeap, OtherThreadsStopAtSafepointsAndKeepTheirObjectsWhileBlocking) {
  start_conservative_heap(POISONING);
  CHECK(pipe(ready_pipe) == 0 && pipe(finish_pipe) == 0);
  void* (*const bodies[])(void*) = {compute_with_safepoints, poll_while_blocking};
  pthread_t threads[COUNT_OF(bodies)];
  atomic_store(&may_finish, false);
  for (size_t index = 0; index < COUNT_OF(bodies); ++index) {
    char ready = 0;
    CHECK(pthread_create(&threads[index], NULL, bodies[index], NULL) == 0);
    CHECK(read(ready_pipe[0], &ready, 1) == 1);
  }
  collect_and_reuse();
  atomic_store(&may_finish, true);
  CHECK(write(finish_pipe[1], "", 1) == 1);
  for (size_t index = 0; index < COUNT_OF(bodies); ++index) {
    void* result = NULL;
    CHECK(pthread_join(threads[index], &result) == 0 && result != NULL);
    CHECK(close(ready_pipe[index]) == 0 && close(finish_pipe[index]) == 0);
  }
}

static void allocate_while_blocking(void) {
  start_conservative_heap("");
  new_node(0);
  tenure_blocking_begin();
  new_node(0);
}

C_TEST(CHeap, AllocatingWhileBlockingIsAClearError) {
  CHECK(dies_with(allocate_while_blocking, "allocated inside a BlockingScope"));
}
