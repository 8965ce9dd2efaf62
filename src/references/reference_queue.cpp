#include <atomic>
#include <stdexcept>

#include <tenure/reference.hpp>
#include <tenure/threads.hpp>

#include "heap/reference_access.hpp"
#include "references/queue_locks.hpp"
#include "threads/mutator.hpp"

namespace tenure {

using internal::ReferenceAccess;

namespace {

os::Deadline deadline_after(std::chrono::nanoseconds timeout) {
  if (timeout < std::chrono::nanoseconds::zero())
    throw std::invalid_argument("tenure::ReferenceQueue::remove: the timeout is negative");
  if (timeout == std::chrono::nanoseconds::zero()) return os::no_deadline;
  const os::Deadline now = os::Clock::now();
  return timeout < os::no_deadline - now ? now + timeout : os::no_deadline;
}

}  // namespace

namespace internal {

QueueLocks& queue_locks() {
  static constinit QueueLocks locks;
  return locks;
}

bool enter_queue(Reference& reference) {
  QueueState& state = ReferenceAccess::queue_state(reference);
  // In its destructor a reference has lost its queue, like all its Fields.
  if (state != QueueState::registered || !ReferenceAccess::link(reference)) return false;
  state = QueueState::enqueued;

  auto& queue = *static_cast<ReferenceQueue*>(ReferenceAccess::link(reference).get());
  ReferenceAccess::link(reference) = nullptr;
  Field<Reference>& tail = ReferenceAccess::tail(queue);
  if (tail) {
    ReferenceAccess::link(*tail) = static_cast<void*>(&reference);
  } else {
    ReferenceAccess::head(queue) = &reference;
  }
  tail = &reference;
  return true;
}

}  // namespace internal

ReferenceQueue::ReferenceQueue() {
  static constinit std::atomic<std::size_t> queues{0};
  lock_ = static_cast<std::uint8_t>(queues.fetch_add(1, std::memory_order_relaxed) %
                                    internal::queue_locks().size());
}

Reference* ReferenceQueue::take_first() {
  const std::lock_guard lock(internal::queue_locks()[lock_].mutex);
  Reference* const first = head_.get();
  if (first == nullptr) return nullptr;
  head_ = static_cast<Reference*>(first->link_.get());
  if (!head_) tail_ = nullptr;
  ReferenceAccess::prefetch_lookahead(*first);
  first->link_ = nullptr;
  first->queue_state_ = QueueState::dequeued;
  return first;
}

Root<Reference> ReferenceQueue::poll() {
  const internal::RuntimeCall call(internal::RuntimeCall::At::safepoint);  // programs spin on this
  return take_first();
}

Root<Reference> ReferenceQueue::remove() { return remove(std::chrono::nanoseconds::zero()); }

Root<Reference> ReferenceQueue::remove(std::chrono::nanoseconds timeout) {
  const os::Deadline deadline = deadline_after(timeout);
  const Root<ReferenceQueue> self(this);  // the caller's owner may go while this thread waits
  os::Event& grew = internal::queue_locks()[lock_].grew;
  for (;;) {
    const os::Event::Ticket ticket = grew.ticket();
    {
      const internal::RuntimeCall call(internal::RuntimeCall::At::safepoint);
      if (!self) return nullptr;  // the heap has ended
      Reference* const first = take_first();
      if (first != nullptr || os::Clock::now() >= deadline) return first;
    }
    const BlockingScope blocking;
    grew.wait(ticket, deadline);
  }
}

}  // namespace tenure
