#include "collect/marker.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "collect/doubting_tracer.hpp"
#include "collect/prefetch.hpp"
#include "heap/scan.hpp"

namespace tenure::internal {
namespace {

// In place of a link's slot: its target is a region, whose share of a large array is to be scanned.
constexpr Address slice_mark = 2;

// From this many objects on, more are likely to lie around it.
constexpr std::size_t long_cluster = 16;

// Counted in objects traced. Most cards are not in the cache.
constexpr std::size_t work_per_card = 16;
constexpr std::size_t work_per_slice = 1024;

// Has a marker keep what weak slots name too.
class AllStrong final : public LinkTracer {
 public:
  static constexpr bool decides_what_lives = true;  // for scan_range

  explicit AllStrong(Marker& marker) : marker_(marker) {}

  [[nodiscard]] bool may_follow(Address target) const override { return marker_.may_follow(target); }
  void visit(Slot slot) override { marker_.visit(slot); }
  void keep(Link link) override { marker_.keep(link); }
  void keep_weakly(Link link) override { keep(link); }
  void keep_ephemeron(const EphemeronSlots& ephemeron) override {
    keep(ephemeron.key);
    keep(ephemeron.value);
  }

 private:
  Marker& marker_;
};

}  // namespace

Marker::Marker(Space& space, TraceRules& rules, const Discovery& discovery)
    : TraceWorker(discovery),
      flags_(space.regions.flag_map()),
      space_(space),
      rules_(rules),
      held_(rules.locks),
      survivor_allowance_(rules.survivor_budget),
      old_allowance_(rules.old_budget) {}

void Marker::begin() {
  mode_ = rules_.mode;
  collected_ = mode_ == TraceMode::full ? RegionFlags::in_use : RegionFlags::young;
  can_copy_ = true;
}

void Marker::finish(TraceResult& result) {
  TENURE_ASSERT(stack.empty());
  discovered.reset();  // of a trace that ran out of time
  survivor_copies_.filler.leave(space_);
  old_copies_.filler.leave(space_);
  result.live_bytes += std::exchange(reached_bytes, 0);
  result.survivor_bytes += survivor_allowance_.take_total();
  result.promoted_bytes += old_allowance_.take_total();
  result.resurvived_bytes += result_.resurvived_bytes;
  result.stranded_bytes += result_.stranded_bytes;
  for (unsigned age = 0; age <= max_age; ++age)
    result.survivor_bytes_by_age[age] += result_.survivor_bytes_by_age[age];
  result_ = {};
  stack.reset();
}

// ---- An object's fate ----

// What few objects need. Returns the header without any ephemeron's mark.
[[gnu::noinline]] Header Marker::examine(Object* object) {
  if (object->header().is_awaited()) release_ephemerons(object);
  space_.audit.check(object, whole_object);
  if (rules_.checks_self_pointers) check_for_pointers_into_itself(object);
  return object->header();
}

[[gnu::noinline]] bool Marker::refill(CopyBuffer& buffer, std::size_t size) {
  while (can_copy_ && !buffer.filler.find_room(space_, size, word_size)) {
    const std::lock_guard lock(space_.mutex);
    const Address from = space_.claim(size, Space::Purpose::copies);
    can_copy_ = from != 0;
    if (can_copy_) buffer.filler.enter(space_, from);
  }
  return can_copy_;
}

// Null if there is no room, and the object then stays where it is.
TENURE_INLINE Object* Marker::try_copy(const Object* object, std::size_t size, CopyBuffer& buffer) {
  if (!buffer.filler.fits(size, word_size) && !refill(buffer, size)) [[unlikely]]
    return nullptr;
  Object* const copy = buffer.filler.bump(space_, size, word_size);
  __builtin_prefetch(Object::at(copy->start() + stream_prefetch_distance), 1);
  copy_object(object, copy, size);
  return copy;
}

// The object is not marked, and this worker has its region's lock. Others may see the outcome without that
// lock, so what announces it comes last: the mark, or the forwarding header.
template <TraceMode mode>
TENURE_INLINE Marker::Survivor Marker::decide_fate(Object* object, Header header, std::size_t mapped_size,
                                                   std::size_t size) {
  if constexpr (mode == TraceMode::full) {
    reached_bytes += size;
    header.type().note_instance();
    space_.marks.add(object->start(), mapped_size);
    return {object, false};
  }

  const bool ages = header.age() < rules_.tenuring_threshold && survivor_allowance_.try_charge(size);
  const bool is_young = ages || !old_allowance_.try_charge(size);
  if (header.age() != 0) result_.resurvived_bytes += size;

  Object* copy = nullptr;
  if (mode == TraceMode::young_copying && header.may_move() && ages == is_young)
    copy = try_copy(object, mapped_size, is_young ? survivor_copies_ : old_copies_);
  Object* const kept = copy != nullptr ? copy : object;

  if (ages) {
    kept->set_age_and_pin(header.aged());
    result_.survivor_bytes_by_age[header.aged().age()] += size;
  } else if (is_young) [[unlikely]] {
    result_.stranded_bytes += size;
  }
  if (is_young) space_.survivors.add(kept->start(), mapped_size);
  space_.marks.add(kept->start(), mapped_size);
  if (copy != nullptr) object->set_header(Header::forwarding_to(copy->start()));
  return {kept, is_young};
}

// ---- Links ----

// A card stays dirty for as long as it points at a young object.
TENURE_INLINE void Marker::remember(Slot slot) const {
  if (flags_.contains(slot.address())) space_.cards.dirty(slot.address());
}

template <TraceMode mode>
TENURE_INLINE void Marker::update(Link link, const Object* original, Survivor survivor) const {
  if (mode == TraceMode::full || !link.slot) return;
  if (mode == TraceMode::young_copying && survivor.object != original)
    link.slot.store(retargeted(link.slot.load(), address_of(survivor.object->payload())), __ATOMIC_RELEASE);
  if (survivor.is_young) remember(link.slot);
}

// False if the target is not marked. `word` stands for it in the maps.
template <TraceMode mode>
TENURE_INLINE bool Marker::update_if_marked(Link link, Address word) const {
  if (!space_.marks.has(word)) return false;
  if (mode != TraceMode::full && link.slot && space_.survivors.has(word)) remember(link.slot);
  return true;
}

// False if it has not been copied either.
template <TraceMode mode>
TENURE_INLINE bool Marker::update_if_reached(Link link, Address word) const {
  if (update_if_marked<mode>(link, word)) return true;
  // Only an object that is not anchored can have been copied, and then `word` is its header.
  if (mode != TraceMode::young_copying ||
      (flags_.at(word).has(RegionFlags::anchors) && space_.anchors.has(word)))
    return false;
  const Header header = Object::at(word)->header();
  if (!header.is_forwarded()) return false;
  update<mode>(link, Object::at(word),
               {Object::at(header.forwardee()), space_.survivors.has(header.forwardee())});
  return true;
}

bool Marker::keep_if_reached(Link link) {
  if (!may_follow(link.target)) return true;
  const Address word = space_.object_named_by(link.target, flags_.at(link.target))->start();
  if (mode_ == TraceMode::full) return update_if_reached<TraceMode::full>(link, word);
  return mode_ == TraceMode::young ? update_if_reached<TraceMode::young>(link, word)
                                   : update_if_reached<TraceMode::young_copying>(link, word);
}

[[gnu::noinline]] void Marker::scan_by_code(const Object* object, Span range) {
  scan_with_doubts(object, range, *this, rules_.doubts);
}

// The hot loop of every collection. The target is in a shared region, whose lock this worker has.
template <TraceMode mode>
TENURE_INLINE void Marker::follow(Link link, RegionFlags flags, Cluster& cluster) {
  if (update_if_reached<mode>(link, link.target - header_size)) return;
  Object* object = Object::at(link.target - header_size);
  if (flags.has(RegionFlags::anchors)) [[unlikely]] {
    object = space_.object_named_by(link.target, flags);
    if (object->type().lists_roots) rules_.listed_roots->keep_those_of(object, *this);
  }
  Header header = object->header();
  if (header.is_awaited() || flags.has(RegionFlags::notes)) [[unlikely]]
    header = examine(object);

  const Type& type = header.type();
  const std::size_t size = object->size(type);
  const Survivor survivor = decide_fate<mode>(object, header, size, size);
  update<mode>(link, object, survivor);
  if (type.traced_by_code || header.phase() != Phase::whole) [[unlikely]] {
    const std::size_t earlier = stack.size();
    scan_by_code(survivor.object, whole_object);
    while (stack.size() > earlier && cluster.try_add(stack.back())) stack.pop_back();
    return;
  }

  // Reading the original does not have to wait for a copy.
  const Address distance = survivor.object->start() - object->start();
  const bool needs_slots =
      mode == TraceMode::young_copying || (mode == TraceMode::young && !survivor.is_young);
  type.for_each_masked(object->payload(), [&](Slot slot) __attribute__((always_inline)) {
    if (slot.is_null()) return;
    const Link child{untagged(slot.load()), needs_slots ? slot.moved_by(distance) : Slot()};
    if (!cluster.try_add(child) && is_collected(child.target)) stack.push_back(child);
  });
}

template <TraceMode mode>
[[gnu::noinline]] void Marker::follow_to_run(Link link) {
  Object* const object = space_.object_of_run(link.target);
  if (link.slot.bits() == slice_mark) return scan_by_code(object, {link.target, link.target + region_size});
  if (shared) held_.move_to(object->start());
  if (update_if_reached<mode>(link, object->start())) return;

  const Header header = examine(object);
  if (header.type().lists_roots) rules_.listed_roots->keep_those_of(object, *this);
  const Span extent = object->extent();
  update<mode>(link, object, decide_fate<mode>(object, header, smallest_object, extent.size()));
  if (!header.type().traces_in_slices()) return scan_by_code(object, whole_object);
  for (Address region = align_down(extent.begin, region_size); region < extent.end; region += region_size)
    stack.push_back({region, Slot::from_bits(slice_mark)});
}

// Returns roughly how many objects that was.
template <TraceMode mode>
TENURE_INLINE std::size_t Marker::trace_cluster(Link link) {
  RegionFlags flags = flags_.at(link.target);
  if (flags.has(RegionFlags::run)) [[unlikely]] {
    follow_to_run<mode>(link);
    return link.slot.bits() == slice_mark ? work_per_slice : 1;
  }
  if (shared) {
    if (update_if_reached<mode>(link, link.target - header_size)) return 1;
    held_.move_to(link.target);
  }
  if (rules_.checks_self_pointers) flags.bits |= RegionFlags::notes;

  const Address first = link.target;
  Address lowest = first;
  Cluster cluster(first, backlog_);
  for (std::size_t count = 1;; ++count) {
    follow<mode>(link, flags, cluster);
    if (!cluster.take(link)) {
      neighbourhood_.note(first, lowest);
      return count;
    }
    lowest = std::min(lowest, link.target);
    if (count > long_cluster) prefetch_around(link.target);
  }
}

template <TraceMode mode>
std::size_t Marker::trace_batch_as() {
  std::size_t done = 0;
  const auto take = [&](Link& link) {
    if (done >= batch_size || stack.empty()) return false;
    link = stack.pop_back();
    __builtin_prefetch(&space_.marks.table[link.target]);
    if (mode != TraceMode::full) __builtin_prefetch(&space_.survivors.table[link.target]);
    return true;
  };
  const auto is_unmarked = [&](Link link) {
    if (!flags_.at(link.target).has(RegionFlags::run) &&
        update_if_marked<mode>(link, link.target - header_size)) {
      ++done;
      return false;
    }
    neighbourhood_.prefetch(link.target);
    if (shared) held_.prefetch(link.target);
    return true;
  };
  visit_prefetched<Link>(take, is_unmarked, [&](Link link) __attribute__((always_inline)) {
    done += trace_cluster<mode>(link);
  });
  held_.release();
  return done;
}

std::size_t Marker::trace_batch() {
  if (mode_ == TraceMode::full) return trace_batch_as<TraceMode::full>();
  return mode_ == TraceMode::young ? trace_batch_as<TraceMode::young>()
                                   : trace_batch_as<TraceMode::young_copying>();
}

// ---- Cards ----

TENURE_INLINE void Marker::scan_old(const Object* object, Span dirty) {
  if (flags_.at(object->start()).has(RegionFlags::notes | RegionFlags::run)) [[unlikely]]
    space_.audit.check(object, dirty);
  if (space_.marking() == OldMarking::complete &&
      (space_.is_reviving || !space_.reached.has(object->start()))) [[unlikely]]
    return scan_condemned(object, dirty);
  scan_with_doubts(object, dirty, *this, rules_.doubts);
}

// A finalizer may yet revive it. But it must not be enqueued if it is a reference, since it may also be
// freed.
[[gnu::noinline]] void Marker::scan_condemned(const Object* object, Span dirty) {
  AllStrong strongly(*this);
  scan_with_doubts(object, dirty, strongly, rules_.doubts);
}

std::size_t Marker::scan_cards(const RegionCards& dirty) {
  const bool was_unmapped = space_.map_promoted(space_.regions.index_of(dirty.region));
  space_.for_each_on_cards(space_.old, dirty,
                           [&](const Object* object, Span range) { scan_old(object, range); });
  return dirty.count() * work_per_card + (was_unmapped ? region_size / smallest_object : 0);
}

}  // namespace tenure::internal
