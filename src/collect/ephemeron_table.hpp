#pragma once

#include <cstdint>
#include <limits>

#include "collect/link_tracer.hpp"
#include "heap/object.hpp"
#include "os/mapped_vector.hpp"
#include "os/report.hpp"

namespace tenure::internal {

// The ephemerons whose keys have not been reached yet.
//
// Each key is marked *awaited* and lends the place of its hash to the head of a list of them. The worker
// that reaches the key sees the mark and traces their values. So every ephemeron is looked at a fixed number
// of times, in whatever order a chain of them is laid out, and no look-up is needed.
//
// It changes only between runs of a trace.
class EphemeronTable {
 public:
  void add(Object* key, const EphemeronSlots& slots) {
    if (waiters_.size() == none) os::fatal("more than %u ephemerons have unreachable keys", none);
    const auto index = static_cast<std::uint32_t>(waiters_.size());
    const bool is_first = !key->header().is_awaited();
    waiters_.push_back(
        {slots, is_first ? none : key->hash(), is_first ? key->hash() : waiters_[key->hash()].hash});
    key->set_awaited(true, index);
  }

  // Both are for a key that is awaited.
  void restore(Object* key) const { key->set_awaited(false, waiters_[key->hash()].hash); }

  template <class Visit>
  void for_each_awaiting(const Object* key, Visit visit) const {
    for (std::uint32_t index = key->hash(); index != none; index = waiters_[index].next)
      visit(waiters_[index].slots);
  }

  // Also those that have since been released.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Waiter& waiter : waiters_) visit(waiter.slots);
  }

  void reset() { waiters_.reset(); }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  struct Waiter {
    EphemeronSlots slots;
    std::uint32_t next;  // with the same key
    std::uint32_t hash;  // the key's
  };

  os::MappedVector<Waiter> waiters_;
};

}  // namespace tenure::internal
