// The barrier for an object that a runtime has written with plain stores.
//
// Between those and the barrier the object has pointers that no card tells of. No register need name it
// either, so a pause must not begin there: threads stop only at safepoints, as they do for a root callback.
#include <tenure/runtime_type.hpp>

#include "heap/space.hpp"
#include "os/report.hpp"
#include "threads/world.hpp"

namespace tenure {
namespace internal {
namespace {

[[gnu::cold]] void stop_only_at_safepoints(Mutator& self) {
  if (self.lookout.was_last_in_mid_operation() && !self.allocator.is_in_use()) {
    os::fatal(
        "a collection may have come between a thread's stores and the first tenure_note_changed. In a "
        "runtime with "
        "several threads, register its roots first, or call that once at the start for any object.");
  }
  World::get().has_plain_stores.store(true);
  self.accept_suspend_signal();
}

}  // namespace
}  // namespace internal

void note_changed(const void* object) {
  using namespace internal;
  const RuntimeCall call;
  if (!detail::is_in_heap(object)) return;
  if (!World::get().has_plain_stores.load(std::memory_order_relaxed)) stop_only_at_safepoints(call.mutator());
  const Space& space = *Space::current();
  const Object* const changed = space.object_named_by(object);
  if (changed == nullptr) os::fatal("tenure_note_changed was given %p, which is not a live object", object);
  space.dirty_all_of(changed);
}

}  // namespace tenure
