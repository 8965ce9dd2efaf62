/* In C: arrays whose length Tenure keeps, stores of every kind of word, and stores in bulk. */
#include <pthread.h>
#include <stdatomic.h>

#include "embedding/c_test.h"

#define NAN_PREFIX UINT64_C(0xfffc000000000000)

/* Inline, in the next hole, anchored, in a run, and zeroed in pieces. */
static const size_t lengths[] = {0, 1, 3, 4, 5, 37, 600, 5000, 200000};

static tenure_type* pointers_type(void) {
  return test_type(&(tenure_type_description){
      .name = "Pointers", .element_size = sizeof(void*), TENURE_ELEMENT_SLOTS({.name = "item"})});
}

static struct Node** array;
static unsigned char* bytes;

C_TEST(CArrays, BytesAndHashesDoNotDisturbEachOtherOrTheLength) {
  start_exact_heap(POISONING);
  tenure_type* const type = test_type(&(tenure_type_description){.name = "Bytes", .element_size = 1});
  tenure_roots* const root = tenure_add_global("bytes", (void*)&bytes, NULL);
  for (size_t index = 0; index < 2 * COUNT_OF(lengths); ++index) {
    const size_t length = lengths[index / 2] * (index % 2 != 0 ? 8 : 1);
    bytes = tenure_new_sized(type, length);
    CHECK(tenure_length(bytes) == length && (length == 0 || (bytes[0] == 0 && bytes[length - 1] == 0)));
    const uint32_t hash = tenure_identity_hash(bytes);
    memset(bytes, 0xa5, length);
    collect_and_reuse();
    CHECK(tenure_length(bytes) == length && tenure_identity_hash(bytes) == hash);
    for (size_t byte = 0; byte < length; ++byte) CHECK(bytes[byte] == 0xa5);
  }
  CHECK_FAILS(tenure_new_sized(type, (size_t)UINT32_MAX + 1), "array size exceeds");
  tenure_remove_roots(root);
}

C_TEST(CArrays, TheFirstAndTheLastElementOwn) {
  start_exact_heap(POISONING);
  tenure_type* const type = pointers_type();
  tenure_roots* const root = tenure_add_global("array", (void*)&array, NULL);
  for (size_t index = 2; index < COUNT_OF(lengths); ++index) {
    array = tenure_new_sized(type, lengths[index]);
    for (int round = 0; round < 2; ++round) { /* young, and then old */
      TENURE_STORE(array[0], new_list(2));
      TENURE_STORE(array[lengths[index] - 1], new_list(3));
      collect_and_reuse();
      CHECK(is_intact_list(array[0], 2) && is_intact_list(array[tenure_length(array) - 1], 3));
    }
  }
  tenure_remove_roots(root);
}

struct Text {
  uint32_t flags;
  char chars[];
};

static size_t length_when_destroyed;

static void note_length(void* object, void* context) {
  (void)context;
  length_when_destroyed = tenure_length(object);
}

C_TEST(CArrays, EveryKindOfObjectHasALength) {
  start_exact_heap("");
  tenure_type* const with_word = test_type(
      &(tenure_type_description){.name = "Counted", .size = 16, .element_size = 2, .length_offset = 8});
  tenure_type* const text = test_type(&(tenure_type_description){.name = "Text",
                                                                 .size = offsetof(struct Text, chars),
                                                                 .element_size = 1,
                                                                 .length_offset = TENURE_LENGTH_IN_HEADER,
                                                                 .destroy = note_length});
  CHECK(tenure_length(new_node(1)) == 0);
  CHECK(tenure_length(tenure_new_sized(with_word, 7)) == 7);
  CHECK(tenure_length(tenure_new(text)) == 0 && tenure_collect() && tenure_await_cleanup());
  const struct Text* const made = tenure_new_sized(text, 11);
  CHECK(made->flags == 0 && tenure_length(made) == 11);
  CHECK(tenure_collect() && tenure_await_cleanup() && length_when_destroyed == 11);
}

/* Each key is the value of the entry before it, so ephemerons await all but the first. */
C_TEST(CArrays, KeysOfAWeakMapKeepTheirLengthsAndHashes) {
  start_exact_heap(POISONING);
  tenure_type* const type = test_type(&(tenure_type_description){.name = "Bytes", .element_size = 1});
  const tenure_scope scope = tenure_scope_open();
  tenure_weak_map* const map = tenure_local(tenure_weak_map_new());
  void* const first = tenure_local(tenure_new_sized(type, 0));
  void* key = first;
  for (size_t length = 1; length < 100; ++length) {
    const tenure_scope inner = tenure_scope_open();
    void* const value = tenure_local(tenure_new_sized(type, length));
    CHECK(tenure_weak_map_put(map, key, value));
    key = value;
    tenure_scope_close(inner);
  }
  collect_and_reuse();
  size_t count = 0;
  for (key = first; key != NULL; key = tenure_weak_map_get(map, key)) CHECK(tenure_length(key) == count++);
  CHECK(count == 100);
  tenure_scope_close(scope);
}

