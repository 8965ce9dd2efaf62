/* In C: references, queues, cleaners, weak maps and native bytes. */
#include <pthread.h>
#include <stdatomic.h>

#include "embedding/c_test.h"

#define STRESS "-XX:StressInterval=1"

static bool is_in_state(const tenure_reference* reference, tenure_activity activity,
                        tenure_queue_state queue) {
  const tenure_reference_state state = tenure_reference_state_of(reference);
  return state.activity == activity && state.queue == queue;
}

static void collect_and_clean_up(void) { CHECK(tenure_collect() && tenure_await_cleanup()); }

C_TEST(CReferences, EachKindIsClearedAndEnqueuedWithItsAttachment) {
  start_exact_heap(STRESS);
  tenure_queue* const queue = tenure_local(tenure_queue_new());
  for (tenure_strength strength = TENURE_SOFT; strength <= TENURE_PHANTOM; ++strength) {
    const tenure_scope scope = tenure_scope_open();
    struct Node* const referent = tenure_local(new_node(0));
    tenure_reference* const reference =
        tenure_local(tenure_reference_new(strength, referent, queue, new_list(3)));
    CHECK(tenure_collect_clearing_soft() && tenure_await_cleanup());
    CHECK(tenure_reference_get(reference) == (strength == TENURE_PHANTOM ? NULL : referent));
    CHECK(tenure_reference_refers_to(reference, referent) && !tenure_reference_refers_to(reference, queue));
    CHECK(is_in_state(reference, TENURE_ACTIVE, TENURE_REGISTERED) && tenure_queue_poll(queue) == NULL);

    tenure_scope_close(scope);
    tenure_local(reference);
    collect_and_clean_up();
    CHECK(tenure_reference_refers_to(reference, NULL) == (strength != TENURE_SOFT));
    CHECK(tenure_collect_clearing_soft() && tenure_await_cleanup());
    CHECK(tenure_reference_get(reference) == NULL &&
          is_in_state(reference, TENURE_INACTIVE, TENURE_ENQUEUED));
    CHECK(tenure_queue_poll(queue) == reference && is_in_state(reference, TENURE_INACTIVE, TENURE_DEQUEUED));
    CHECK(is_intact_list(tenure_reference_attachment(reference), 3));
  }
  const tenure_stats stats = tenure_get_stats();
  CHECK(stats.soft.cleared == 1 && stats.weak.cleared == 1 && stats.phantom.cleared == 1);
  CHECK(stats.weak.discovered >= 1);
}

C_TEST(CReferences, ClearingPreventsEnqueueingAndEnqueueingWorksOnce) {
  start_exact_heap("");
  tenure_queue* const queue = tenure_local(tenure_queue_new());
  tenure_reference* const reference =
      tenure_local(tenure_reference_new(TENURE_WEAK, new_node(0), queue, NULL));
  tenure_reference_clear(reference);
  collect_and_clean_up();
  CHECK(tenure_reference_get(reference) == NULL && tenure_queue_poll(queue) == NULL);
  CHECK(tenure_reference_enqueue(reference) && !tenure_reference_enqueue(reference));
  CHECK(tenure_queue_remove(queue, UINT64_MAX) == reference && tenure_queue_remove(queue, 1) == NULL);
}

C_TEST(CReferences, EveryPartIsOptionalButTheStrength) {
  start_conservative_heap("");
  tenure_reference* const reference = tenure_reference_new(TENURE_WEAK, NULL, NULL, NULL);
  CHECK(tenure_reference_get(reference) == NULL && tenure_reference_attachment(reference) == NULL);
  CHECK(tenure_reference_state_of(reference).queue == TENURE_UNREGISTERED);
  CHECK(!tenure_reference_enqueue(reference));
  CHECK_FAILS(tenure_reference_new((tenure_strength)3, NULL, NULL, NULL), "unknown strength");
}

static void* remove_for_ever(void* queue) { return tenure_queue_remove(queue, 0); }
static void* remove_for_longest(void* queue) { return tenure_queue_remove(queue, UINT64_MAX); }

C_TEST(CReferences, RemoveWaitsForACollection) {
  start_exact_heap("");
  tenure_queue* const queue = tenure_local(tenure_queue_new());
  void* (*const waits[])(void*) = {remove_for_ever, remove_for_longest};
  for (size_t index = 0; index < COUNT_OF(waits); ++index) {
    pthread_t waiter;
    CHECK(pthread_create(&waiter, NULL, waits[index], queue) == 0);
    const void* const reference =
        tenure_local(tenure_reference_new(TENURE_PHANTOM, new_node(0), queue, NULL));
    CHECK(tenure_collect());
    void* removed = NULL;
    CHECK(pthread_join(waiter, &removed) == 0 && removed == reference);
  }
}

