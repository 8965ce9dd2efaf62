/* In C: types described at run time, and slots that hold tagged values. */
#include <stdatomic.h>
#include <stdlib.h>

#include "embedding/c_test.h"

#define WORD sizeof(uint64_t)
#define NAN_PREFIX UINT64_C(0xfffc000000000000)

/* A way to write values, with a tag that makes an address a pointer and one that makes it plain data. */
struct Scheme {
  tenure_encoding encoding;
  uint64_t pointer_tag;
  uint64_t data_tag;
};

static const struct Scheme plain = {{0, 0, 0}, 0, 0};
static const struct Scheme low_bit = {{1, 0, 0}, 6, 1};
static const struct Scheme odd_pointers = {{1, 1, 0}, 3, 0};
static const struct Scheme excluded_tags = {{0, 0, 1 << 0 | 1 << 4}, 5, 4};
static const struct Scheme nan_boxed = {{NAN_PREFIX, NAN_PREFIX, 0}, NAN_PREFIX | UINT64_C(1) << 49 | 2, 0};
static const struct Scheme* const schemes[] = {&plain, &low_bit, &odd_pointers, &excluded_tags, &nan_boxed};

/* Where the words under test are. Static, so that no stack points at them or at their targets. */
static struct {
  const struct Scheme* scheme;
  bool weak;
  uint64_t* holder; /* a managed object, or a table that a callback reports */
  size_t first;     /* the words are holder[first + index * stride] */
  size_t stride;
  size_t count;
  struct Node** owners;
  uint64_t* before;
} subject;

/* The words take turns to be these. */
enum Role { owned_pointer, only_pointer, lookalike, role_count };

static uint64_t* word_at(size_t index) { return &subject.holder[subject.first + index * subject.stride]; }

static void store_young_objects(void) {
  for (size_t index = 0; index < subject.count; ++index) {
    /* A gap for compaction to close. A pin holds its neighbours too, so a few objects get wide gaps. */
    for (size_t gap = 0; gap <= 1000 / subject.count; ++gap) new_node(-1);
    struct Node* const node = new_node((int64_t)index);
    const enum Role role = index % role_count;
    uint64_t word = (uintptr_t)node | subject.scheme->pointer_tag;
    if (role == lookalike) word = subject.scheme == &plain ? 0 : (uintptr_t)node | subject.scheme->data_tag;
    subject.owners[index] = role == only_pointer ? NULL : node;
    TENURE_STORE(*word_at(index), word);
    subject.before[index] = word;
  }
}

static void check_words(void) {
  for (size_t index = 0; index < subject.count; ++index) {
    const uint64_t word = *word_at(index);
    const enum Role role = index % role_count;
    if (role == lookalike) {
      CHECK(word == subject.before[index]);
    } else if (role == only_pointer && subject.weak) {
      CHECK(word == 0);
    } else {
      const struct Node* const node = (struct Node*)(uintptr_t)(word & TENURE_ADDRESS_MASK);
      CHECK((word & ~TENURE_ADDRESS_MASK) == subject.scheme->pointer_tag);
      CHECK(node->value == (int64_t)index);
      CHECK(role == only_pointer || node == subject.owners[index]);
    }
  }
}

static void check_how_many_moved(void) {
  size_t moved = 0;
  for (size_t index = owned_pointer; index < subject.count; index += role_count)
    moved += *word_at(index) != subject.before[index];
#ifdef TENURE_MOVING
  CHECK(moved > subject.count / role_count / 2); /* not all: a stale word on a stack may pin a few */
#else
  CHECK(moved == 0);
#endif
}

static void trace_owners(tenure_tracer* tracer, void* context) {
  (void)context;
  tenure_trace(tracer, &subject.holder, 1, NULL);
  tenure_trace(tracer, subject.owners, subject.count, NULL);
}

static void trace_words(tenure_tracer* tracer, uint64_t* words) {
  (subject.weak ? tenure_trace_weak : tenure_trace)(tracer, words, subject.count, &subject.scheme->encoding);
}

