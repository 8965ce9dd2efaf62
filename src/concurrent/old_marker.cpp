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
  space_.reached.add(object->start(), mapped_size);
  marked_bytes_ += footprint;
  if (!waiting_.empty()) [[unlikely]]
    waiting_.for_each_of(object, [&](Address value) { stack_.push_back(value); });
}

[[gnu::noinline]] void OldMarker::mark_run(Address target) {
  const Object* const object = space_.object_of_run(target);
  if (target % word_size == slice_tag)
    return scan(object, {target - slice_tag, target - slice_tag + slice_size});
  if (space_.reached.has(object->start())) return;
  const Span extent = object->extent();
  mark(object, smallest_object, run_footprint(extent.size()));
  if (!object->type().traces_in_slices()) return scan(object, whole_object);
  for (Address slice = align_down(extent.begin, slice_size); slice < extent.end; slice += slice_size)
    stack_.push_back(slice + slice_tag);
}

// Marks an old object, and at once those near it that it leads to. Returns how many it came to.
TENURE_INLINE std::size_t OldMarker::mark_neighbourhood(Address target) {
  const RegionFlags flags = space_.regions.flags_at(target);
  if (flags.has(RegionFlags::run)) [[unlikely]] {
    mark_run(target);
    return objects_per_batch / 4;
  }
  std::array<Address, 32> near;  // NOLINT(*-member-init): each is written before it is read
  for (std::size_t count = 1, waiting = 0;; ++count) {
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
    return !flags.has(RegionFlags::in_use) || (flags.has(RegionFlags::young) && !may_follow(target));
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

// Those of roots and survivors need no note: they are all cleared in the pause in which marking ends.
void OldMarker::keep_weakly(Link link) {
  if (!discovers_) return keep(link);
  if (scanned_ == nullptr || !may_follow(link.target)) return;
  const Address slot = link.slot.address();
  (reads_variable_parts_ ? weak_.unguarded : weak_.guarded).add(scanned_, {slot, slot + 1});
}

void OldMarker::keep_ephemeron(const EphemeronSlots& ephemeron) {
  if (!discovers_ || !may_follow(ephemeron.key.target)) {
    keep(ephemeron.key);
    return keep(ephemeron.value);
  }
  keep_weakly(ephemeron.key);
  if (may_follow(ephemeron.value.target))
    waiting_.add(space_.object_named_by(reinterpret_cast<void*>(ephemeron.key.target)),
                 ephemeron.value.target);
}

void OldMarker::visit_reference(Reference& reference, Slot referent) {
  const Link link = link_in(referent);
  if (!may_follow(link.target)) return;
  switch (reference.strength()) {
    case ReferenceStrength::soft:
      return ReferenceAccess::timestamp(reference) >= oldest_kept_timestamp_ ? keep(link) : keep_weakly(link);
    case ReferenceStrength::weak:
      return keep_weakly(link);
    case ReferenceStrength::phantom:
      // A young one may have moved or died by the time that finalizers have had their say.
      return discovers_ && scanned_ != nullptr ? weak_.phantoms.push_back(&reference) : keep(link);
  }
}

}  // namespace tenure::internal