static void count_call(void* calls) { ++*(atomic_int*)calls; }

C_TEST(CCleaners, OneThatIsNotKeptRunsOnceAfterItsObjectDies) {
  start_exact_heap(STRESS);
  atomic_int calls = 0;
  const tenure_scope scope = tenure_scope_open();
  CHECK(tenure_cleaner_new(tenure_local(new_node(0)), count_call, &calls) != NULL);
  collect_and_clean_up();
  CHECK(calls == 0);
  tenure_scope_close(scope);
  collect_and_clean_up();
  collect_and_clean_up();
  CHECK(calls == 1);
}

C_TEST(CCleaners, CleaningEarlyRunsItNowAndNeverAgain) {
  start_exact_heap("");
  atomic_int calls = 0;
  tenure_cleaner* const cleaner = tenure_local(tenure_cleaner_new(new_node(0), count_call, &calls));
  tenure_cleaner_clean(cleaner);
  CHECK(calls == 1);
  tenure_cleaner_clean(cleaner);
  collect_and_clean_up();
  CHECK(calls == 1);
}

C_TEST(CCleaners, MissingArgumentsFail) {
  start_exact_heap("");
  CHECK_FAILS(tenure_cleaner_new(NULL, count_call, NULL), "the object is NULL");
  CHECK_FAILS(tenure_cleaner_new(new_node(0), NULL, NULL), "the action is NULL");
  CHECK_FAILS(tenure_declare_native_bytes(NULL, 1), "the object is NULL");
}

C_TEST(CCleaners, NativeBytesCountUntilDeathOrCleaning) {
  start_exact_heap("");
  tenure_cleaner* const cleaner = tenure_local(tenure_declare_native_bytes(tenure_local(new_node(0)), 1000));
  CHECK(tenure_declare_native_bytes(new_node(0), 500) != NULL && tenure_get_stats().native_bytes == 1500);
  collect_and_clean_up();
  CHECK(tenure_get_stats().native_bytes == 1000);
  tenure_cleaner_clean(cleaner);
  CHECK(tenure_get_stats().native_bytes == 0);
}

C_TEST(CCleaners, NativeBytesStartCollections) {
  start_exact_heap("");
  for (int count = 0; count < 100; ++count) CHECK(tenure_declare_native_bytes(new_node(0), 10 << 20) != NULL);
  CHECK(tenure_get_stats().young_collections + tenure_get_stats().full_collections > 0);
}

C_TEST(CWeakMaps, PutGetAndRemoveGoByIdentity) {
  start_conservative_heap(STRESS);
  tenure_weak_map* const map = tenure_weak_map_new();
  struct Node* const key = new_node(0);
  CHECK(tenure_weak_map_get(map, key) == NULL && !tenure_weak_map_remove(map, key));
  CHECK(tenure_weak_map_put(map, key, new_list(2)) && tenure_weak_map_put(map, key, new_list(3)));
  CHECK(tenure_weak_map_size(map) == 1 && is_intact_list(tenure_weak_map_get(map, key), 3));
  CHECK(tenure_weak_map_get(map, new_node(0)) == NULL);
  CHECK(tenure_weak_map_remove(map, key) && tenure_weak_map_size(map) == 0);

  static int unmanaged;
  CHECK_FAILS(tenure_weak_map_put(map, &unmanaged, key), "does not name a managed object");
  CHECK_FAILS(tenure_weak_map_put(map, key, &unmanaged), "does not name a managed object");
}

C_TEST(CWeakMaps, AnEntryDiesWithItsKeyEvenIfTheValuePointsBack) {
  start_exact_heap(STRESS);
  tenure_weak_map* const map = tenure_local(tenure_weak_map_new());
  const tenure_scope scope = tenure_scope_open();
  struct Node* keys[40];
  for (int index = 0; index < 40; ++index) {
    keys[index] = tenure_local(new_node(0));
    struct Node* const value = new_node(index);
    TENURE_STORE(value->next, keys[index]);
    CHECK(tenure_weak_map_put(map, keys[index], value));
  }
  collect_and_clean_up();
  for (int index = 0; index < 40; ++index)
    CHECK(((struct Node*)tenure_weak_map_get(map, keys[index]))->value == index);
  tenure_scope_close(scope);
  collect_and_clean_up();
  CHECK(tenure_weak_map_size(map) == 0 && tenure_get_stats().ephemeron.cleared == 40);
}
