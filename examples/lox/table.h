// Fields and methods by name. NULL is the empty table.
#ifndef LOX_TABLE_H
#define LOX_TABLE_H

#include "object.h"

// The entry of `name`, or the free one where it belongs. A table is never full.
static inline TableEntry* table_entry(Table* table, const String* name) {
  const size_t mask = tenure_length(table) - 1;
  size_t i = name->hash & mask;
  while (table->entries[i].name != name && table->entries[i].name != NULL) i = (i + 1) & mask;
  return &table->entries[i];
}

static inline Value table_get(Table* table, const String* name) {
  if (table == NULL) return ABSENT;
  const TableEntry* entry = table_entry(table, name);
  return entry->name != NULL ? entry->value : ABSENT;
}

// May replace the table. `member` points into its holder; all three arguments need owners.
void table_put(Table** member, String* name, Value value);

#endif
