// Open addressing over weak slots. The collector zeroes the slot of a string that dies, which leaves a
// tombstone, and the next rebuild drops it. So the table follows the live strings down as well as up.
#include "intern.h"

#include <string.h>

enum { MIN_CAPACITY = 64 };

static InternTable* table;

typedef struct Text {
  const char* chars;
  size_t length;
} Text;

// FNV-1a, whose state is its result: a concatenation hashes only its tail.
static const uint32_t empty_hash = 2166136261U;

static uint32_t extend_hash(uint32_t hash, Text text) {
  for (size_t i = 0; i < text.length; i++) hash = (hash ^ (unsigned char)text.chars[i]) * 16777619U;
  return hash;
}

static bool spells(const String* string, Text head, Text tail) {
  return tenure_length(string) == head.length + tail.length &&
         memcmp(string->chars, head.chars, head.length) == 0 &&
         memcmp(string->chars + head.length, tail.chars, tail.length) == 0;
}

static String* find(uint32_t hash, Text head, Text tail) {
  const size_t mask = tenure_length(table) - 1;
  for (size_t i = hash & mask; table->entries[i].was_used; i = (i + 1) & mask) {
    const InternEntry* entry = &table->entries[i];
    if (entry->hash == hash && entry->string != NULL && spells(entry->string, head, tail))
      return entry->string;
  }
  return NULL;
}

static void insert(InternTable* into, String* string, uint32_t hash) {
  const size_t mask = tenure_length(into) - 1;
  size_t i = hash & mask;
  while (into->entries[i].string != NULL) i = (i + 1) & mask;
  InternEntry* entry = &into->entries[i];
  if (!entry->was_used) into->used++;
  entry->was_used = true;
  entry->hash = hash;
  TENURE_STORE(entry->string, string);
}

static size_t fitting_capacity(void) {
  size_t live = 0;
  for (size_t i = 0; i < tenure_length(table); i++) live += table->entries[i].string != NULL;
  size_t capacity = MIN_CAPACITY;
  while (capacity < 2 * live) capacity *= 2;
  return capacity;
}

// A dead string counts until a collection finds it, and an allocation fails only after one has found all.
static void rebuild(void) {
  InternTable* rebuilt = tenure_new_sized(types.intern_table, fitting_capacity());
  if (rebuilt == NULL) rebuilt = allocate_sized(types.intern_table, fitting_capacity());
  for (size_t i = 0; i < tenure_length(table); i++) {
    const InternEntry* entry = &table->entries[i];
    if (entry->string != NULL) insert(rebuilt, entry->string, entry->hash);
  }
  table = rebuilt;
}

static String* intern_joined(uint32_t head_hash, Text head, Text tail) {
  const uint32_t hash = extend_hash(head_hash, tail);
  String* string = find(hash, head, tail);
  if (string != NULL) return string;

  if (table->used >= tenure_length(table) / 4 * 3) rebuild();  // first: the new string will have no owner
  string = allocate_sized(types.string, head.length + tail.length);
  string->global = ABSENT;
  string->hash = hash;
  memcpy(string->chars, head.chars, head.length);
  memcpy(string->chars + head.length, tail.chars, tail.length);
  insert(table, string, hash);
  return string;
}

void create_intern_table(void) {
  allocated(tenure_add_global("interned strings", (void*)&table, NULL));
  table = allocate_sized(types.intern_table, MIN_CAPACITY);
}

String* intern(const char* chars, size_t length) {
  return intern_joined(empty_hash, (Text){"", 0}, (Text){chars, length});
}

String* concatenate(const String* head, const String* tail) {
  return intern_joined(head->hash, (Text){head->chars, tenure_length(head)},
                       (Text){tail->chars, tenure_length(tail)});
}
