#include "concurrent/old_marker.hpp"

#include <algorithm>
#include <utility>

#include "collect/doubting_tracer.hpp"
#include "collect/prefetch.hpp"
#include "heap/reference_access.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

// An object with a mask counts as one of the smallest.
constexpr std::ptrdiff_t bytes_per_batch = 16 * kib;

constexpr Address slice_tag = 2;  // with the other: it is the start of a slice of a large array
constexpr Address tags = OldMarker::lookup_tag | slice_tag;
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

[[gnu::noinline]] void OldMarker::release_values_of(const Object* key) {
  waiting_.for_each_of(key, [&](Address value) { keep({value}); });
}

[[gnu::noinline]] void OldMarker::mark_run(Address entry) {
  const Object* const object = space_.object_of_run(entry);
  Address slice = entry & ~tags;
  if ((entry & slice_tag) == 0) {
    if (!space_.reached.try_add(object->start(), smallest_object)) return;
    marked_bytes_ += run_footprint(object->size());
    release_values_of(object);
    if (!object->type().traces_in_slices()) return scan(object, whole_object);
    slice = align_down(object->start(), slice_size);
  }
  if (slice + slice_size < object->extent().end) stack_.push_back(slice + slice_size + tags);
  scan(object, {slice, slice + slice_size});
}

// Zero unless the slot names an old object, which may be marked already: finding that out would wait for
// memory.
TENURE_INLINE Address OldMarker::entry_for(Slot slot, const FlagMap& regions, Address field_base) const {
  using detail::NarrowWord;
  Address target = 0;
  if (slot.is_narrow()) {
    const NarrowWord::Bits code = load_relaxed(*slot.word<NarrowWord>());
    if (code == 0) return 0;
    target = field_base + (Address{code} << NarrowWord::shift);
    if (regions.at(target).bits == RegionFlags::in_use) [[likely]]
      return target;
  }
  target = untagged(slot.load());
  const RegionFlags flags = regions.at(target);
  if (!flags.has(RegionFlags::in_use) || (flags.has(RegionFlags::young) && !may_follow(target))) return 0;
  return flags.has(RegionFlags::run | RegionFlags::anchors) ? target + lookup_tag : target;
}

// What the hot loop keeps in registers.
struct OldMarker::Batch {
  const FlagMap regions;
  const Address field_base;
  bool has_waiting;
  std::size_t marked_bytes = 0;
  std::ptrdiff_t budget = bytes_per_batch;
};

// Stacks all the children but the nearest, which it returns. That mostly retraces the order of allocation.
TENURE_INLINE Address OldMarker::push_children(const Object* object, const Type& type, const Batch& batch) {
  Address nearest = 0;
  type.for_each_masked(object->payload(), [&](Slot slot) __attribute__((always_inline)) {
    Address child = entry_for(slot, batch.regions, batch.field_base);
    if (child == 0) return;
    if (nearest != 0) {
      if (distance(nearest, object->start()) < distance(child, object->start())) std::swap(child, nearest);
      stack_.push_back(nearest);
    }
    nearest = child;
  });
  return nearest;
}

// Returns the entry to go on with, or zero.
TENURE_INLINE Address OldMarker::mark(Address entry, Batch& batch) {
  const Object* object = Object::at(entry - header_size);
  if ((entry & tags) != 0) [[unlikely]] {
    const RegionFlags flags = batch.regions.at(entry);
    if (flags.has(RegionFlags::run)) {
      mark_run(entry);
      batch.budget -= slice_size;
      batch.has_waiting = !waiting_.empty();
      return 0;
    }
    object = space_.object_named_by(entry - lookup_tag, flags);
  }
  const Header header = object->header();
  const std::size_t size = object->size(header.type());
  batch.budget -= smallest_object;
  if (!space_.reached.try_add(object->start(), size)) return 0;
  batch.marked_bytes += size;
  if (batch.has_waiting) [[unlikely]]
    release_values_of(object);
  if (has_mask(header)) [[likely]]
    return push_children(object, header.type(), batch);
  scan_by_code(object, whole_object);
  batch.budget -= static_cast<std::ptrdiff_t>(size);
  batch.has_waiting = !waiting_.empty();
  return 0;
}

// Depth first, for as long as one entry leads to another nearby.
TENURE_INLINE void OldMarker::mark_stream(Address entry, Batch& batch) {
  for (;;) {
    Address next = mark(entry, batch);
    if (next == 0) {
      if (stack_.empty()) return;
      next = stack_.pop_back();
    }
    if (!is_prefetched_with(entry, next) || batch.budget <= 0) return stack_.push_back(next);
    entry = next;
    __builtin_prefetch(Object::at(entry - stream_prefetch_distance));
  }
}

// The start of each stream waits in a queue while it is fetched.
void OldMarker::mark_from_stack() {
  Batch batch{space_.regions.flag_map(), tenure_heap.field_base, !waiting_.empty()};
  PrefetchQueue<Address> fetching;
  for (;;) {
    while (!fetching.full() && batch.budget > 0 && !stack_.empty()) {
      const Address entry = stack_.pop_back();
      __builtin_prefetch(&space_.reached.table[entry]);
      prefetch_neighbourhood(entry);
      fetching.push(entry);
    }
    if (fetching.empty()) break;
    mark_stream(fetching.pop(), batch);
  }
  marked_bytes_ += batch.marked_bytes;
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
