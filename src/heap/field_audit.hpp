// Catches a Field that is missing from TENURE_FIELDS, in every build, before a collection frees what it
// holds.
//
// Guessing from a word's value would accuse integers and raw pointers. Instead a Field's constructor leaves a
// note, and tracing the object must account for every note in it. A type's first instance is checked as soon
// as it is built. The Fields that passed then leave no note in later instances, so notes are few: they come
// from optionals, variants and the elements of containers.
#pragma once

#include <atomic>
#include <span>

#include "heap/field_notes.hpp"
#include "heap/object.hpp"
#include "heap/regions.hpp"

namespace tenure::internal {

class FieldAudit {
 public:
  explicit FieldAudit(Regions& regions) : regions_(regions), notes_(regions.commitment()) {}

  TENURE_INLINE void note(Address field) {
    notes_.add(field);
    if (regions_.flags_at(field).has(RegionFlags::notes)) return;
    regions_.flag_map().add(field, RegionFlags::notes);
    has_notes_.store(true, std::memory_order_relaxed);
  }

  // Stops the program with the type and the offset. `range` is as in scan_range.
  void check(const Object* object, Span range) const;

  // After a collection has traced. Notes expire, since their memory may be reused, except in the unfinished
  // objects.
  void expire_notes(std::span<Object* const> unfinished);

  // For free regions.
  void release(Span span) const { notes_.table.release(span); }

 private:
  [[nodiscard]] Address first_note_in(Span span) const;

  const Regions& regions_;
  FieldNotes notes_;
  std::atomic<bool> has_notes_{false};
};

// For a moving program. Stops it if the object would be left pointing at its old self.
void check_for_pointers_into_itself(const Object* object);

}  // namespace tenure::internal
