#include <tenure/reference.hpp>

#include <array>

#include <tenure/object.hpp>

#include "heap/reference_access.hpp"
#include "heap/space.hpp"
#include "os/processor.hpp"
#include "references/queue_locks.hpp"
#include "references/soft_clock.hpp"
#include "threads/mutator.hpp"

namespace tenure {

using internal::ReferenceAccess;

const char* to_string(Activity activity) {
  return std::array{"active", "pending", "inactive"}[static_cast<std::size_t>(activity)];
}

const char* to_string(QueueState state) {
  return std::array{"registered", "enqueued", "dequeued", "unregistered"}[static_cast<std::size_t>(state)];
}

void Reference::clear() {
  const internal::RuntimeCall whole_step;
  detail::store_relaxed(referent_, nullptr);
  const std::atomic_ref activity = ReferenceAccess::activity(*this);
  if (Activity found = activity.load(); found == Activity::active)
    activity.compare_exchange_strong(found, Activity::inactive);
}

bool Reference::enqueue() {
  const internal::RuntimeCall call;
  clear();
  internal::QueueLock& lock = internal::queue_locks()[lock_];
  if (const std::lock_guard guard(lock.mutex); !internal::enter_queue(*this)) return false;
  lock.grew.notify();
  return true;
}

// A phantom's referent may look dead and yet be kept for a finalizer.
bool Reference::refers_to(const void* object) const {
  if (strength_ != ReferenceStrength::phantom) return is_same_object(referent(), object);
  const internal::RuntimeCall call;
  return is_same_object(detail::load_relaxed(referent_), object);
}

ReferenceState Reference::state() const {
  const internal::RuntimeCall call(internal::RuntimeCall::At::safepoint);  // programs spin on this
  const std::lock_guard lock(internal::queue_locks()[lock_].mutex);
  return {ReferenceAccess::activity(*const_cast<Reference*>(this)).load(), queue_state_};
}

void detail::SoftReferenceBase::note_use() {
  const std::int64_t now = internal::SoftClock::now();
  if (load_relaxed(timestamp_) != now) {
    store_relaxed(timestamp_, now);
    // A marking that has judged it by its last use has to look again.
    const internal::RuntimeCall call;
    const internal::Space* const space = internal::Space::current();
    if (is_in_heap(this) && space->marking() == internal::OldMarking::running)
      space->cards.dirty(address_of(this));
  }
  store_relaxed(last_use_, os::read_counter());
}

}  // namespace tenure
