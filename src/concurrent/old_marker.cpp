#include "concurrent/old_marker.hpp"

#include "collect/doubting_tracer.hpp"
#include "collect/prefetch.hpp"
#include "heap/reference_access.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t slice_size = 4 * kib;

// Whatever it announces, its trace may go wrong beside a thread that changes it.
bool needs_pause(Header header) {
  const detail::TypeInfo& info = *header.type().info;
  return header.phase() != Phase::whole || info.elements_may_have_virtual_base ||
         (info.is_described && DescribedType::if_listed_whole(info) == nullptr);
}

}  // namespace

OldMarker::OldMarker(Space& space, WeakSightings& weak, unsigned most_helpers)
    : LinkTracer(true),
      space_(space),
      weak_(weak),
      changed_(space.regions.commitment()),
      put_off_(space.regions.commitment()),
      waiting_(space.regions.commitment()),
      helpers_(most_helpers, space, targets_, locks_, waiting_) {}

void OldMarker::begin(std::int64_t oldest_kept_timestamp) {
  oldest_kept_timestamp_ = oldest_kept_timestamp;
  discovers_ = true;
  leader_.marked_bytes = 0;
  helpers_.clear();
  waiting_.clear(space_.regions.used_span());
}

void OldMarker::clear() {
  leader_.clear();
  helpers_.clear();
  slices_.clear();
  ephemerons_.clear();
  targets_.clear();
  changed_.clear();
  rest_of_round_ = 0;
  put_off_.clear();
}

void OldMarker::release_memory() {
  leader_.others.reset();
  helpers_.release_memory();
  ephemerons_.reset();
  waiting_.release();
}

void OldMarker::enter_pause(ObjectFinder* doubts) {
  is_in_pause_ = true;
  doubts_ = doubts;
}

void OldMarker::leave_pause() {
  leader_.found.flush();
  is_in_pause_ = false;
}

// Changed cards come last: the longer they wait, the more stores each stands for. They come in rounds, so
// that their targets gather.
bool OldMarker::mark_batch() {
  helpers_.hand_over_to(leader_);
  if (is_in_pause_ && !put_off_.empty()) {
    scan_cards(put_off_.take());
  } else if (!ephemerons_.empty()) {
    await_keys();
  } else if (has_targets() && rest_of_round_ == 0) {
    mark_targets();
  } else if (!changed_.empty()) {
    rest_of_round_ = (rest_of_round_ != 0 ? rest_of_round_ : changed_.size()) - 1;
    scan_cards(changed_.take());
  } else {
    return false;
  }
  leader_.found.flush();
  return true;
}

// ---- Marking ----

void OldMarker::mark_targets() {
  for (std::ptrdiff_t budget = MaskMarker::batch_size; budget > 0 && has_targets();) {
    if (!leader_.others.empty()) {
      budget -= static_cast<std::ptrdiff_t>(mark_other(leader_.others.pop_back()) / smallest_object);
    } else if (!slices_.empty()) {
      scan_slice(slices_.pop_back());
      budget -= slice_size / smallest_object;
    } else {
      leader_.mark(budget);
    }
  }
}

// Returns the bytes that it has read.
std::size_t OldMarker::mark_other(Address target) {
  const Object* const object = space_.object_named_by(target, space_.regions.flags_at(target));
  const std::size_t size = object->size();
  HeldRegion held(locks_);
  held.move_to(object->start());
  if (!space_.reached.try_add(object->start(), mapped_size_of(size))) return smallest_object;

  leader_.marked_bytes += size;
  if (waiting_.has_keys_in_region_of(object->start()))
    waiting_.for_each_of(object, [&](Address value) { keep({value}); });
  if (size > max_shared_size && object->type().traces_in_slices()) {
    slices_.push_back(align_down(object->start(), slice_size));
    return smallest_object;
  }
  scan(object, whole_object);
  return has_mask(object->header()) ? smallest_object : size;
}

