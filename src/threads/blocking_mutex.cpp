#include <tenure/detail/blocking_mutex.hpp>

#include <tenure/threads.hpp>

#include "os/event.hpp"
#include "os/race_detector.hpp"

namespace tenure::detail {

void BlockingMutex::wait() {
  const BlockingScope blocking;
  while (state_.exchange(wanted, std::memory_order_acquire) != unlocked) os::sleep_if_equal(state_, wanted);
  os::note_acquire(&state_);
}

void BlockingMutex::wake() { os::wake_sleepers(state_, 1); }

}  // namespace tenure::detail