/* Points the words at young objects, first from a young holder and then from an old one. */
static void exercise(void (*make_holder)(void)) {
  subject.owners = calloc(subject.count, sizeof(struct Node*));
  subject.before = calloc(subject.count, WORD);
  subject.holder = NULL;
  tenure_roots* const roots = tenure_add_roots("owners", trace_owners, NULL);
  on_another_thread(make_holder);

  bool (*const collections[])(void) = {tenure_collect_young, tenure_collect_clearing_soft,
                                       tenure_collect_young};
  for (size_t round = 0; round < COUNT_OF(collections); ++round) {
    on_another_thread(store_young_objects);
    collections[round]();
    on_another_thread(check_words);
    on_another_thread(check_how_many_moved);
    tenure_collect_young();
    on_another_thread(check_words);
  }
  tenure_remove_roots(roots);
  free(subject.owners);
  free(subject.before);
}

static void exercise_every_scheme(void (*make_holder)(void), size_t first, size_t stride, size_t count) {
  subject.first = first;
  subject.stride = stride;
  subject.count = count;
  for (size_t index = 0; index < 2 * COUNT_OF(schemes); ++index) {
    start_exact_heap("-Xms32m -XX:ParallelGCThreads=2 " POISONING);
    subject.scheme = schemes[index / 2];
    subject.weak = index % 2 != 0;
    exercise(make_holder);
    tenure_stop();
  }
}

static tenure_slot slot_at(size_t word) {
  return (tenure_slot){"value", word * WORD, subject.scheme->encoding, subject.weak};
}

static void make_record(void) {
  tenure_slot slots[64];
  for (size_t index = 0; index < subject.count; ++index)
    slots[index] = slot_at(subject.first + index * subject.stride);
  subject.holder =
      tenure_new(test_type(&(tenure_type_description){.name = "Record",
                                                      .size = slots[subject.count - 1].offset + WORD,
                                                      .slots = slots,
                                                      .slot_count = subject.count}));
}

C_TEST(CSlots, InTheFirst64Words) { exercise_every_scheme(make_record, 0, 1, 64); }
C_TEST(CSlots, FarIntoAMovableObject) { exercise_every_scheme(make_record, 60, 7, 60); }
C_TEST(CSlots, FarIntoAnObjectOfManyRegions) { exercise_every_scheme(make_record, 1, 300, 60); }

static void make_array(void) {
  const tenure_slot element = slot_at(subject.stride - 1);
  const tenure_type_description array = {.name = "Array",
                                         .size = (subject.first - (subject.stride - 1)) * WORD,
                                         .element_size = subject.stride * WORD,
                                         .element_slots = &element,
                                         .element_slot_count = 1};
  subject.holder = tenure_new_sized(test_type(&array), subject.count);
  CHECK(subject.holder[0] == subject.count);
}

C_TEST(CSlots, InASmallArrayOfWords) { exercise_every_scheme(make_array, 1, 1, 300); }
C_TEST(CSlots, InASmallArrayOfRecords) { exercise_every_scheme(make_array, 4, 3, 150); }
C_TEST(CSlots, InAnArrayOfWordsThatSpansRegions) { exercise_every_scheme(make_array, 1, 1, 4500); }
C_TEST(CSlots, InAHugeArrayOfRecordsThatStartsInOld) { exercise_every_scheme(make_array, 502, 501, 300); }

static void trace_object(void* object, tenure_tracer* tracer, void* context) {
  CHECK(context == &subject);
  trace_words(tracer, (uint64_t*)object + subject.first);
}

static void make_traced(void) {
  const tenure_type_description traced = {
      .name = "Traced", .size = WORD, .element_size = WORD, .trace = trace_object, .context = &subject};
  subject.holder = tenure_new_sized(test_type(&traced), subject.count);
}

C_TEST(CSlots, ReportedByTheCallbackOfASmallObject) { exercise_every_scheme(make_traced, 1, 1, 300); }
C_TEST(CSlots, ReportedByTheCallbackOfAnObjectThatSpansRegions) {
  exercise_every_scheme(make_traced, 1, 1, 4500);
}

static uint64_t table[300];

static void trace_table_twice(tenure_tracer* tracer, void* context) {
  if (subject.holder == NULL) return;
  trace_words(tracer, context);
  trace_words(tracer, context);
}

static void use_table(void) { subject.holder = memset(table, 0, sizeof table); }

C_TEST(CSlots, ReportedTwiceByARootCallback) {
  subject.holder = NULL;
  tenure_roots* const roots = tenure_add_roots("table", trace_table_twice, table);
  exercise_every_scheme(use_table, 0, 1, COUNT_OF(table));
  tenure_remove_roots(roots);
}

static tenure_roots* globals[2 * COUNT_OF(table)];

static void register_each_word_twice(void) {
  use_table();
  for (size_t index = 0; index < COUNT_OF(globals); ++index)
    globals[index] = tenure_add_global("word", &table[index / 2], &subject.scheme->encoding);
}

