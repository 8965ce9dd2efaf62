#include "heap/zeroer.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <utility>

namespace tenure::internal {
namespace {

// Fewer are not worth waking a thread, and more would leave the cache before their use.
constexpr std::size_t fewest_regions = mib / region_size;
constexpr std::size_t most_regions = 32 * mib / region_size;

constexpr std::size_t regions_per_step = 8;

}  // namespace

void Zeroer::plan(bool has_spare_core) {
  const std::lock_guard lock(space_.mutex);
  const std::size_t taken = std::exchange(space_.whole_regions_claimed, 0);
  has_work_ = has_spare_core && taken >= fewest_regions && !space_.poison.enabled();
  to_list_ = std::min(taken, most_regions);
  stale_.clear();
}

void Zeroer::zero_some() {
  Regions& regions = space_.regions;
  std::array<RegionIndex, regions_per_step> lent{};
  std::size_t count = 0;

  std::unique_lock lock(space_.mutex);
  regions.list_stale(std::exchange(to_list_, 0), stale_);
  while (count < lent.size() && !stale_.empty() && regions.try_lend(stale_.back()))
    lent[count++] = stale_.pop_back();
  has_work_ = count == lent.size();
  lock.unlock();

  for (const RegionIndex region : std::span(lent).first(count)) regions.span_of(region).fill(0);

  lock.lock();
  for (const RegionIndex region : std::span(lent).first(count)) regions.return_zeroed(region);
}

}  // namespace tenure::internal
