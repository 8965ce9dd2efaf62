#include "table.h"

enum { MIN_CAPACITY = 4 };

static void add(Table* table, String* name, Value value) {
  TableEntry* entry = table_entry(table, name);
  TENURE_STORE(entry->name, name);
  TENURE_STORE(entry->value, value);
  table->count++;
}

static Table* doubled(const Table* table) {
  Table* larger = allocate_sized(types.table, 2 * tenure_length(table));
  for (size_t i = 0; i < tenure_length(table); i++) {
    const TableEntry* entry = &table->entries[i];
    if (entry->name != NULL) add(larger, entry->name, entry->value);
  }
  return larger;
}

void table_put(Table** member, String* name, Value value) {
  if (*member == NULL) TENURE_STORE(*member, allocate_sized(types.table, MIN_CAPACITY));
  Table* table = *member;
  TableEntry* entry = table_entry(table, name);
  if (entry->name != NULL) {
    TENURE_STORE(entry->value, value);
    return;
  }
  if (table->count >= tenure_length(table) / 4 * 3) TENURE_STORE(*member, doubled(table));
  add(*member, name, value);
}
