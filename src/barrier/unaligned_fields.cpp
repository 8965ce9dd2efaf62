// The slow path of a narrow Field: a pointer to a base class at an offset that is no multiple of 4. Such an
// object never moves, so its region gets an entry in a table, and the Field counts bytes from there.
#include <atomic>
#include <mutex>

#include <tenure/detail/barrier.hpp>
#include <tenure/detail/field_word.hpp>

#include "heap/spaces.hpp"
#include "os/report.hpp"
#include "threads/mutator.hpp"

namespace tenure::detail {
namespace {

using namespace internal;

// A region's state is reset when it is taken anew, and then no longer names the entry.
bool is_in_use(const Regions& regions, std::size_t entry) {
  const Address region = NarrowWord::unaligned_regions[entry];
  if (!regions.contains(region)) return Spaces::is_in_abandoned(region);
  return regions.kind_at(region) != RegionKind::free &&
         regions.state(regions.index_of(region)).unaligned_entry == entry;
}

std::uint16_t enter(const Regions& regions, Address region) {
  static constinit std::size_t last_taken = 0;
  constexpr std::size_t count = NarrowWord::unaligned_regions.size() - 1;
  for (std::size_t tries = 0; tries < count; ++tries) {
    last_taken = last_taken % count + 1;
    if (is_in_use(regions, last_taken)) continue;
    NarrowWord::unaligned_regions[last_taken] = region;
    return static_cast<std::uint16_t>(last_taken);
  }
  os::fatal(
      "Fields point at a base class with an odd offset in more than %zu MiB of objects. Declare that class "
      "alignas(4), or build Tenure with TENURE_WIDE_FIELDS.",
      (count + 1) * region_size / mib);
}

}  // namespace

constinit NarrowWord::UnalignedRegions NarrowWord::unaligned_regions{};

NarrowWord::Bits NarrowWord::encode_unaligned(const void* pointer) noexcept {
  if (Spaces::is_in_abandoned(address_of(pointer))) return 0;
  const RuntimeCall call;
  if (!is_in_heap(pointer) || holds_movable(region_kind_at(pointer))) {
    os::fatal(
        "a Field was given %p, which is neither a managed object nor one of its bases. "
        "Create the object with make<T>(), or keep a plain pointer to it.",
        pointer);
  }
  Spaces& spaces = *Spaces::current();
  const Address region = align_down(address_of(pointer), region_size);
  const std::atomic_ref entry(spaces.regions.state(spaces.regions.index_of(region)).unaligned_entry);
  if (entry == 0) {
    const std::lock_guard lock(spaces.mutex);
    if (entry == 0) entry = enter(spaces.regions, region);
  }
  return static_cast<Bits>((entry * region_size) + (address_of(pointer) - region));
}

}  // namespace tenure::detail