void OldMarker::scan_slice(Address begin) {
  const Object* const object = space_.object_of_run(begin);
  if (begin + slice_size < object->extent().end) slices_.push_back(begin + slice_size);
  scan(object, {begin, begin + slice_size});
}

// A helper may have marked the key meanwhile. Under the lock, either that shows or the helper will pass it
// on.
void OldMarker::await_keys() {
  HeldRegion held(locks_);
  for (std::ptrdiff_t budget = MaskMarker::batch_size; budget > 0 && !ephemerons_.empty(); --budget) {
    const Ephemeron ephemeron = ephemerons_.pop_back();
    const Object* const key = space_.object_named_by(ephemeron.key, space_.regions.flags_at(ephemeron.key));
    held.move_to(key->start());
    space_.reached.has(key->start()) ? keep({ephemeron.value}) : waiting_.add(key, ephemeron.value);
  }
}

// ---- Scanning ----

void OldMarker::scan_cards(const RegionCards& cards) {
  prefetch_cards(cards);
  HeldRegion held(locks_);
  held.move_to(cards.region);
  space_.for_each_on_cards(space_.reached, cards,
                           [&](const Object* object, Span range) { scan(object, range); });
}

TENURE_INLINE void OldMarker::scan(const Object* object, Span range) {
  const Header header = object->header();
  if (!has_mask(header)) return scan_by_code(object, range);
  header.type().for_each_masked(object->payload(), [&](Slot slot) { visit(slot); });
}

void OldMarker::scan_by_code(const Object* object, Span range) {
  const Header header = object->header();
  scanned_ = object;
  has_variable_parts_ = needs_pause(header);
  if (!has_variable_parts_) {
    reads_variable_parts_ = false;
    scan_range(object, header, range, *this);
    reads_variable_parts_ = true;
  }
  if (has_variable_parts_)
    is_in_pause_ ? scan_with_doubts(object, range, *this, doubts_) : put_off_.add(object, range);
  scanned_ = nullptr;
}

bool OldMarker::on_variable_layout(Address /*begin*/, Address /*end*/) {
  has_variable_parts_ = true;
  return reads_variable_parts_;
}

void OldMarker::scan_survivor(const Object* object) {
  scan_with_doubts(object, whole_object, *this, doubts_);
}

// ---- What is less than strong ----

void OldMarker::keep_weakly(Link link) {
  if (!discovers_) return keep(link);
  // A runtime's own slots are whole words, and only a hook or a described type has them.
  const bool may_be_own = reads_variable_parts_ || scanned_->type().has_wide_slots;
  note_weak(link, may_be_own && !link.slot.is_narrow() ? weak_.unguarded : weak_.guarded);
}

// Those of roots and survivors need no note: they are all cleared in the pause in which marking ends.
void OldMarker::note_weak(Link link, CardSet& cards) const {
  if (scanned_ != nullptr && may_follow(link.target))
    cards.add(scanned_, {link.slot.address(), link.slot.address() + 1});
}

void OldMarker::keep_ephemeron(const EphemeronSlots& ephemeron) {
  if (!discovers_ || !may_follow(ephemeron.key.target)) {
    keep(ephemeron.key);
    return keep(ephemeron.value);
  }
  note_weak(ephemeron.key, weak_.guarded);
  if (may_follow(ephemeron.value.target))
    ephemerons_.push_back({ephemeron.key.target, ephemeron.value.target});
}

void OldMarker::visit_reference(Reference& reference, Slot referent) {
  const Link link = link_in(referent);
  if (!may_follow(link.target)) return;
  if (!discovers_ || ReferenceAccess::is_wanted(reference, oldest_kept_timestamp_)) return keep(link);
  if (reference.strength() != ReferenceStrength::phantom) return note_weak(link, weak_.guarded);
  // A young one may have moved or died by the time that finalizers have had their say.
  scanned_ != nullptr ? weak_.phantoms.push_back(&reference) : keep(link);
}

}  // namespace tenure::internal
