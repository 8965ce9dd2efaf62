#include "collect/scavenger.hpp"

#include <utility>

#include "collect/prefetch.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {

Scavenger::Scavenger(Spaces& spaces, ScavengeRules& rules, const Discovery& discovery)
    : TraceWorker(discovery),
      kinds_(spaces.regions.kind_map()),
      spaces_(spaces),
      rules_(rules),
      survivors_(spaces, rules.survivor_budget),
      promoted_(spaces, rules.old_budget),
      held_(rules.locks) {}

// For an object whose fate is decided.
TENURE_INLINE Scavenger::Survivor Scavenger::outcome(Object* object, Header header) const {
  if (!header.is_forwarded()) return {object, !header.is_old()};
  return {Object::at(header.forwardee()), kinds_.at(header.forwardee()) == RegionKind::nursery};
}

// Unless the header that it returns is decided, the object's fate is now this worker's to decide.
TENURE_INLINE Header Scavenger::claim(const Object* object) {
  if (shared && !is_decided(object->header())) held_.move_to(object->start());
  return object->header();
}

// For a claimed object. The result has no object if neither generation has room.
TENURE_INLINE Scavenger::Survivor Scavenger::copy_out(Object* object, Header header) {
  const std::size_t size = object->size(header.type());
  Object* copy = header.age() < rules_.tenuring_threshold ? survivors_.allocate(size) : nullptr;
  const bool is_young = copy != nullptr;
  if (is_young) {
    copy_object(object, copy, size);
    copy->set_header(header.aged().with_stamp(rules_.stamp));
    bytes_by_age_[header.aged().age()] += size;
  } else {
    copy = promoted_.allocate(size);
    if (copy == nullptr) [[unlikely]]
      return {nullptr, true};
    copy_object(object, copy, size);
    copy->set_header(header.promoted());
    spaces_.cards.record_extent({copy->start(), copy->start() + size});
  }
  object->set_header(Header::forwarding_to(copy->start()));
  if (header.age() != 0) resurvived_bytes_ += size;
  return {copy, is_young};
}

Scavenger::Survivor Scavenger::evacuate(Object* object) {
  const Header header = claim(object);
  if (is_decided(header)) return outcome(object, header);
  if (header.is_pinned()) return keep_in_place(object);

  const Survivor copy = copy_out(object, own_header(header));
  if (copy.object == nullptr) return keep_in_place(object);
  if (header.is_awaited()) release_ephemerons(header);
  if (rules_.audits) spaces_.audit.check(object, copy.object->header(), whole_object);
  scan(copy.object, copy.object->header(), *this);
  return copy;
}

// The object ages, and is charged to a generation, just as if it were copied.
Scavenger::Survivor Scavenger::keep_in_place(Object* object) {
  const Header header = claim(object);
  if (is_decided(header)) return outcome(object, header);

  const bool is_movable = kinds_.at(object->start()) == RegionKind::nursery;
  const std::size_t size = is_movable ? object->size(header.type()) : spaces_.fixed.footprint(object);
  const bool stays_survivor = header.age() < rules_.tenuring_threshold && survivors_.try_charge(size);
  const bool is_promoted = !stays_survivor && promoted_.try_charge(size);

  // An immovable object keeps the stamp until the sweep, to tell card scanning that it is being traced.
  Header decided = own_header(header);
  if (stays_survivor) decided = decided.aged();
  if (is_promoted) decided = decided.promoted();
  if (!is_promoted || !is_movable) decided = decided.with_stamp(rules_.stamp);
  object->set_header(decided);

  if (stays_survivor) bytes_by_age_[decided.age()] += size;
  if (!stays_survivor && !is_promoted) stranded_bytes_ += size;
  if (header.age() != 0) resurvived_bytes_ += size;
  if (is_movable) note_stayer(object);
  if (header.is_awaited()) release_ephemerons(header);
  if (rules_.audits) spaces_.audit.check(object, decided, whole_object);
  scan(object, decided, *this);
  return {object, !is_promoted};
}

void Scavenger::note_stayer(const Object* object) {
  spaces_.marks.try_mark(object->start(), MarkBitmap::smallest_object, shared);
  store_relaxed(spaces_.regions.state(spaces_.regions.index_of(object->start())).has_stayers, true);
}

bool Scavenger::update(Slot slot) {
  // Acquire and release are for a second visit to this slot, which will read the header of the copy.
  const void* const word = slot.load(__ATOMIC_ACQUIRE);
  const Address target = untagged(word);
  const RegionKind kind = kinds_.at(target);
  if (kind != RegionKind::nursery)
    return may_hold_young(kind) && keep_in_place(spaces_.fixed.place_at(target)).is_young;
  const Survivor survivor = evacuate(Object::at(target - header_size));
  slot.store(retargeted(word, address_of(survivor.object->payload())), __ATOMIC_RELEASE);
  return survivor.is_young;
}

TENURE_INLINE void Scavenger::remember(Slot slot) const {
  const RegionKind holder = kinds_.at(slot.address());
  if (holder != RegionKind::nursery && holder != RegionKind::free) spaces_.cards.dirty(slot.address());
}

