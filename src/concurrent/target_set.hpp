// Where a concurrent marking's work waits, so that it is done in the order of memory.
//
// A fetch from a random address costs many times one from the next page, even with several in flight, since
// each walks the page tables. So targets gather here by region, and each region's are taken together. Regions
// take turns, which gives each the longest time to gather. All threads that mark share the one set.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>

#include "heap/space.hpp"
#include "os/brief_mutex.hpp"
#include "os/mapped_queue.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

// Addresses in old objects, which may have been marked since.
using Targets = os::MappedVector<Address>;

class TargetSet {
 public:
  explicit TargetSet(Space& space) : space_(space), blocks_(space.regions.commitment()) {}

  [[nodiscard]] bool empty() const { return is_empty_.load(std::memory_order_relaxed); }

  // Of these untagged addresses, adds those that name unreached old objects. It overwrites them.
  void add_unreached(std::span<Address> addresses);

  // Appends those of the next few regions, each region's in ascending order. That may be none.
  void take_some(Targets& targets);

  // In a pause.
  void clear();

 private:
  [[nodiscard]] std::span<Address> sift(std::span<Address> addresses) const;
  void prefetch_bits(Address region) const;
  template <class Visit>
  void take_region(Visit visit);

  const Space& space_;
  os::BriefMutex mutex_;                           // nobody parks while holding it
  SideTable<std::uint64_t, region_shift> blocks_;  // a bit for each that has some in `to_reach`
  os::MappedQueue<Address> regions_;
  std::atomic<bool> is_empty_{true};
};

// One thread's way into the set. It has to be flushed before a pause can free what is young.
class TargetBuffer {
 public:
  explicit TargetBuffer(TargetSet& set) : set_(set) {}

  [[nodiscard]] bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }

  // Any untagged address.
  TENURE_INLINE void add(Address address) {
    addresses_[size_] = address;
    if (++size_ == addresses_.size()) [[unlikely]]
      flush();
  }

  void flush() {
    if (!empty()) set_.add_unreached(std::span(addresses_).first(size_));
    clear();
  }

 private:
  TargetSet& set_;
  std::size_t size_ = 0;
  std::array<Address, 256> addresses_{};
};

}  // namespace tenure::internal
