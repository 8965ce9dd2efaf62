#include "concurrent/mask_marker.hpp"

#include "collect/link.hpp"
#include "collect/prefetch.hpp"
#include "heap/described_type.hpp"

namespace tenure::internal {
namespace {

// After so many in a row, fetching neighbours only wastes the way to memory.
constexpr std::size_t telling_lone_objects = 64;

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

template <class Exact>
[[gnu::noinline]] Address unreached_target_of(Exact exact, const Space& space) {
  const Address target = exact();
  return space.is_unreached(target) ? target : 0;
}

}  // namespace

// Depth first, for as long as one object leads to another nearby. That mostly retraces the order of
// allocation.
template <class Layout, bool has_anchors>
[[gnu::noinline]] std::ptrdiff_t MaskMarker::mark_stream(Address target, std::ptrdiff_t budget) {
  const FlagMap regions = space_.regions.flag_map();
  const Address field_base = space_.regions.field_base();
  Targets::Cursor pending(stack);

  // The flags are read after the slot, since a region may turn young at any time.
  const auto push_if_old = [&](Address child, auto exact) __attribute__((always_inline)) {
    if (!regions.is_all_old(child)) [[unlikely]] {
      child = unreached_target_of(exact, space_);
      if (child == 0) return;
      // It may have been pretenured, as its region's first anchored object, since this stream began.
      if (!has_anchors && regions.at(child).has(RegionFlags::anchors)) return others.push_back(child);
    }
    pending.push(child);
  };

  Layout layout;
  std::ptrdiff_t left = budget;
  for (;;) {
    const Object* const object = has_anchors ? space_.object_named_by(target, {RegionFlags::anchors})
                                             : Object::at(target - header_size);
    if (!layout.read(object)) [[unlikely]] {
      others.push_back(target);
    } else if (space_.reached.try_add(object->start(), layout.size)) [[likely]] {
      marked_bytes += layout.size;
      layout.for_each_target(object, field_base, push_if_old);
    }
    if (--left <= 0 || pending.empty()) break;
    const Address next = pending.back();
    if (!is_prefetched_with(target, next) || (target ^ next) >= region_size) break;
    pending.pop();
    target = next;
    __builtin_prefetch(Object::at(target - stream_prefetch_distance));
  }
  return budget - left;
}

TENURE_INLINE std::ptrdiff_t MaskMarker::mark_from(Address target, std::ptrdiff_t budget) {
  held_.move_to(target);
  const RegionFlags flags = space_.regions.flags_at(target);
  if (flags.has(RegionFlags::run) || waiting_.has_keys_in_region_of(target)) [[unlikely]] {
    others.push_back(target);
    return 1;
  }
  const bool has_anchors = flags.has(RegionFlags::anchors);
  if (space_.object_named_by(target, flags)->type().has_wide_slots) {
    return has_anchors ? mark_stream<ByDescription, true>(target, budget)
                       : mark_stream<ByDescription, false>(target, budget);
  }
  return has_anchors ? mark_stream<ByMask, true>(target, budget) : mark_stream<ByMask, false>(target, budget);
}

void MaskMarker::mark(std::ptrdiff_t& budget) {
  const auto take = [&](Address& target) {
    if (budget <= 0 || stack.empty()) return false;
    target = stack.pop_back();
    __builtin_prefetch(&space_.reached.table[target]);
    return true;
  };
  const auto is_unmarked = [&](Address target) {
    if (space_.reached.has(target - header_size)) {
      --budget;
      return false;
    }
    lone_objects_ < telling_lone_objects ? prefetch_neighbourhood(target)
                                         : prefetch_object(target - header_size);
    return true;
  };
  visit_prefetched<Address>(take, is_unmarked, [&](Address target) {
    const std::ptrdiff_t visited = mark_from(target, budget);
    lone_objects_ = visited > 1 ? 0 : lone_objects_ + 1;
    budget -= visited;
  });
  held_.release();
}

}  // namespace tenure::internal