// The usual case, and the hot loop of a young collection. False if it does not apply.
TENURE_INLINE bool Scavenger::try_plain_copy(Link link, Cluster& cluster) {
  Object* const object = Object::at(untagged(link.word) - header_size);
  const Header header = object->header();
  if ((header.bits() & rules_.unusual_bits) != 0 || header.type().traced_by_code) [[unlikely]]
    return false;
  const Survivor copy = copy_out(object, header);
  if (copy.object == nullptr) [[unlikely]]
    return false;
  if (rules_.audits) [[unlikely]]
    spaces_.audit.check(object, header, whole_object);

  const Address distance = copy.object->start() - object->start();
  link.slot.store(reinterpret_cast<void*>(address_of(link.word) + distance), __ATOMIC_RELEASE);
  if (copy.is_young) remember(link.slot);
  // Reading the original does not have to wait for the copy.
  header.type().for_each_masked(object->payload(), [&](Slot original) __attribute__((always_inline)) {
    const Link child{original.moved_by(distance), original.load()};
    if (child.word != nullptr && !cluster.try_add(child) && may_hold_young(kinds_.at(untagged(child.word))))
      stack.push_back(child.slot.bits());
  });
  return true;
}

TENURE_INLINE std::size_t Scavenger::trace_cluster(Slot slot) {
  Link link{slot, slot.load(__ATOMIC_ACQUIRE)};
  const Address target = untagged(link.word);
  if (kinds_.at(target) != RegionKind::nursery || is_decided(claim(Object::at(target - header_size)))) {
    if (update(slot)) remember(slot);
    return 1;
  }
  Cluster cluster(target, backlog_);
  for (std::size_t count = 1;; ++count) {
    if (!try_plain_copy(link, cluster) && update(link.slot)) remember(link.slot);
    if (!cluster.take(link)) return count;
    prefetch_around(address_of(link.word));
  }
}

std::size_t Scavenger::trace_batch() {
  PrefetchQueue<Slot> queue;
  std::size_t done = 0;
  for (;; done += trace_cluster(queue.pop())) {
    while (!queue.full() && done < batch_size && !stack.empty()) {
      const Slot slot = Slot::from_bits(stack.pop_back());
      const Address target = untagged(slot.load());
      prefetch_object(target - header_size);
      if (shared) held_.prefetch(target);
      queue.push(slot);
    }
    if (queue.empty()) break;
  }
  held_.release();
  return done;
}

bool Scavenger::keep_if_reached(Slot slot) {
  const Address target = untagged(slot.load());
  const RegionKind kind = kinds_.at(target);
  if (!may_hold_young(kind)) return true;
  if (!is_decided(spaces_.object_named_by(target, kind)->header())) return false;
  if (update(slot)) remember(slot);
  return true;
}

bool Scavenger::update_root(Slot slot) {
  const bool is_young = update(slot);
  held_.release();
  return is_young;
}

void Scavenger::keep_alive(Object* pinned) {
  keep_in_place(pinned);
  held_.release();
}

void Scavenger::keep_resident(Object* old_resident) {
  note_stayer(old_resident);
  scan_old(old_resident, whole_object);
}

void Scavenger::scan_old(const Object* object, Span dirty) {
  const Header header = object->header();
  if (!header.is_old() || header.stamp() == rules_.stamp) return;
  if (!header.type().traces_in_slices()) {
    if (std::exchange(last_scanned_, object) == object) return;
    dirty = whole_object;
  }
  if (rules_.audits) [[unlikely]]
    spaces_.audit.check(object, header, dirty);
  scan_range(object, header, dirty, *this);
}

void Scavenger::scan_dirty_cards(RegionIndex region) {
  const RegionKind kind = spaces_.regions.kind(region);
  Span span = spaces_.regions.span_of(region);
  if (kind == RegionKind::old) {
    spaces_.cards.take_dirty(span, [&](Span dirty) {
      walk({spaces_.cards.covering_start(dirty.begin), dirty.end},
           [&](const Object* object) { scan_old(object, dirty); });
    });
    return;
  }
  if (is_run(kind) && !spaces_.fixed.place_at(span.begin)->type().traces_in_slices()) {
    if (!spaces_.fixed.starts_objects(region, kind)) return;
    span = spaces_.regions.span_of({region, spaces_.regions.state(region).run_length});
  }
  if (!is_run(kind) && !holds_cells(kind)) return;
  spaces_.cards.take_dirty(span, [&](Span dirty) {
    spaces_.fixed.for_each_object(dirty, [&](const Object* object) { scan_old(object, dirty); });
  });
}

void Scavenger::finish(ScavengeResult& result) {
  result.survivor_bytes += survivors_.finish();
  result.promoted_bytes += promoted_.finish();
  result.resurvived_bytes += std::exchange(resurvived_bytes_, 0);
  result.stranded_bytes += std::exchange(stranded_bytes_, 0);
  for (unsigned age = 0; age <= max_age; ++age)
    result.survivor_bytes_by_age[age] += std::exchange(bytes_by_age_[age], 0);
  last_scanned_ = nullptr;
  stack.reset();
}

}  // namespace tenure::internal
