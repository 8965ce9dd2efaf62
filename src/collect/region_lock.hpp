// Threads that share a trace, or a concurrent marking, mark an object only with the lock of its region.
//
// Objects that are reached together mostly lie together, so one atomic operation serves many of them. A
// compare-and-swap for each would cost as much as tracing it.
#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "heap/address.hpp"
#include "os/event.hpp"

namespace tenure::internal {

// Regions far apart may share a lock. That cannot deadlock, since a worker holds only one.
class RegionLocks {
 public:
  std::atomic<bool>& of(Address address) { return locks_[(address >> region_shift) % locks_.size()].is_held; }

 private:
  struct alignas(64) Lock {
    std::atomic<bool> is_held{false};
  };

  std::array<Lock, 1024> locks_;
};

// The one lock that a worker holds, if any.
class HeldRegion {
 public:
  explicit HeldRegion(RegionLocks& locks) : locks_(locks) {}
  ~HeldRegion() { release(); }
  HeldRegion(const HeldRegion&) = delete;
  HeldRegion& operator=(const HeldRegion&) = delete;

  TENURE_INLINE void prefetch(Address address) const { __builtin_prefetch(&locks_.of(address), 1); }

  TENURE_INLINE void move_to(Address address) {
    if (&locks_.of(address) == held_) return;
    release();
    held_ = &locks_.of(address);
    while (held_->exchange(true, std::memory_order_acquire)) [[unlikely]]
      wait();
  }

  TENURE_INLINE void release() {
    if (held_ != nullptr) held_->store(false, std::memory_order_release);
    held_ = nullptr;
  }

 private:
  // The holder needs microseconds at most, unless it has lost its core. Yielding would not give that to a
  // thread of lower priority.
  [[gnu::noinline]] void wait() const {
    while (!os::linger_until([&] { return !held_->load(std::memory_order_relaxed); }))
      os::nap(std::chrono::microseconds(20));
  }

  RegionLocks& locks_;
  std::atomic<bool>* held_ = nullptr;
};

}  // namespace tenure::internal
