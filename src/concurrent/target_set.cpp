#include "concurrent/target_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "collect/prefetch.hpp"

namespace tenure::internal {
namespace {

static_assert(region_size / block_size == 64);

// Enough to fetch ahead, and few enough to leave other threads their share.
constexpr std::size_t targets_per_take = 32;

}  // namespace

// Drops those that are reached, or in no region. Neither a branch nor a store waits for a mark, so that many
// are fetched at once.
TENURE_INLINE std::span<Address> TargetSet::sift(std::span<Address> addresses) const {
  const FlagMap regions = space_.regions.flag_map();
  const std::uint64_t* const reached = &space_.reached.table[regions.base];
  for (const Address address : addresses) prefetch_far(&space_.reached.table[address]);
  std::size_t count = 0;
  for (std::size_t first = 0; first < addresses.size(); first += 64) {
    std::uint64_t unreached = 0;
    for (std::size_t index = std::min(first + 64, addresses.size()); index-- > first;) {
      const Address word = addresses[index] - header_size;
      unreached <<= 1;
      if (regions.at(word).has(RegionFlags::in_use))
        unreached |= ~load_relaxed(reached[(word - regions.base) / block_size]) >> bit_of(word) & 1;
    }
    for (; unreached != 0; unreached &= unreached - 1) {
      const Address target = addresses[first + static_cast<unsigned>(std::countr_zero(unreached))];
      __builtin_prefetch(&space_.to_reach[target], 1);
      addresses[count++] = target;
    }
  }
  return addresses.first(count);
}

void TargetSet::add_unreached(std::span<Address> addresses) {
  const std::span<Address> targets = sift(addresses);
  if (targets.empty()) return;

  const FlagMap regions = space_.regions.flag_map();
  const std::lock_guard lock(mutex_);
  for (const Address target : targets) {
    const Address word = target - header_size;
    // A doubted slot may hold any bits, and so the address of a region that is not its word's.
    const bool is_plain =
        target % region_size >= header_size && !regions.at(word).has(RegionFlags::young | RegionFlags::run);
    if (!is_plain && !space_.is_unreached(target)) continue;
    std::uint64_t& blocks = blocks_[word];
    if (blocks == 0) regions_.push(align_down(word, region_size));
    blocks |= std::uint64_t{1} << word % region_size / block_size;
    space_.to_reach[word] |= std::uint64_t{1} << bit_of(word);
  }
  is_empty_.store(regions_.empty(), std::memory_order_relaxed);
}

TENURE_INLINE void TargetSet::prefetch_bits(Address region) const {
  constexpr std::size_t blocks_per_line = 8;
  for (std::uint64_t blocks = blocks_[region]; blocks != 0;) {
    const std::size_t first = align_down(static_cast<unsigned>(std::countr_zero(blocks)), blocks_per_line);
    __builtin_prefetch(&space_.to_reach[region + first * block_size], 1);
    __builtin_prefetch(&space_.reached.table[region + first * block_size], 1);
    blocks &= ~(std::uint64_t{0xff} << first);
  }
}

// Calls visit(block, bits) for those of the next one.
template <class Visit>
TENURE_INLINE void TargetSet::take_region(Visit visit) {
  const Address region = regions_.pop();
  if (!regions_.empty()) prefetch_bits(regions_.front());
  if (regions_.size() > 1) __builtin_prefetch(&blocks_[regions_.items()[1]]);
  for (std::uint64_t blocks = std::exchange(blocks_[region], 0); blocks != 0; blocks &= blocks - 1) {
    const Address block = region + static_cast<unsigned>(std::countr_zero(blocks)) * block_size;
    visit(block, std::exchange(space_.to_reach[block], 0));
  }
}

void TargetSet::take_some(Targets& targets) {
  const std::lock_guard lock(mutex_);
  Targets::Cursor taken(targets);
  std::size_t count = 0;
  const auto take = [&](const Object* object) {
    taken.push(address_of(object->payload()));
    ++count;
  };
  for (std::size_t turns = 0; turns < targets_per_take && count < targets_per_take && !regions_.empty();
       ++turns) {
    take_region([&](Address block, std::uint64_t bits) {
      ExtentMap::for_each_bit(block, bits & ~space_.reached.bits(block), take);
    });
  }
  is_empty_.store(regions_.empty(), std::memory_order_relaxed);
}

void TargetSet::clear() {
  while (!regions_.empty()) take_region([](Address /*block*/, std::uint64_t /*bits*/) {});
  is_empty_.store(true, std::memory_order_relaxed);
}

}  // namespace tenure::internal
