#include "concurrent/old_marker.hpp"

#include <array>

#include "collect/doubting_tracer.hpp"
#include "collect/prefetch.hpp"
#include "heap/reference_access.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t objects_per_batch = 256;

// Added to the address of a slice, to tell it from a target. Those are multiples of a word.
constexpr Address slice_tag = 1;
constexpr std::size_t slice_size = 4 * kib;

// Whatever it announces, its trace may go wrong beside a thread that changes it.
bool needs_pause(Header header) {
  const detail::TypeInfo& info = *header.type().info;
  return header.phase() != Phase::whole || info.elements_may_have_virtual_base ||
         (info.is_described && (info.trace != nullptr || info.trace_elements != nullptr));
}

// Its constructor may be just ending, and its type's mask just being learned.
TENURE_INLINE bool has_mask(Header header) {
  return header.phase() == Phase::whole && !__atomic_load_n(&header.type().traced_by_code, __ATOMIC_ACQUIRE);
}

}  // namespace

OldMarker::OldMarker(Space& space, WeakSightings& weak)
    : LinkTracer(true),
      space_(space),
      weak_(weak),
      changed_(space.regions.commitment()),
      put_off_(space.regions.commitment()),
      waiting_(space.regions.commitment()) {}

void OldMarker::begin(std::int64_t oldest_kept_timestamp) {
  oldest_kept_timestamp_ = oldest_kept_timestamp;
  discovers_ = true;
  marked_bytes_ = 0;
  waiting_.clear();
}

void OldMarker::clear() {
  stack_.clear();
  changed_.clear();
  put_off_.clear();
}

void OldMarker::release_memory() {
  stack_.reset();
  waiting_.release();
}

void OldMarker::enter_pause(ObjectFinder* doubts) {
  is_in_pause_ = true;
  doubts_ = doubts;
}

// Changed cards come last: the longer they wait, the more stores each stands for.
bool OldMarker::mark_batch() {
  if (is_in_pause_ && !put_off_.empty()) {
    scan_cards(put_off_.take());
  } else if (!stack_.empty()) {
    mark_from_stack();
  } else if (!changed_.empty()) {
    scan_cards(changed_.take());
  } else {
    return false;
  }
  return true;
}

// ---- Marking ----

TENURE_INLINE void OldMarker::mark(const Object* object, std::size_t mapped_size, std::size_t footprint) {
  TENURE_ASSERT(space_.is_old(object));
  space_.reached.add(object->start(), mapped_size);
  marked_bytes_ += footprint;
  if (!waiting_.empty()) [[unlikely]]
    waiting_.for_each_of(object, [&](Address value) { stack_.push_back(value); });
}

[[gnu::noinline]] void OldMarker::mark_run(Address target) {
  const Object* const object = space_.object_of_run(target);
  Address slice = target - slice_tag;
  if (target % word_size != slice_tag) {
    if (!may_follow(target)) return;
    mark(object, smallest_object, run_footprint(object->size()));
    if (!object->type().traces_in_slices()) return scan(object, whole_object);
    slice = align_down(object->start(), slice_size);
  }
  if (slice + slice_size < object->extent().end) stack_.push_back(slice + slice_size + slice_tag);
  scan(object, {slice, slice + slice_size});
}

// Marks an old object, and at once those near it that it leads to. Returns the work done, counted in objects.
TENURE_INLINE std::size_t OldMarker::mark_neighbourhood(Address target) {
  if (space_.regions.flags_at(target).has(RegionFlags::run)) [[unlikely]] {
    mark_run(target);
    return objects_per_batch / 4;
  }
  std::array<Address, 32> near;  // NOLINT(*-member-init): each is written before it is read
  for (std::size_t count = 1, waiting = 0;; ++count) {
    // Afresh, since a thread may have claimed the region and made this very object.
    const RegionFlags flags = space_.regions.flags_at(target);
    if (!space_.reached.has(target - header_size) && space_.is_old(target - header_size, flags)) {
      const Object* const object = space_.object_named_by(target, flags);
      const Header header = object->header();
      const std::size_t size = object->size(header.type());
      mark(object, size, size);
      if (has_mask(header)) [[likely]] {
        header.type().for_each_masked(object->payload(), [&](Slot slot) __attribute__((always_inline)) {
          const Address child = untagged(slot.load());
          if (is_prefetched_with(target, child) && (child ^ target) < region_size && waiting < near.size()) {
            near[waiting++] = child;
          } else if (space_.regions.contains(child)) {
            stack_.push_back(child);
          }
        });
      } else {
        scan_by_code(object, whole_object);
        count += size / smallest_object;
      }
    }
    if (waiting == 0) return count;
    target = near[--waiting];
    prefetch_around(target);
  }
}

// The stack may have targets that are marked or young, since finding that out would have waited for memory. A
// young one may be gone after the next pause, so those are weeded out before the batch ends.
void OldMarker::mark_from_stack() {
  PrefetchQueue<Address> fetching;
  std::size_t untouched = stack_.size();
  for (std::size_t done = 0; !fetching.empty() || (done < objects_per_batch && !stack_.empty());) {
    while (!fetching.full() && done < objects_per_batch && !stack_.empty()) {
      const Address target = stack_.pop_back();
      untouched = std::min(untouched, stack_.size());
      if (!space_.regions.flags_at(target).has(RegionFlags::in_use)) continue;
      __builtin_prefetch(&space_.reached.table[target]);
      prefetch_object(target - header_size);
      __builtin_prefetch(Object::at(target - 64));
      __builtin_prefetch(Object::at(target - 128));
      fetching.push(target);
    }
    if (!fetching.empty()) done += mark_neighbourhood(fetching.pop());
  }
  const auto is_young = [&](Address target) {
    const RegionFlags flags = space_.regions.flags_at(target);
    return !flags.has(RegionFlags::in_use) ||
           (target % word_size != slice_tag && flags.has(RegionFlags::young) && !may_follow(target));
  };
  const Address* const end = std::remove_if(stack_.begin() + untouched, stack_.end(), is_young);
  stack_.truncate(static_cast<std::size_t>(end - stack_.begin()));
}

// ---- Scanning ----

void OldMarker::scan_cards(const RegionCards& cards) {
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
  note_weak(link, reads_variable_parts_ && !link.slot.is_narrow() ? weak_.unguarded : weak_.guarded);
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
    waiting_.add(space_.object_named_by(reinterpret_cast<void*>(ephemeron.key.target)),
                 ephemeron.value.target);
}

void OldMarker::visit_reference(Reference& reference, Slot referent) {
  const Link link = link_in(referent);
  if (!may_follow(link.target)) return;
  const bool is_wanted = reference.strength() == ReferenceStrength::soft &&
                         ReferenceAccess::timestamp(reference) >= oldest_kept_timestamp_;
  if (!discovers_ || is_wanted) return keep(link);
  if (reference.strength() != ReferenceStrength::phantom) return note_weak(link, weak_.guarded);
  // A young one may have moved or died by the time that finalizers have had their say.
  scanned_ != nullptr ? weak_.phantoms.push_back(&reference) : keep(link);
}

}  // namespace tenure::internal
