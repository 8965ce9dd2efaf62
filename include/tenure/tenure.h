/* Tenure's C interface, for language runtimes. C11. docs/embedding.md is the guide.
 *
 * By default a pointer on a stack or in a register keeps its object alive, so local variables need no
 * handles. To own from anywhere else, it must be in a described slot of a managed object, in a registered
 * root, or in a handle. Objects keep their addresses, unless the program is built with tenure-moving
 * (docs/moving.md).
 *
 * A function that fails returns NULL or false, and tenure_error() says why. Any thread may call any function.
 * Callbacks must not longjmp out. */
#ifndef TENURE_TENURE_H
#define TENURE_TENURE_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, readability-implicit-bool-conversion): C */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tenure/detail/fast_paths.h>

#ifndef TENURE_VISIBLE_ADDRESSES
#error \
    "<tenure/tenure.h> needs compiler flags that keep local pointers visible. Use the package tenure-c (in CMake, tenure::c), or tenure-moving for a heap that moves objects."
#endif

#ifdef __cplusplus
#include <type_traits>
#define TENURE_IS_FLOATING(value) std::is_floating_point_v<std::decay_t<decltype(value)>>
#define TENURE_REQUIRE static_assert
extern "C" {
#else
#define TENURE_IS_FLOATING(value) _Generic((value), float: 1, double: 1, long double: 1, default: 0)
#define TENURE_REQUIRE _Static_assert
#endif

/* ---- The heap ---- */

/* Starts the process's heap with HotSpot's flags, such as "-Xmx64m -Xlog:gc", or NULL. TENURE_OPTIONS
 * overrides them. Without this call, the first allocation starts a default heap. If a heap is running, the
 * caller shares it, and its flags are only checked. */
bool tenure_start(const char* flags);

/* Undoes one tenure_start, on any thread. The last ends the heap, unless that is the default one or a C++
 * Heap shares it: it clears all roots and handles, and destroys all objects. Types, handles and registrations
 * stay valid, for the next heap or to be released. */
void tenure_stop(void);

/* Why this thread's last failed call failed. */
const char* tenure_error(void);

/* The library's version, such as "0.2.0". */
const char* tenure_version(void);

bool tenure_collect(void);
bool tenure_collect_young(void);
bool tenure_collect_clearing_soft(void);

/* Offers the collector about this much of the calling thread's time, for the concurrent collection that is
 * running or soon due. False if there is nothing more to do for now, as well as on failure. */
bool tenure_collect_while_idle(uint64_t nanoseconds);

/* Waits for the enqueueing, finalizers, cleaners and destructors that collections have left to do. */
bool tenure_await_cleanup(void);

/* ---- Threads ---- */

/* Allocating does this too. A thread must be attached before it holds a pointer to a managed object. */
void tenure_attach_thread(void);

/* Lets a waiting collection start. While there are root callbacks, for long loops that neither allocate nor
 * block. */
void tenure_safepoint(void);

/* Between these the thread keeps off the heap, and Tenure does not signal it. Optional. */
void tenure_blocking_begin(void);
void tenure_blocking_end(void);

/* ---- Types ---- */

/* Tells which values of a 64-bit word are pointers. The tag may take the low 3 bits and the top 16. The
 * collector leaves it alone. All zeroes means a plain pointer. */
typedef struct tenure_encoding {
  uint64_t mask; /* a pointer has (word & mask) == bits, ... */
  uint64_t bits;
  uint8_t excluded_low_tags; /* ...and its low 3 bits are not one of these: bit n stands for the tag n */
} tenure_encoding;

/* An aligned word that may hold a pointer to the start of a managed object. */
typedef struct tenure_slot {
  const char* name;
  size_t offset;
  tenure_encoding encoding;
  bool weak; /* the whole word is set to zero when its object dies */
} tenure_slot;

/* Given to trace callbacks. They run inside a pause, on any thread, perhaps more than once. They may read
 * their own plain data, and must not follow a managed pointer, allocate (not with malloc either) or lock. */
typedef struct tenure_tracer tenure_tracer;

/* Each reports `count` consecutive slots: the slots themselves, not copies. `encoding` may be NULL. */
void tenure_trace(tenure_tracer* tracer, void* slots, size_t count, const tenure_encoding* encoding);
void tenure_trace_weak(tenure_tracer* tracer, void* slots, size_t count, const tenure_encoding* encoding);

/* Keeps the `finalize` and `destroy` callbacks of some types off the cleanup thread, for an interpreter that
 * is not thread-safe. They wait here, and their objects with them, until it runs the queue. tenure_stop runs
 * what is left. So does exit, on the thread that last ran the queue. */
typedef struct tenure_cleanup_queue tenure_cleanup_queue;
tenure_cleanup_queue* tenure_cleanup_queue_new(void);
/* Runs all that is due on this thread, and returns how many that was. With none it takes a few nanoseconds.
 */
size_t tenure_cleanup_queue_run(tenure_cleanup_queue* queue);
/* Runs what is due. Objects of its types that die later go to the cleanup thread. */
void tenure_cleanup_queue_free(tenure_cleanup_queue* queue);

/* Members left zero take their defaults. Everything is copied. */
typedef struct tenure_type_description {
  const char* name;
  size_t size;      /* with trailing storage, the offset at which that starts */
  size_t alignment; /* a power of two up to 64; 0 means 8 */
  const tenure_slot* slots;
  size_t slot_count;

  /* Trailing storage: any number of elements, chosen at allocation. Tenure writes the number to the size_t at
   * `length_offset`, and the program must not change it. With TENURE_LENGTH_IN_HEADER there, or a `size` of
   * 0, the layout has no such word, and the number must be below 2^32. */
  size_t element_size;
  size_t length_offset;
  const tenure_slot* element_slots; /* with offsets within an element */
  size_t element_slot_count;

  /* For slots of the object that the lists cannot describe. It may meet an object that is still all zeroes.
   */
  void (*trace)(void* object, tenure_tracer* tracer, void* context);
  /* Runs once on the cleanup thread after the object dies, with all that it reaches intact. It may revive it.
   */
  void (*finalize)(void* object, void* context);
  /* Runs on the cleanup thread once the object is gone for good, with its pointers already zero. */
  void (*destroy)(void* object, void* context);
  /* Runs when the type is unloaded, to free `context`. It must not call Tenure. */
  void (*unload)(void* context);
  void* context;

  /* Keeps instances in place in a moving program. Implied by `destroy`, and by an alignment above 8. */
  bool immovable;

  /* Where `finalize` and `destroy` wait to be run, in place of the cleanup thread. */
  tenure_cleanup_queue* cleanup_queue;
} tenure_type_description;

/* Shorthand for C's initializers, which keeps a slot's name with its offset and a list with its count:
 *   tenure_type_description pair = {.name = "Pair", .size = sizeof(Pair),
 *     TENURE_SLOTS({TENURE_MEMBER(Pair, head), .encoding = boxed}, {TENURE_MEMBER(Pair, tail)})}; */
#define TENURE_MEMBER(type, member) .name = #member, .offset = offsetof(type, member)
#define TENURE_SLOTS(...) \
  .slots = (const tenure_slot[]){__VA_ARGS__}, .slot_count = TENURE_COUNT_SLOTS(__VA_ARGS__)
#define TENURE_ELEMENT_SLOTS(...) \
  .element_slots = (const tenure_slot[]){__VA_ARGS__}, .element_slot_count = TENURE_COUNT_SLOTS(__VA_ARGS__)
#define TENURE_COUNT_SLOTS(...) (sizeof((const tenure_slot[]){__VA_ARGS__}) / sizeof(tenure_slot))

typedef struct tenure_type {
  /* Private: for inline allocation. */
  uint64_t inline_header;
  size_t size;
  size_t element_size;
  size_t length_offset;
  size_t alignment;
} tenure_type;

tenure_type* tenure_type_new(const tenure_type_description* description);

/* A full collection unloads the type once its last instance is dead. Allocate no more of it. */
void tenure_type_release(tenure_type* type);

/* NULL, with no error, for anything but an instance of a type made by tenure_type_new. */
tenure_type* tenure_type_of(const void* object);
const char* tenure_type_name(const tenure_type* type);
void* tenure_type_context(const tenure_type* type);

/* ---- Objects ---- */

void* tenure_allocate_slowly(tenure_type* type, size_t length, struct tenure_site* site); /* private */

/* A zeroed object with `length` elements of trailing storage, or NULL if the heap is exhausted. */
TENURE_INLINE void* tenure_new_sized(tenure_type* type, size_t length) {
  struct tenure_site* const site = tenure_this_site();
  void* const object =
      type->element_size == 0 && length != 0
          ? NULL
          : tenure_bump_with_elements(site, tenure_header_of(&type->inline_header), type->size,
                                      type->element_size, type->length_offset, length, type->alignment, true);
  return __builtin_expect(object != NULL, 1) ? object : tenure_allocate_slowly(type, length, site);
}

/* A zeroed object, or NULL if the heap is exhausted. */
TENURE_INLINE void* tenure_new(tenure_type* type) {
  struct tenure_site* const site = tenure_this_site();
  void* const object =
      tenure_bump(site, tenure_header_of(&type->inline_header),
                  TENURE_HEADER_SIZE + ((type->size + 7) & ~(size_t)7), type->alignment, true);
  return __builtin_expect(object != NULL, 1) ? object : tenure_allocate_slowly(type, 0, site);
}

/* The number of elements in an instance of a type made by tenure_type_new. A trace callback may ask too. */
TENURE_INLINE size_t tenure_length(const void* object) { return tenure_length_of(object); }

/* The write barrier, after a store in `slot`, whatever the `word`. The slot may also be outside the heap. The
 * store must write the whole word at once, since a collection may be reading it. */
TENURE_INLINE void tenure_note_store(const void* slot, uint64_t word) { tenure_barrier_after(slot, word); }

/* slot = value, with the barrier. Every store of a pointer or a tagged word into a managed object needs it,
 * into a new object too. The slot may have any type of 8 bytes, and its bits are what counts. The value is
 * evaluated first, so it may allocate. */
#define TENURE_STORE(slot, value)                                                                  \
  do {                                                                                             \
    TENURE_REQUIRE(sizeof(__typeof__(slot)) == 8, "TENURE_STORE needs a slot of 8 bytes.");        \
    TENURE_REQUIRE(TENURE_IS_FLOATING(slot) == TENURE_IS_FLOATING(value),                          \
                   "TENURE_STORE would convert this value and not store its bits. Box it first."); \
    __typeof__(slot) tenure_value_ = (value);                                                      \
    __typeof__(slot)* tenure_slot_ = &(slot);                                                      \
    uint64_t tenure_word_;                                                                         \
    __builtin_memcpy(&tenure_word_, (const void*)&tenure_value_, 8);                               \
    if (0) *tenure_slot_ = tenure_value_; /* refuses a const slot */                               \
    __atomic_store_n((tenure_whole_slot*)tenure_slot_, tenure_word_, __ATOMIC_RELAXED);            \
    tenure_note_store((const void*)tenure_slot_, tenure_word_);                                    \
  } while (0)

/* The barrier for any number of plain stores into one object, in constant time. Call it before the thread
 * next allocates or blocks. From the first call on, threads stop only where they do for a root callback. */
void tenure_note_changed(const void* object);

/* memmove for memory that holds slots, with the barrier. */
void tenure_move(void* to, const void* from, size_t bytes);

/* The same for an object's whole life, in a moving program too. Never zero, unless it fails. */
uint32_t tenure_identity_hash(const void* object);

typedef enum tenure_generation {
  TENURE_NOT_MANAGED,
  TENURE_EDEN,
  TENURE_SURVIVOR,
  TENURE_OLD
} tenure_generation;
tenure_generation tenure_generation_of(const void* object);

/* Collects, and then calls `visit` for each instance of `type` that is left, until it returns false. NULL
 * stands for every type made by tenure_type_new. `visit` runs outside the pause, and may do anything. */
bool tenure_for_each_object(const tenure_type* type, bool (*visit)(void* object, void* context),
                            void* context);

/* ---- Roots ---- */

typedef struct tenure_roots tenure_roots;

/* For a runtime's own stack and tables: each collection calls `trace`, which reports the slots in use. The
 * threads that use them are then stopped in an allocation, a safepoint or a system call. */
tenure_roots* tenure_add_roots(const char* name, void (*trace)(tenure_tracer* tracer, void* context),
                               void* context);

/* One variable, which each collection reads and may write. `encoding` may be NULL. */
tenure_roots* tenure_add_global(const char* name, void* slot, const tenure_encoding* encoding);

/* Keeps an object alive and in place, so that its address can be built into code. */
tenure_roots* tenure_add_constant(const char* name, void* object);

/* Optional: a root may stay until the process ends. */
void tenure_remove_roots(tenure_roots* roots);

/* Global handles, for native code that keeps an object between calls. */
typedef struct tenure_handle tenure_handle;
typedef enum tenure_handle_kind {
  TENURE_HANDLE_STRONG,
  TENURE_HANDLE_PINNED, /* strong, and keeps its object in place in a moving program */
  TENURE_HANDLE_WEAK
} tenure_handle_kind;

tenure_handle* tenure_handle_new(tenure_handle_kind kind, void* object);
void* tenure_handle_get(const tenure_handle* handle); /* NULL once a weak one's object has died */
void tenure_handle_set(tenure_handle* handle, void* object);
void tenure_handle_free(tenure_handle* handle);

/* Local handles, needed only under -XX:-ConservativeStacks. tenure_local keeps its object alive and in place
 * until the enclosing scope is closed, and returns it. Closing a scope closes those inside it, so a scope
 * that longjmp skipped needs no care. Each thread and fiber has its own. */
typedef size_t tenure_scope;
tenure_scope tenure_scope_open(void);
void* tenure_local(void* object);
void tenure_scope_close(tenure_scope scope);

/* A stack that the program made. Unregister it before freeing it; the fiber need not have finished. */
typedef struct tenure_fiber tenure_fiber;
tenure_fiber* tenure_fiber_register(void* low, size_t size);
void tenure_fiber_unregister(tenure_fiber* fiber);

/* Around every call that switches away from a stack, be it a thread's or a fiber's:
 *   tenure_suspension* here = tenure_fiber_suspend(); swapcontext(&from, &to); tenure_fiber_resume(here); */
typedef struct tenure_suspension tenure_suspension;
tenure_suspension* tenure_fiber_suspend(void);
void tenure_fiber_resume(tenure_suspension* suspension);

/* ---- References ----
 * These are managed objects: keep them as you would any other. docs/references.md has their rules. */

typedef struct tenure_reference tenure_reference;
typedef struct tenure_queue tenure_queue;
typedef struct tenure_cleaner tenure_cleaner;
typedef struct tenure_weak_map tenure_weak_map;

typedef enum tenure_strength { TENURE_SOFT, TENURE_WEAK, TENURE_PHANTOM } tenure_strength;
typedef enum tenure_activity { TENURE_ACTIVE, TENURE_PENDING, TENURE_INACTIVE } tenure_activity;
typedef enum tenure_queue_state {
  TENURE_REGISTERED,
  TENURE_ENQUEUED,
  TENURE_DEQUEUED,
  TENURE_UNREGISTERED
} tenure_queue_state;

typedef struct tenure_reference_state {
  tenure_activity activity;
  tenure_queue_state queue;
} tenure_reference_state;

/* Any of the three may be NULL. `attachment` is a managed object, held strongly even after the clearing. */
tenure_reference* tenure_reference_new(tenure_strength strength, void* referent, tenure_queue* queue,
                                       void* attachment);
void* tenure_reference_get(tenure_reference* reference); /* NULL once cleared, and for a phantom */
void* tenure_reference_attachment(const tenure_reference* reference);
bool tenure_reference_refers_to(const tenure_reference* reference, const void* object);
void tenure_reference_clear(tenure_reference* reference);
bool tenure_reference_enqueue(tenure_reference* reference); /* false, with no error, if it cannot be */
tenure_reference_state tenure_reference_state_of(const tenure_reference* reference);

tenure_queue* tenure_queue_new(void);
tenure_reference* tenure_queue_poll(tenure_queue* queue); /* NULL, with no error, if it is empty */
/* The same after waiting. A timeout of zero waits for ever. */
tenure_reference* tenure_queue_remove(tenure_queue* queue, uint64_t timeout_ms);

/* Calls action(context) once on the cleanup thread after `object` is gone, whether or not the cleaner is
 * kept. */
tenure_cleaner* tenure_cleaner_new(void* object, void (*action)(void* context), void* context);
/* Calls it now, on this thread, unless it has been called. */
void tenure_cleaner_clean(tenure_cleaner* cleaner);

/* Keys and values are managed objects or NULL, and keys compare by identity. An entry dies with its key, even
 * if its value points at the key. Not thread-safe. */
tenure_weak_map* tenure_weak_map_new(void);
bool tenure_weak_map_put(tenure_weak_map* map, void* key, void* value);
void* tenure_weak_map_get(tenure_weak_map* map, void* key);   /* NULL, with no error, if it is absent */
bool tenure_weak_map_remove(tenure_weak_map* map, void* key); /* false, with no error, if it is absent */
size_t tenure_weak_map_size(tenure_weak_map* map);

/* Counts native memory that `object` holds toward starting a collection, until the object dies or the result
 * is cleaned. */
tenure_cleaner* tenure_declare_native_bytes(void* object, size_t bytes);

/* ---- Finding leaks ----
 * docs/inspecting.md has the details. */

/* The shortest strong path from a root to `object`, as lines of text. Free it with free(). */
char* tenure_why_alive(const void* object);

/* Both strings last only for the call. */
typedef void (*tenure_leak_callback)(const char* name, const char* path, void* context);

/* `on_leak` runs on the cleanup thread. With NULL, leaks go to stderr. */
typedef struct tenure_leak_watcher tenure_leak_watcher;
tenure_leak_watcher* tenure_leak_watcher_new(tenure_leak_callback on_leak, void* context);
void tenure_leak_watcher_free(tenure_leak_watcher* watcher);

/* `object` should die. The first full collection that finds it strongly reachable reports it, once. */
bool tenure_watch(tenure_leak_watcher* watcher, const void* object, const char* name);

/* Collects, and calls this `on_leak`, on this thread, for each watched object that is still strongly
 * reachable. */
bool tenure_check_leaks(tenure_leak_watcher* watcher, tenure_leak_callback on_leak, void* context);

/* Collects, and writes the heap in the HPROF format. */
bool tenure_dump_heap(const char* file);

/* ---- Statistics ---- */

typedef struct tenure_space_usage {
  size_t used;
  size_t capacity;
} tenure_space_usage;

typedef struct tenure_reference_counts {
  size_t discovered;
  size_t cleared;
  uint64_t time_ns;
} tenure_reference_counts;

/* As tenure::Stats. */
typedef struct tenure_stats {
  size_t used_bytes, committed_bytes, max_bytes, allocated_bytes, promoted_bytes, native_bytes;
  size_t young_collections, full_collections, loaded_types;
  uint64_t total_pause_ns, max_pause_ns, p50_pause_ns, p90_pause_ns, p99_pause_ns;
  tenure_space_usage eden, survivor, old;
  tenure_reference_counts soft, weak, finalizable, phantom, weak_pointer, ephemeron;
  bool objects_move;
  size_t concurrent_collections, slices;
  uint64_t total_slice_time_ns;
} tenure_stats;

tenure_stats tenure_get_stats(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, readability-implicit-bool-conversion) */

#endif
