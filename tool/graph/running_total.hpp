#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "graph/buffer.hpp"
#include "graph/store.hpp"

namespace tenure::graph {

// Sums over any run of a sequence of sizes. It keeps the low half of each running total, and notes the few
// places where the high half changes.
class RunningTotal {
 public:
  // Takes the sizes in any order, and from any thread.
  class Sizes {
   public:
    explicit Sizes(std::size_t count) : low_halves_(count + 1) {}

    void prefetch(std::size_t index) const { low_halves_.prefetch(index + 1); }
    void set(std::size_t index, std::uint64_t size) {
      low_halves_[index + 1] = static_cast<std::uint32_t>(size);
      if (size >> 32 == 0) return;
      const std::lock_guard lock(mutex_);
      high_halves_[index + 1] = size >> 32;
    }

   private:
    friend RunningTotal;

    Buffer<std::uint32_t> low_halves_;
    std::mutex mutex_;
    std::map<std::size_t, std::uint64_t> high_halves_{{0, 0}};
  };

  RunningTotal() = default;
  RunningTotal(std::size_t count, const std::function<void(Sizes&)>& set_all, Store& store = Store::none());

  [[nodiscard]] std::uint64_t sum(std::size_t begin, std::size_t end) const {
    return total_before(end) - total_before(begin);
  }

 private:
  struct HighHalf {
    std::size_t from;
    std::uint64_t value;
  };

  void accumulate(Sizes& sizes);

  [[nodiscard]] std::uint64_t total_before(std::size_t index) const {
    const HighHalf& last = high_halves_.end()[-1];  // the only one, if the total is under 4 GiB
    return ((index >= last.from ? last.value : high_half_at(index)) << 32) | low_halves_[index];
  }
  [[nodiscard]] std::uint64_t high_half_at(std::size_t index) const;

  Buffer<std::uint32_t> low_halves_;
  Buffer<HighHalf> high_halves_;
};

}  // namespace tenure::graph