/* ---- Stores ---- */

union Boxed {
  double number;
  uint64_t bits;
};

struct Words {
  double number;
  union Boxed either;
};

static struct Words* words;

static union Boxed box(const struct Node* node) {
  return (union Boxed){.bits = NAN_PREFIX | (uintptr_t)node};
}
static const struct Node* unbox(union Boxed value) {
  return (const struct Node*)(uintptr_t)(value.bits & TENURE_ADDRESS_MASK);
}

C_TEST(CStores, ADoubleOrAUnionCountsByItsBits) {
  start_exact_heap(POISONING);
  const tenure_encoding boxed = {NAN_PREFIX, NAN_PREFIX, 0};
  tenure_type* const type = test_type(
      &(tenure_type_description){.name = "Words",
                                 .size = sizeof(struct Words),
                                 TENURE_SLOTS({TENURE_MEMBER(struct Words, number), .encoding = boxed},
                                              {TENURE_MEMBER(struct Words, either), .encoding = boxed})});
  tenure_roots* const root = tenure_add_global("words", (void*)&words, NULL);
  words = tenure_new(type);
  collect_and_reuse();
  TENURE_STORE(words->number, box(new_list(2)).number);
  collect_and_reuse();
  TENURE_STORE(words->either, box(new_list(3)));
  collect_and_reuse();
  CHECK(is_intact_list(unbox((union Boxed){.number = words->number}), 2));
  CHECK(is_intact_list(unbox(words->either), 3));
  TENURE_STORE(words->number, 2.5);
  CHECK(words->number == 2.5);
  tenure_remove_roots(root);
}

static void fill_plainly(size_t step) {
  struct Node* const list = new_list(4);
  for (size_t index = 0; index < tenure_length(array); index += step) array[index] = list;
}

static void trace_all(void* object, tenure_tracer* tracer, void* context) {
  (void)context;
  tenure_trace(tracer, object, tenure_length(object), NULL);
}

C_TEST(CStores, OneCallCoversAllOfAnObject) {
  start_exact_heap(POISONING);
  tenure_type* const types[] = {
      pointers_type(),
      test_type(&(tenure_type_description){.name = "Stack", .element_size = 8, .trace = trace_all})};
  tenure_roots* const root = tenure_add_global("array", (void*)&array, NULL);
  for (size_t index = 2; index < 2 * COUNT_OF(lengths); ++index) {
    const size_t length = lengths[index / 2];
    array = tenure_new_sized(types[index % 2], length);
    for (int round = 0; round < 2; ++round) { /* young, and then old */
      struct Node* const list = new_list(3);
      array[length - 1] = list;
      tenure_note_changed(array);
      collect_and_reuse();
      CHECK(is_intact_list(array[length - 1], 3));
      fill_plainly(97);
      tenure_note_changed(array);
      collect_and_reuse();
      for (size_t item = 0; item < length; item += 97) CHECK(is_intact_list(array[item], 4));
    }
  }
  tenure_remove_roots(root);
}

static atomic_bool is_done;

static void* collect_until_done(void* count) {
  for (; !atomic_load(&is_done); atomic_fetch_add((atomic_int*)count, 1)) tenure_collect_young();
  return NULL;
}

/* With no root registered, only the call itself keeps a collection from coming between the stores and it. */
C_TEST(CStores, AnotherThreadCannotCollectInTheMiddleOfPlainStores) {
  start_exact_heap(POISONING);
  tenure_handle* const owner =
      tenure_handle_new(TENURE_HANDLE_PINNED, tenure_new_sized(pointers_type(), 20000));
  array = tenure_handle_get(owner);
  CHECK(tenure_collect());
  tenure_note_changed(array);

  atomic_int collections = 0;
  atomic_store(&is_done, false);
  pthread_t collector;
  pthread_create(&collector, NULL, collect_until_done, &collections);
  bool is_intact = true;
  while (is_intact && atomic_load(&collections) < 50) {
    fill_plainly(1);
    tenure_note_changed(array);
    tenure_safepoint();
    is_intact = is_intact_list(array[0], 4) && is_intact_list(array[19999], 4);
  }
  atomic_store(&is_done, true);
  pthread_join(collector, NULL);
  tenure_handle_free(owner);
  CHECK(is_intact);
}

/* ---- Roots that the verifier refuses ---- */

static void* suspect;

static void register_a_pointer_into_an_object(void) {
  start_exact_heap("");
  tenure_add_global("the suspect", (void*)&suspect, NULL);
  suspect = &new_node(1)->value;
  tenure_collect();
}

static void register_a_dead_object(void) {
  start_exact_heap("");
  suspect = new_node(1);
  tenure_collect();
  tenure_add_global("the suspect", (void*)&suspect, NULL);
  tenure_collect_young();
}

C_TEST(CVerifier, NamesARootThatHoldsNoObject) {
  CHECK(dies_with(register_a_pointer_into_an_object, "root 'the suspect' .* into the middle of Node"));
  CHECK(dies_with(register_a_dead_object, "root 'the suspect' .* is not a live object"));
}
