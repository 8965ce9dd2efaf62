// Catches a Field that is missing from TENURE_FIELDS, in every build, before a collection frees what it
// holds.
//
// Guessing from a word's value would accuse integers and raw pointers. Instead a Field's constructor leaves a
// note, and tracing the object must account for every note in it. A type's first instance is checked as soon
// as it is built. The Fields that passed then leave no note in later instances, so notes are few: they come
// from optionals, variants and the elements of containers.
//
// The notes also show a Field that is *hidden*: it is set, but its optional or variant does not admit to it
// yet, since the rest of the value is still being built. No trace records where it points, so its card has to
// stay dirty for as long as that may matter.
#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "heap/field_notes.hpp"
#include "heap/object.hpp"
#include "heap/regions.hpp"
#include "os/mapped_vector.hpp"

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
  void check(const Object* object, Span range);

  // For a collection that does not trace. find(address) gives the object there, or null.
  template <class Find>
  void check_all(Find find) {
    if (!has_notes_.load(std::memory_order_relaxed)) return;
    regions_.for_each_with(RegionFlags::notes, [&](RegionIndex region) {
      for (Span rest = regions_.span_of(region); (rest.begin = first_note_in(rest)) < rest.end;) {
        const Object* const object = find(rest.begin);
        if (object != nullptr) check(object, object->type().traces_in_slices() ? rest : whole_object);
        rest.begin = object != nullptr ? std::min(object->extent().end, rest.end) : rest.begin + field_size;
      }
    });
  }

  // After a collection has traced. Notes expire, since their memory may be reused, except in the unfinished
  // objects.
  void expire_notes(std::span<Object* const> unfinished);

  // After that. Calls visit(holder, slot) for each Field that may be hidden, and pointed into the heap.
  template <class Visit>
  void take_hidden(Visit visit) {
    for (const Hidden& field : hidden_) visit(field.holder, field.slot);
    hidden_.reset();
  }

  template <class IsKept>
  void drop_notes_unless(IsKept is_kept) {
    regions_.for_each_with(RegionFlags::notes, [&](RegionIndex region) {
      for (Span rest = regions_.span_of(region); (rest.begin = first_note_in(rest)) < rest.end;
           rest.begin += field_size) {
        if (!is_kept(rest.begin)) notes_.remove({rest.begin, rest.begin + field_size});
      }
    });
  }

  // For free regions.
  void release(Span span) const { notes_.table.release(span); }

 private:
  struct Hidden {
    const Object* holder;
    Slot slot;
  };

  [[nodiscard]] Address first_note_in(Span span) const;
  void find_hidden(const Object* holder, Span untraced);

  const Regions& regions_;
  FieldNotes notes_;
  std::atomic<bool> has_notes_{false};
  std::mutex hidden_mutex_;
  os::MappedVector<Hidden> hidden_;
};

// For a moving program. Stops it if the object would be left pointing at its old self.
void check_for_pointers_into_itself(const Object* object);

}  // namespace tenure::internal
