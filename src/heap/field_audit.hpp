// Catches the two mistakes in a class that would otherwise corrupt the heap much later: a Field missing
// from TENURE_FIELDS, and a movable object that points into itself.
//
// Guessing from a word's value would accuse integers and raw pointers. Instead each Field's constructor
// leaves a note in a side table, and tracing the object must account for every note in it.
#pragma once

#include <atomic>
#include <span>

#include "heap/field_notes.hpp"
#include "heap/object.hpp"

namespace tenure::internal {

class FieldAudit {
 public:
  FieldAudit(Span heap, bool verify_heap) : notes_(heap), verify_heap_(verify_heap) {}

  // Set for good by any translation unit built without NDEBUG.
  static std::atomic<bool> requested;

  // Collections then check every object they find alive.
  [[nodiscard]] bool checks_everything() const {
    return verify_heap_ || requested.load(std::memory_order_relaxed);
  }

  // In every build, the first instance of each type is checked as soon as it is constructed.
  void begin_first_instance() { first_instances_.fetch_add(1, std::memory_order_relaxed); }
  void end_first_instance() { first_instances_.fetch_sub(1, std::memory_order_relaxed); }

  [[nodiscard]] bool wants_notes() const {
    return checks_everything() || first_instances_.load(std::memory_order_relaxed) != 0;
  }
  void note(Slot slot) const { notes_.add(slot.address()); }

  // Each stops the program with the type and the offset. `range` is as in scan_range.
  void check_new(const Object* object) const;
  void check(const Object* object, Header header, Span range) const;

  // After a collection. Notes expire, since their memory may be reused, except in the unfinished objects.
  void expire_notes(std::span<Object* const> unfinished);

  // Their memory goes back to the system when they next expire.
  void plan_discard() { wants_discard_ = true; }

 private:
  void check_fields(const Object* object, Header header, Span range) const;

  FieldNotes notes_;
  bool wants_discard_ = false;
  bool verify_heap_;
  std::atomic<int> first_instances_{0};
};

}  // namespace tenure::internal
