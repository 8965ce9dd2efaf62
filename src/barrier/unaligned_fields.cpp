// The slow path of a narrow Field: a pointer to a base class at an offset that is no multiple of 4. Such an
// object is anchored, so the block that it lies in gets an entry in a table, and the Field counts bytes from
// there.
#include <mutex>

#include <tenure/detail/field_word.hpp>

#include "heap/space.hpp"
#include "os/report.hpp"
#include "threads/mutator.hpp"

namespace tenure::detail {
namespace {

using namespace internal;

// A block is that of the word before the pointer, which is the one that the map of anchors has.
static_assert(NarrowWord::unaligned_block_size == block_size);

bool is_in_use(const Space& space, std::uint32_t entry) {
  const Address block = NarrowWord::unaligned_blocks[entry] - word_size;
  if (!space.regions.contains(block)) return Space::is_in_abandoned(block);
  return space.regions.used_span().contains(block) && space.unaligned_entries[block] == entry;
}

std::uint32_t enter(Space& space, Address block) {
  store_relaxed(space.has_unaligned_entries, true);
  ++space.unaligned_entries_since_full;
  static constinit std::uint32_t last_taken = 0;
  constexpr std::uint32_t count = NarrowWord::unaligned_blocks.size() - 1;
  for (std::uint32_t tries = 0; tries < count; ++tries) {
    last_taken = last_taken % count + 1;
    if (is_in_use(space, last_taken)) continue;
    NarrowWord::unaligned_blocks[last_taken] = block + word_size;
    return last_taken;
  }
  os::fatal(
      "Fields point at a base class with an odd offset in more than %u places of %zu bytes. Declare that "
      "class alignas(4), or build Tenure with TENURE_WIDE_FIELDS.",
      count, block_size);
}

}  // namespace

constinit NarrowWord::UnalignedBlocks NarrowWord::unaligned_blocks{};

NarrowWord::Bits NarrowWord::encode_unaligned(const void* pointer) noexcept {
  if (Space::is_in_abandoned(address_of(pointer))) return 0;
  const RuntimeCall call;
  Space* const space = Space::current();
  const Object* const object = space != nullptr ? space->object_named_by(pointer) : nullptr;
  if (object == nullptr || !space->anchors.has(object->start())) {
    os::fatal(
        "a Field was given %p, which is neither a managed object nor one of its bases. "
        "Create the object with make<T>(), or keep a plain pointer to it.",
        pointer);
  }
  const Address before = address_of(pointer) - word_size;
  std::uint32_t& entry = space->unaligned_entries[before];
  const std::lock_guard lock(space->mutex);
  if (entry == 0) entry = enter(*space, align_down(before, block_size));
  return static_cast<Bits>((entry * block_size) + (before % block_size));
}

}  // namespace tenure::detail
