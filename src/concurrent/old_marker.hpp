// Marks old objects in `reached`, a batch at a time. One thread at a time leads, and others may help it.
//
// It only reads objects, so the program may run meanwhile. What the program stores comes back as cards to
// scan again. Young objects are left alone, and one that is promoted is found as any other old one is.
//
// Variants, hooks and unfinished objects cannot be read while they change. Their cards are put off until a
// pause.
#pragma once

#include <cstdint>

#include "collect/link_tracer.hpp"
#include "concurrent/card_set.hpp"
#include "concurrent/marking_helpers.hpp"
#include "concurrent/mask_marker.hpp"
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

  OldMarker(Space& space, WeakSightings& weak, unsigned most_helpers);

  void begin(std::int64_t oldest_kept_timestamp);
  // From here on all is strong.
  void stop_discovering() { discovers_ = false; }
  // Drops what is left to do.
  void clear();
  // Outside a pause, since it can be slow.
  void release_memory();

  // A batch can do all only between these. `doubts` is null if all threads have parked.
  void enter_pause(ObjectFinder* doubts);
  void leave_pause();

  void rescan(const RegionCards& cards) { changed_.add(cards); }

  // In a pause, for a young object, which counts as a root.
  void scan_survivor(const Object* object);

  // Takes some microseconds. False if there was nothing that could be done.
  bool mark_batch();

  MarkingHelpers& helpers() { return helpers_; }
  [[nodiscard]] const MarkingHelpers& helpers() const { return helpers_; }

  // Apart from what the helpers have.
  [[nodiscard]] bool has_own_work() const {
    return has_targets() || !ephemerons_.empty() || !changed_.empty();
  }
  [[nodiscard]] bool has_work_beside_program() const { return has_own_work() || helpers_.has_work(); }
  [[nodiscard]] bool is_done() const { return !has_work_beside_program() && put_off_.empty(); }
  [[nodiscard]] std::size_t marked_bytes() const { return leader_.marked_bytes + helpers_.marked_bytes(); }

  [[nodiscard]] TENURE_INLINE bool may_follow(Address target) const override {
    return space_.is_unreached(target);
  }
  TENURE_INLINE void keep(Link link) override { leader_.found.add(link.target); }
  TENURE_INLINE void visit(Slot slot) override { keep({untagged(slot.load())}); }
  void keep_weakly(Link link) override;
  void keep_ephemeron(const EphemeronSlots& ephemeron) override;
  void visit_reference(Reference& reference, Slot referent) override;

 private:
  struct Ephemeron {
    Address key;
    Address value;
  };

  bool on_variable_layout(Address begin, Address end) override;

  void note_weak(Link link, CardSet& cards) const;
  [[nodiscard]] bool has_targets() const {
    return leader_.has_taken() || !leader_.found.empty() || !leader_.others.empty() || !slices_.empty() ||
           !targets_.empty();
  }

  void mark_targets();
  std::size_t mark_other(Address target);
  void scan_slice(Address begin);
  void await_keys();
  void scan_cards(const RegionCards& cards);
  void scan(const Object* object, Span range);
  void scan_by_code(const Object* object, Span range);

  Space& space_;
  WeakSightings& weak_;
  TargetSet targets_{space_};
  CardSet changed_;
  std::size_t rest_of_round_ = 0;  // how many regions of those are to be scanned before more is marked
  CardSet put_off_;
  WaitingValues waiting_;
  RegionLocks locks_;
  MaskMarker leader_{space_, targets_, locks_, waiting_};
  MarkingHelpers helpers_;
  os::MappedVector<Address> slices_;        // of large arrays: where the next of each begins
  os::MappedVector<Ephemeron> ephemerons_;  // met with their keys unreached, and not yet waiting

  bool discovers_ = true;
  std::int64_t oldest_kept_timestamp_ = 0;
  bool is_in_pause_ = false;
  ObjectFinder* doubts_ = nullptr;

  // Of the object that is being scanned. There is none while roots are.
  const Object* scanned_ = nullptr;
  bool reads_variable_parts_ = true;
  bool has_variable_parts_ = false;
};

}  // namespace tenure::internal
