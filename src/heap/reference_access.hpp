#pragma once

#include <atomic>
#include <cstdint>

#include <tenure/reference.hpp>

#include "heap/address.hpp"

namespace tenure::internal {

// The private parts of references and their queues, for the collector and the reference handler.
struct ReferenceAccess {
  static Slot referent(Reference& reference) { return &reference.referent_; }
  static Field<void>& link(Reference& reference) { return reference.link_; }
  static std::atomic_ref<Activity> activity(Reference& reference) {
    return std::atomic_ref(reference.activity_);
  }
  static QueueState& queue_state(Reference& reference) { return reference.queue_state_; }
  static std::uint8_t lock(const Reference& reference) { return reference.lock_; }
  static bool calls_back(const Reference& reference) { return reference.calls_back_; }
  static void call_back(Reference& reference) { reference.on_cleared(); }

  // Taking references from a queue would otherwise be one cache miss after another.
  static void set_lookahead(Reference& reference, const void* later) {
    reference.lookahead_ = static_cast<std::int16_t>((address_of(later) / cache_line_size) -
                                                     (address_of(&reference) / cache_line_size));
  }
  static void prefetch_lookahead(const Reference& reference) {
    const Address later =
        address_of(&reference) + static_cast<Address>(reference.lookahead_ * std::ptrdiff_t{cache_line_size});
    __builtin_prefetch(reinterpret_cast<const void*>(later), 1);
    __builtin_prefetch(reinterpret_cast<const void*>(later + cache_line_size), 1);
  }

  static std::int64_t timestamp(const Reference& soft) {
    return static_cast<const detail::SoftReferenceBase&>(soft).timestamp_;
  }
  static std::uint64_t last_use(const Reference& soft) {
    return static_cast<const detail::SoftReferenceBase&>(soft).last_use_;
  }

  // Whether it is soft, and has been used recently enough to keep its referent.
  static bool is_wanted(const Reference& reference, std::int64_t oldest_kept_timestamp) {
    return reference.strength() == ReferenceStrength::soft && timestamp(reference) >= oldest_kept_timestamp;
  }

  static Field<Reference>& head(ReferenceQueue& queue) { return queue.head_; }
  static Field<Reference>& tail(ReferenceQueue& queue) { return queue.tail_; }
};

}  // namespace tenure::internal
