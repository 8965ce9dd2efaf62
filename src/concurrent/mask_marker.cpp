#include "concurrent/mask_marker.hpp"

#include <utility>

#include "collect/link.hpp"
#include "heap/described_type.hpp"

namespace tenure::internal {
namespace {

// The two ways to find an object's targets. read() is false if the object is not for that one. After it,
// for_each_target() calls visit(address, exact) for each slot that is not null. The address is right if it is
// in the heap, and exact() in any case.

// It remembers what the header last seen says, since neighbours are mostly of one type.
class ByMask {
 public:
  TENURE_INLINE bool read(const Object* object) {
    const Header header = object->header();
    if (header.lower_half() == same_for_) [[likely]]
      return true;
    const Type& type = header.type();
    if (!has_mask(header) || (has_narrow_fields && type.has_wide_slots)) [[unlikely]]
      return false;
    same_for_ = type.has_elements ? 0 : header.lower_half();
    size = object->size(type);
    slot_mask_ = type.slot_mask;
    return true;
  }

  template <class Visit>
  TENURE_INLINE void for_each_target(const Object* object, Address field_base, Visit visit) const {
    const auto read_field = [&](const FieldWord::Bits* field) __attribute__((always_inline)) {
      const FieldWord::Bits bits = __atomic_load_n(field, __ATOMIC_ACQUIRE);
      if (bits == FieldWord::Bits{}) return;
      const Address target = FieldWord::address_if_aligned(bits, field_base);
      visit(has_narrow_fields ? target : target & TENURE_ADDRESS_MASK,
            [bits] { return untagged(FieldWord::decode(bits)); });
    };
    for_each_in_mask<FieldWord>(slot_mask_, object->payload(), read_field);
  }

  std::size_t size = 0;

 private:
  std::uint64_t slot_mask_ = 0;
  std::uint32_t same_for_ = 0;
};

class ByDescription {
 public:
  TENURE_INLINE bool read(const Object* object) {
    const Header header = object->header();
    const Type& type = header.type();
    type_ = DescribedType::if_listed_whole(*type.info);
    if (type_ == nullptr || type_->has_weak_slots || header.phase() != Phase::whole) [[unlikely]]
      return false;
    length_ = type.has_elements ? object->length(type) : 0;
    size = type.size_with(length_);
    return true;
  }

  template <class Visit>
  TENURE_INLINE void for_each_target(const Object* object, Address /*field_base*/, Visit visit) const {
    Visitor<Visit> visitor{visit};
    type_->trace_listed(object->payload(), visitor);
    type_->trace_trailing(object->payload(), 0, length_, visitor);
  }

  std::size_t size = 0;

 private:
  template <class Visit>
  struct Visitor {
    TENURE_INLINE void keep(Link link) {
      if (link.target != 0) visit(link.target, [link] { return link.target; });
    }
    static void keep_weakly(Link /*link*/) { __builtin_unreachable(); }

    Visit& visit;
  };

  const DescribedType* type_ = nullptr;
  std::size_t length_ = 0;
};

}  // namespace

TENURE_INLINE void MaskMarker::fetch_ahead() {
  while (unfetched_ != 0 && unfetched_ + prefetch_depth > taken_.size())
    neighbourhood_.prefetch(taken_[--unfetched_]);
}

// From each target it goes depth first, as far as the region reaches. That mostly retraces the order of
// allocation.
template <class Layout, bool has_anchors>
[[gnu::noinline]] std::ptrdiff_t MaskMarker::mark_in(Address region) {
  const std::uint8_t& flags = space_.regions.flag_map().byte_at(region);
  const Address field_base = space_.regions.field_base();
  Targets::Cursor nearby(nearby_);
  Address next = 0;  // the top of those, which then need not pass through memory

  // The flags are read after the slot, since a region may turn young at any time.
  const auto note = [&](Address child, auto exact) __attribute__((always_inline)) {
    const bool is_near =
        child - region < region_size && !RegionFlags{load_relaxed(flags)}.has(RegionFlags::young);
    if (!is_near) return found.add(exact());
    if (next != 0) nearby.push(next);
    next = child;
  };

  Layout layout;
  std::ptrdiff_t visited = 0;
  std::size_t bytes = 0;
  fetch_ahead();
  for (Address target = taken_.pop_back(), first = target;; ++visited) {
    const Object* const object = has_anchors ? space_.object_named_by(target, {RegionFlags::anchors})
                                             : Object::at(target - header_size);
    if (!layout.read(object)) [[unlikely]] {
      // The other layout may suit it.
      (visited != 0 && nearby.empty() ? taken_ : others).push_back(target);
      if (nearby.empty()) break;
    } else if (space_.reached.try_add(object->start(), layout.size)) [[likely]] {
      bytes += layout.size;
      layout.for_each_target(object, field_base, note);
    }

    if (next != 0) {
      target = std::exchange(next, 0);
      __builtin_prefetch(Object::at(target - stream_prefetch_distance));
    } else if (!nearby.empty()) {
      target = nearby.pop();
    } else if (!taken_.empty() && taken_.back() - region < region_size) {
      neighbourhood_.note(first, target);
      fetch_ahead();
      first = target = taken_.pop_back();
    } else {
      neighbourhood_.note(first, target);
      break;
    }
  }
  marked_bytes += bytes;
  return visited + 1;
}

TENURE_INLINE std::ptrdiff_t MaskMarker::mark_in_next_region() {
  const Address target = taken_.back();
  const Address region = align_down(target, region_size);
  HeldRegion held(locks_);
  held.move_to(region);
  const RegionFlags flags = space_.regions.flags_at(region);
  if (flags.has(RegionFlags::run) || waiting_.has_keys_in_region_of(region)) [[unlikely]] {
    fetch_ahead();
    others.push_back(taken_.pop_back());
    return 1;
  }
  const bool has_anchors = flags.has(RegionFlags::anchors);
  if (space_.object_named_by(target, flags)->type().has_wide_slots)
    return has_anchors ? mark_in<ByDescription, true>(region) : mark_in<ByDescription, false>(region);
  return has_anchors ? mark_in<ByMask, true>(region) : mark_in<ByMask, false>(region);
}

void MaskMarker::mark(std::ptrdiff_t& budget) {
  while (budget > 0) {
    if (has_taken()) {
      budget -= mark_in_next_region();
      continue;
    }
    if (targets_.empty()) found.flush();
    if (targets_.empty()) return;
    targets_.take_some(taken_);
    unfetched_ = taken_.size();
    fetch_ahead();
    budget -= prefetch_depth;
  }
}

void MaskMarker::put_back() {
  while (has_taken()) found.add(taken_.pop_back());
  found.flush();
}

void MaskMarker::clear() {
  taken_.clear();
  found.clear();
  others.clear();
}

}  // namespace tenure::internal