C_TEST(CSlots, RegisteredTwiceAsGlobals) {
  start_exact_heap(POISONING);
  subject.first = 0;
  subject.stride = 1;
  subject.count = COUNT_OF(table);
  subject.weak = false;
  for (size_t index = 0; index < COUNT_OF(schemes); ++index) {
    subject.scheme = schemes[index];
    exercise(register_each_word_twice);
    for (size_t global = 0; global < COUNT_OF(globals); ++global) tenure_remove_roots(globals[global]);
  }
}

struct Nodes {
  size_t length;
  struct Node* at[];
};

static struct Nodes* new_old_nodes(size_t length) {
  const tenure_type_description nodes = {.name = "Nodes",
                                         .size = sizeof(struct Nodes),
                                         .element_size = WORD,
                                         .element_slots = &(tenure_slot){.name = "node"},
                                         .element_slot_count = 1};
  struct Nodes* const array = tenure_local(tenure_new_sized(test_type(&nodes), length));
  tenure_collect();
  return array;
}

C_TEST(CSlots, MoveCopiesWithTheBarrier) {
  start_exact_heap(POISONING);
  struct Nodes* const array = new_old_nodes(1000);
  struct Node* young[100];
  for (int index = 0; index < 100; ++index) young[index] = new_node(index);
  tenure_move(&array->at[800], young, sizeof young);
  tenure_move(&array->at[850], &array->at[800], sizeof young);
  tenure_move(young, NULL, 0);
  collect_and_reuse();
  for (int index = 0; index < 100; ++index) CHECK(array->at[850 + index]->value == index);
}

C_TEST(CSlots, NoteStoreIsTheBarrierAlone) {
  start_exact_heap(POISONING);
  struct Nodes* const array = new_old_nodes(1000);
  array->at[900] = new_list(3);
  tenure_note_store(&array->at[900], (uintptr_t)array->at[900]);
  collect_and_reuse();
  CHECK(is_intact_list(array->at[900], 3));
}

static void store_without_barrier(void) {
  start_exact_heap("");
  struct Nodes* const array = new_old_nodes(1000);
  array->at[900] = new_node(0);
  tenure_collect_young();
}

C_TEST(CSlots, VerifyHeapNamesAStoreWithoutTheBarrier) {
  CHECK(dies_with(store_without_barrier, "offset 7208 of Nodes .* without the write barrier"));
}

#define CHECK_REFUSED(message, ...) \
  CHECK_FAILS(tenure_type_new(&(tenure_type_description){.name = "Bad", __VA_ARGS__}), message)
#define SLOT(...) .slots = &(tenure_slot){.name = "x", __VA_ARGS__}, .slot_count = 1
#define ELEMENT_SLOT(...) .element_slots = &(tenure_slot){.name = "x", __VA_ARGS__}, .element_slot_count = 1

C_TEST(CTypes, ABadDescriptionIsRefusedWithItsFault) {
  const tenure_slot twins[] = {{.name = "x"}, {.name = "y"}};
  CHECK_FAILS(tenure_type_new(&(tenure_type_description){.size = 8}), "the type's name is NULL");
  CHECK_FAILS(tenure_type_new(&(tenure_type_description){.name = "", .size = 8}), "it has no name");
  CHECK_REFUSED("cannot create the type 'Bad': its size must be", .size = 0);
  CHECK_REFUSED("its size must be", .size = SIZE_MAX);
  CHECK_REFUSED("its alignment must be", .size = 8, .alignment = 24);
  CHECK_REFUSED("its alignment must be", .size = 8, .alignment = 128);
  CHECK_REFUSED("a list of slots is NULL", .size = 8, .slot_count = 1);
  CHECK_REFUSED("'x' at offset 4 is not an aligned word", .size = 16, SLOT(.offset = 4));
  CHECK_REFUSED("'x' at offset 8 is not an aligned word within the size", .size = 15, SLOT(.offset = 8));
  CHECK_REFUSED("'y' at offset 0 is listed twice", .size = 8, .slots = twins, .slot_count = 2);
  CHECK_REFUSED("overlaps the address", .size = 8, SLOT(.encoding = {.mask = 8}));
  CHECK_REFUSED("tag bits outside its mask", .size = 8, SLOT(.encoding = {.mask = 1, .bits = 2}));
  CHECK_REFUSED("no element size", .size = 8, ELEMENT_SLOT(.offset = 0));
  CHECK_REFUSED("element size is above", .size = 8, .element_size = SIZE_MAX);
  CHECK_REFUSED("its length must be", .size = 8, .element_size = 1, .length_offset = 8);
  CHECK_REFUSED("at the offset of its length", .size = 8, .element_size = 1, SLOT(.offset = 0));
  CHECK_REFUSED("multiples of 8", .size = 8, .element_size = 12, ELEMENT_SLOT(.offset = 0));
  CHECK_REFUSED("within an element", .size = 8, .element_size = 8, ELEMENT_SLOT(.offset = 8));
}

