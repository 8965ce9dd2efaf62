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
// Each key's header is marked *awaited* and lends its upper half to the head of a list of them. The worker
// that reaches the key sees the mark and traces their values. So every ephemeron is looked at a fixed number
// of times, in whatever order a chain of them is laid out, and no look-up is needed.
//
// It changes only between runs of a trace.
class EphemeronTable {
 public:
  void add(Object* key, const EphemeronSlots& slots) {
    if (waiters_.size() == none) os::fatal("more than %u ephemerons have unreachable keys", none);
    const Header header = key->header();
    const auto index = static_cast<std::uint32_t>(waiters_.size());
    const bool is_first = !header.is_awaited();
    waiters_.push_back({slots, is_first ? none : header.upper_half(),
                        is_first ? header.upper_half() : restore(header).upper_half()});
    key->set_header(header.with_awaited(true).with_upper_half(index));
  }

  [[nodiscard]] Header restore(Header awaited) const {
    return awaited.with_awaited(false).with_upper_half(waiters_[awaited.upper_half()].hash);
  }

  template <class Visit>
  void for_each_awaiting(Header awaited, Visit visit) const {
    for (std::uint32_t index = awaited.upper_half(); index != none; index = waiters_[index].next)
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
