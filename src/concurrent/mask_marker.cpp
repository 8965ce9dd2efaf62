#include "concurrent/mask_marker.hpp"

#include "collect/prefetch.hpp"

namespace tenure::internal {
namespace {

// After so many in a row, fetching neighbours only wastes the way to memory.
constexpr std::size_t telling_lone_objects = 64;

// What the header last seen says. Neighbours are mostly of one type.
class LastLayout {
 public:
  // False if the object is not for this loop.
  TENURE_INLINE bool read(const Object* object) {
    const Header header = object->header();
    if (header.lower_half() == same_for_) [[likely]]
      return true;
    const Type& type = header.type();
    if (!has_mask(header) || (has_narrow_fields && type.has_wide_slots)) [[unlikely]]
      return false;
    same_for_ = type.has_elements ? 0 : header.lower_half();
    size = object->size(type);
    slot_mask = type.slot_mask;
    return true;
  }

  std::size_t size = 0;
  std::uint64_t slot_mask = 0;

 private:
  std::uint32_t same_for_ = 0;
};

[[gnu::noinline]] Address unreached_target_of(FieldWord::Bits bits, const Space& space) {
  const Address target = untagged(FieldWord::decode(bits));
  return space.is_unreached(target) ? target : 0;
}

}  // namespace

// Depth first, for as long as one object leads to another nearby. That mostly retraces the order of
// allocation.
template <bool has_anchors>
[[gnu::noinline]] std::ptrdiff_t MaskMarker::mark_stream(Address target, std::ptrdiff_t budget) {
  const FlagMap regions = space_.regions.flag_map();
  const Address field_base = space_.regions.field_base();
  Targets::Cursor pending(stack);

  // The flags are read after the Field, since a region may turn young at any time.
  const auto push_if_old = [&](const FieldWord::Bits* field) __attribute__((always_inline)) {
    const FieldWord::Bits bits = __atomic_load_n(field, __ATOMIC_ACQUIRE);
    if (bits == FieldWord::Bits{}) return;
    Address child = FieldWord::address_if_aligned(bits, field_base);
    if (!has_narrow_fields) child &= TENURE_ADDRESS_MASK;
    if (!regions.is_all_old(child)) [[unlikely]] {
      child = unreached_target_of(bits, space_);
      if (child == 0) return;
      // It may have been pretenured, as its region's first anchored object, since this stream began.
      if (!has_anchors && regions.at(child).has(RegionFlags::anchors)) return others.push_back(child);
    }
    pending.push(child);
  };

  LastLayout layout;
  std::ptrdiff_t left = budget;
  for (;;) {
    const Object* const object = has_anchors ? space_.object_named_by(target, {RegionFlags::anchors})
                                             : Object::at(target - header_size);
    if (!layout.read(object)) [[unlikely]] {
      others.push_back(target);
    } else if (space_.reached.try_add(object->start(), layout.size)) [[likely]] {
      marked_bytes += layout.size;
      for_each_in_mask<FieldWord>(layout.slot_mask, object->payload(), push_if_old);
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
  return flags.has(RegionFlags::anchors) ? mark_stream<true>(target, budget)
                                         : mark_stream<false>(target, budget);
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