C_TEST(CTypes, TheDescriptionIsCopiedAndInstancesKnowTheirType) {
  start_conservative_heap("");
  char name[] = "Point";
  tenure_type* const type = test_type(&(tenure_type_description){.name = name, .size = 3});
  name[0] = 'J';
  const void* const point = tenure_new(type);
  collect_and_reuse();
  CHECK(tenure_type_of(point) == type && strcmp(tenure_type_name(type), "Point") == 0);
}

static bool is_filled_with(const unsigned char* bytes, size_t count, unsigned char value) {
  return count == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static unsigned char* kept[48];

static void trace_kept(tenure_tracer* tracer, void* context) {
  (void)context;
  tenure_trace(tracer, kept, COUNT_OF(kept), NULL);
}

/* Instances of `size` bytes are zeroed and aligned, and keep their contents. */
static void check_instances(tenure_type* type, size_t length, size_t size, size_t alignment) {
  const size_t skipped = length != 0 ? WORD : 0;
  for (size_t index = 0; index < COUNT_OF(kept); ++index) {
    new_node(-1);
    kept[index] = length != 0 ? tenure_new_sized(type, length) : tenure_new(type);
    CHECK(is_filled_with(kept[index] + skipped, size - skipped, 0));
    memset(kept[index] + skipped, (int)index + 1, size - skipped);
  }
  collect_and_reuse();
  for (size_t index = 0; index < COUNT_OF(kept); ++index) {
    CHECK((uintptr_t)kept[index] % alignment == 0);
    CHECK(is_filled_with(kept[index] + skipped, size - skipped, index + 1));
  }
}

C_TEST(CTypes, ObjectsOfEverySizeAndAlignment) {
  start_exact_heap("");
  tenure_roots* const roots = tenure_add_roots("kept", trace_kept, NULL);
  const size_t sizes[] = {1, 9, 4088, 4089, 6000, 20000, 40000};
  for (size_t index = 0; index < COUNT_OF(sizes); ++index) {
    for (size_t alignment = 1; alignment <= 64; alignment *= 4) {
      const size_t size = sizes[index];
      tenure_type_description blob = {.name = "Blob", .size = size, .alignment = alignment};
      check_instances(test_type(&blob), 0, size, alignment);
      blob.size = WORD + 1;
      blob.element_size = 1;
      check_instances(test_type(&blob), size, blob.size + size, alignment);
    }
  }
  tenure_remove_roots(roots);
}

static tenure_type* still_type;
static uintptr_t hidden_addresses[COUNT_OF(kept)];

static void make_still_objects(void) {
  for (size_t index = 0; index < COUNT_OF(kept); ++index) {
    new_node(-1);
    kept[index] = tenure_new(still_type);
    hidden_addresses[index] = ~(uintptr_t)kept[index];
  }
}

static void check_that_none_moves(const tenure_type_description* description) {
  start_exact_heap("");
  tenure_roots* const roots = tenure_add_roots("kept", trace_kept, NULL);
  still_type = test_type(description);
  on_another_thread(make_still_objects);
  collect_and_reuse();
  tenure_remove_roots(roots);
  for (size_t index = 0; index < COUNT_OF(kept); ++index)
    CHECK(hidden_addresses[index] == ~(uintptr_t)kept[index]);
  memset(kept, 0, sizeof kept);
}

C_TEST(CTypes, AnImmovableObjectStaysPut) {
  memset(kept, 0, sizeof kept);
  check_that_none_moves(&(tenure_type_description){.name = "Still", .size = 16, .immovable = true});
}

C_TEST(CTypes, AnObjectAbove4KiBStaysPut) {
  memset(kept, 0, sizeof kept);
  check_that_none_moves(&(tenure_type_description){.name = "Large", .size = 5000});
}

struct Lifecycle {
  atomic_int finalized;
  atomic_int destroyed;
  atomic_int unloaded;
  struct Node* revived;
};

static void revive(void* object, void* context) {
  struct Lifecycle* const lifecycle = context;
  lifecycle->revived = object;
  ++lifecycle->finalized;
}

static void count_destruction(void* object, void* context) {
  const struct Node* const node = object;
  CHECK(node->next == NULL && node->value == 7);
  ++((struct Lifecycle*)context)->destroyed;
}

static void count_unloading(void* context) { ++((struct Lifecycle*)context)->unloaded; }

static tenure_type* mortal_type(struct Lifecycle* lifecycle, void (*finalize)(void*, void*),
                                void (*destroy)(void*, void*)) {
  return tenure_type_new(&(tenure_type_description){.name = "Mortal",
                                                    .size = sizeof(struct Node),
                                                    SLOT(.offset = offsetof(struct Node, next)),
                                                    .finalize = finalize,
                                                    .destroy = destroy,
                                                    .unload = count_unloading,
                                                    .context = lifecycle});
}

static struct Node* new_mortal(tenure_type* type) {
  const tenure_scope scope = tenure_scope_open();
  struct Node* const mortal = tenure_local(tenure_new(type));
  mortal->value = 7;
  TENURE_STORE(mortal->next, new_list(3));
  tenure_scope_close(scope);
  return mortal;
}

static void collect_and_clean_up(void) { CHECK(tenure_collect() && tenure_await_cleanup()); }

C_TEST(CTypes, AReleasedTypeOutlastsFinalizationRevivalAndDestruction) {
  start_exact_heap(POISONING);
  struct Lifecycle lifecycle = {0};
  tenure_roots* const roots = tenure_add_global("revived", &lifecycle.revived, NULL);
  tenure_type* const type = mortal_type(&lifecycle, revive, count_destruction);
  new_mortal(type);
  tenure_type_release(type);

  collect_and_clean_up();
  collect_and_reuse();
  CHECK(lifecycle.finalized == 1 && lifecycle.destroyed == 0 && lifecycle.unloaded == 0);
  CHECK(is_intact_list(lifecycle.revived->next, 3));
  CHECK(strcmp(tenure_type_name(tenure_type_of(lifecycle.revived)), "Mortal") == 0);

  tenure_remove_roots(roots);
  collect_and_clean_up();
  CHECK(lifecycle.finalized == 1 && lifecycle.destroyed == 1 && lifecycle.unloaded == 0);
  const size_t loaded = tenure_get_stats().loaded_types;
  collect_and_clean_up();
  CHECK(lifecycle.unloaded == 1 && tenure_get_stats().loaded_types == loaded - 1);
}

C_TEST(CTypes, EveryInstanceIsFinalized) {
  start_exact_heap("");
  struct Lifecycle lifecycle = {0};
  tenure_type* const type = mortal_type(&lifecycle, revive, NULL);
  for (int count = 0; count < 1000; ++count) new_mortal(type);
  tenure_type_release(type);
  CHECK(tenure_collect_young() && tenure_await_cleanup());
  CHECK(lifecycle.finalized == 1000 && tenure_get_stats().finalizable.cleared == 1000);
  collect_and_clean_up();
  CHECK(lifecycle.unloaded == 1);
}

C_TEST(CTypes, StoppingDestroysWithoutFinalizingAndUnloadsReleasedTypes) {
  start_conservative_heap("");
  struct Lifecycle lifecycle = {0};
  tenure_type* const released = mortal_type(&lifecycle, revive, count_destruction);
  tenure_type* const retained = mortal_type(&lifecycle, revive, count_destruction);
  struct Node* volatile const on_stack[] = {new_mortal(released), new_mortal(retained)};
  tenure_type_release(released);
  tenure_stop();
  (void)on_stack[0];
  CHECK(lifecycle.finalized == 0 && lifecycle.destroyed == 2 && lifecycle.unloaded == 1);
  tenure_type_release(retained);
  CHECK(lifecycle.unloaded == 2);
}

C_TEST(CTypes, AnUnusedTypeUnloadsAtOnceAndARefusedOneNever) {
  struct Lifecycle lifecycle = {0};
  CHECK_REFUSED("its size", .unload = count_unloading, .context = &lifecycle);
  tenure_type_release(NULL);
  CHECK(lifecycle.unloaded == 0);
  tenure_type_release(mortal_type(&lifecycle, NULL, NULL));
  CHECK(lifecycle.unloaded == 1);
}
