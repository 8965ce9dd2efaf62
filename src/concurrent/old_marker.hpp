// Marks old objects in `reached`, a batch at a time, on one thread at a time.
//
// It only reads objects, so the program may run meanwhile. What the program stores comes back as cards to
// scan again. Young objects are left alone, and one that is promoted is found as any other old one is.
//
// Variants, hooks, tagged words and unfinished objects cannot be read while they change. Their cards are put
// off until a pause.
#pragma once

#include <cstdint>

#include "collect/link_tracer.hpp"
#include "concurrent/card_set.hpp"
#include "concurrent/waiting_values.hpp"
#include "heap/object_finder.hpp"
#include "heap/space.hpp"

namespace tenure::internal {

// Where the marker has seen weak pointers to objects that it had not reached.
struct WeakSightings {
  explicit WeakSightings(Commitment& heap) : guarded(heap), unguarded(heap) {}

  CardSet guarded;    // by read_weak, so they can be cleared at leisure
  CardSet unguarded;  // a runtime may read these with plain loads
  os::MappedVector<Reference*> phantoms;
};

class OldMarker final : public LinkTracer {
 public:
  static constexpr bool decides_what_lives = true;  // for scan_range

  // An entry of the stack is an old target. This is added if that may not be the start of a small object's
  // payload.
  static constexpr Address lookup_tag = 1;

  OldMarker(Space& space, WeakSightings& weak);

  void begin(std::int64_t oldest_kept_timestamp);
  // From here on all is strong.
  void stop_discovering() { discovers_ = false; }
  // Drops what is left to do.
  void clear();
  // Outside a pause, since it can be slow.
  void release_memory();

  // A batch can do all only between these. `doubts` is null if all threads have parked.
  void enter_pause(ObjectFinder* doubts);
  void leave_pause() { is_in_pause_ = false; }

  void rescan(const RegionCards& cards) { changed_.add(cards); }

  // In a pause, for a young object, which counts as a root.
  void scan_survivor(const Object* object);

  // Takes some microseconds. False if there was nothing that could be done.
  bool mark_batch();

  [[nodiscard]] bool has_work_beside_program() const { return !stack_.empty() || !changed_.empty(); }
  [[nodiscard]] bool is_done() const { return !has_work_beside_program() && put_off_.empty(); }
  [[nodiscard]] std::size_t marked_bytes() const { return marked_bytes_; }

  [[nodiscard]] TENURE_INLINE bool may_follow(Address target) const override {
    return space_.is_unreached(target);
  }
  TENURE_INLINE void keep(Link link) override {
    if (may_follow(link.target)) stack_.push_back(link.target + lookup_tag);
  }
  TENURE_INLINE void visit(Slot slot) override { keep({untagged(slot.load())}); }
  void keep_weakly(Link link) override;
  void keep_ephemeron(const EphemeronSlots& ephemeron) override;
  void visit_reference(Reference& reference, Slot referent) override;

 private:
  struct Batch;

  bool on_variable_layout(Address begin, Address end) override;

  void note_weak(Link link, CardSet& cards) const;
  void mark_from_stack();
  void mark_stream(Address entry, Batch& batch);
  Address mark(Address entry, Batch& batch);
  Address push_children(const Object* object, const Type& type, const Batch& batch);
  [[nodiscard]] Address entry_for(Slot slot, const FlagMap& regions, Address field_base) const;
  void mark_run(Address entry);
  void release_values_of(const Object* key);
  void scan_cards(const RegionCards& cards);
  void scan(const Object* object, Span range);
  void scan_by_code(const Object* object, Span range);

  Space& space_;
  WeakSightings& weak_;
  os::MappedVector<Address> stack_;
  CardSet changed_;
  CardSet put_off_;
  WaitingValues waiting_;

  bool discovers_ = true;
  std::int64_t oldest_kept_timestamp_ = 0;
  std::size_t marked_bytes_ = 0;
  bool is_in_pause_ = false;
  ObjectFinder* doubts_ = nullptr;

  // Of the object that is being scanned. There is none while roots are.
  const Object* scanned_ = nullptr;
  bool reads_variable_parts_ = true;
  bool has_variable_parts_ = false;
};

}  // namespace tenure::internal
