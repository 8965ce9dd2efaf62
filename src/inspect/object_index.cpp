#include "inspect/object_index.hpp"

#include <bit>

namespace tenure::internal {

ObjectIndex::Block& ObjectIndex::block_at(Address address) const {
  return blocks_.as<Block>()[(address - space_.regions.reservation().begin) / block_size];
}

bool ObjectIndex::build() {
  if (!blocks_.resize((space_.regions.used_span().size() / block_size + 1) * sizeof(Block))) return false;
  space_.for_each_object([&](const Object* object) {
    Block& block = block_at(object->start());
    if (block.starts == 0) block.first_number = size_;
    block.starts |= std::uint64_t{1} << bit_of(object->start());
    ++size_;
  });
  return true;
}

std::size_t ObjectIndex::number_of(const Object* object) const {
  const Block& block = block_at(object->start());
  const std::uint64_t before = (std::uint64_t{1} << bit_of(object->start())) - 1;
  return block.first_number + static_cast<unsigned>(std::popcount(block.starts & before));
}

const Object* ObjectIndex::last_up_to(Address address) const {
  Address block = align_down(address, block_size);
  std::uint64_t starts = block_at(block).starts & (~std::uint64_t{0} >> (63 - bit_of(address)));
  while (starts == 0) {
    if (block % region_size == 0) return nullptr;
    starts = block_at(block -= block_size).starts;
  }
  return Object::at(block + static_cast<unsigned>(63 - std::countl_zero(starts)) * word_size);
}

const Object* ObjectIndex::containing(Address address) const {
  const RegionFlags flags = space_.regions.flags_at(address);
  if (!flags.has(RegionFlags::in_use)) return nullptr;
  if (flags.has(RegionFlags::run) && !space_.run_has_object(address)) return nullptr;
  const Object* const object =
      flags.has(RegionFlags::run) ? space_.object_of_run(address) : last_up_to(address);
  return object != nullptr && object->extent().contains(address) ? object : nullptr;
}

}  // namespace tenure::internal
