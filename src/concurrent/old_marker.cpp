#include "concurrent/old_marker.hpp"

#include <algorithm>
#include <utility>

#include "collect/doubting_tracer.hpp"
#include "collect/prefetch.hpp"
#include "heap/reference_access.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

constexpr std::size_t objects_per_batch = 512;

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

Address distance(Address from, Address to) { return std::max(from, to) - std::min(from, to); }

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

// For what needs more than a mask. Returns the work done, counted in objects.
[[gnu::noinline]] std::size_t OldMarker::mark_slowly(Address target) {
  const RegionFlags flags = space_.regions.flags_at(target);
  if (flags.has(RegionFlags::run)) {
    mark_run(target);
    return slice_size / smallest_object;
  }
  if (space_.reached.has(target - header_size)) return 1;
  const Object* const object = space_.object_named_by(target, flags);
  const std::size_t size = object->size();
  mark(object, size, size);
  scan(object, whole_object);
  return size / smallest_object;
}

// The hot loop. It goes depth first and to the nearest child first, which mostly retraces the order of
// allocation. A target that is not beside the last one waits in a queue while it is fetched.
void OldMarker::mark_from_stack() {
  const FlagMap regions = space_.regions.flag_map();
  unsigned slow_flags = waiting_.empty() ? RegionFlags::run | RegionFlags::anchors : RegionFlags::in_use;
  PrefetchQueue<Address> fetching;
  std::size_t done = 0;
  std::size_t bytes = 0;

  // Returns the child to go on with, or zero.
  const auto mark_one = [&](Address target) __attribute__((always_inline)) -> Address {
    const Object* const object = Object::at(target - header_size);
    if (regions.at(target).has(slow_flags) || !has_mask(object->header())) [[unlikely]] {
      done += mark_slowly(target);
      if (!waiting_.empty()) slow_flags = RegionFlags::in_use;
      return 0;
    }
    ++done;
    const Type& type = object->type();
    const std::size_t size = object->size(type);
    if (!space_.reached.try_add(object->start(), size)) return 0;
    bytes += size;
    Address nearest = 0;
    type.for_each_masked(object->payload(), [&](Slot slot) __attribute__((always_inline)) {
      if (slot.is_null()) return;
      Address child = untagged(slot.load());
      const RegionFlags flags = regions.at(child);
      if (!flags.has(RegionFlags::in_use) || (flags.has(RegionFlags::young) && !may_follow(child))) return;
      if (nearest == 0 || distance(child, target) < distance(nearest, target)) std::swap(child, nearest);
      if (child != 0) stack_.push_back(child);
    });
    return nearest;
  };

  for (Address last = 0, next = 0;;) {
    if (next == 0 && done < objects_per_batch && !stack_.empty()) next = stack_.pop_back();
    if (next != 0 && is_prefetched_with(last, next) && done < 2 * objects_per_batch) {
      prefetch_around(next);
    } else {
      if (next != 0 && done >= objects_per_batch) {
        stack_.push_back(next);
      } else if (next != 0) {
        __builtin_prefetch(&space_.reached.table[next]);
        prefetch_neighbourhood(next);
        fetching.push(std::exchange(next, 0));
        if (!fetching.full()) continue;
      }
      if (fetching.empty()) break;
      next = fetching.pop();
    }
    last = next;
    next = mark_one(next);
  }
  marked_bytes_ += bytes;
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
