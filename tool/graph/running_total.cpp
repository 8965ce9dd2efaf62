#include "graph/running_total.hpp"

#include <algorithm>

namespace tenure::graph {

RunningTotal::RunningTotal(std::size_t count, const std::function<void(Sizes&)>& set_all, Store& store) {
  const auto build = [&] {
    Sizes sizes(count);
    set_all(sizes);
    accumulate(sizes);
  };
  store.provide("sizes", build, low_halves_, high_halves_);
}

void RunningTotal::accumulate(Sizes& sizes) {
  low_halves_ = std::move(sizes.low_halves_);
  std::uint32_t low_total = 0;
  for (std::uint32_t& low_half : low_halves_) {
    low_total += low_half;
    if (low_total < low_half) ++sizes.high_halves_[static_cast<std::size_t>(&low_half - low_halves_.begin())];
    low_half = low_total;
  }
  high_halves_ = Buffer<HighHalf>(sizes.high_halves_.size());
  high_halves_.resize(0);
  std::uint64_t high_total = 0;
  for (const auto& [index, high_half] : sizes.high_halves_)
    high_halves_.push_back({index, high_total += high_half});
}

std::uint64_t RunningTotal::high_half_at(std::size_t index) const {
  return std::ranges::upper_bound(high_halves_, index, {}, &HighHalf::from)[-1].value;
}

}  // namespace tenure::graph
