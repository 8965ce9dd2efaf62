#include <tenure/cleanup_queue.hpp>

#include "cleanup/queued_cleanup.hpp"
#include "lifecycle/runtime.hpp"

namespace tenure {

CleanupQueue::CleanupQueue() : state_(std::make_shared<State>()) {
  internal::QueuedCleanup::note_first_queue();
}

CleanupQueue::~CleanupQueue() {
  run();  // first, since a callback may collect and so make more
  {
    const internal::RuntimeCall call;  // no pause is half-way through diverting
    state_->is_open.store(false);
  }
  run();
}

std::size_t CleanupQueue::run() {
  state_->last_thread.store(::pthread_self(), std::memory_order_relaxed);
  std::size_t count = 0;
  while (state_->has_work.load(std::memory_order_relaxed)) {
    internal::Runtime* const runtime = internal::Runtime::current();
    if (runtime == nullptr || !runtime->cleanup.queued.run_one(*state_)) break;
    ++count;
  }
  return count;
}

}  // namespace tenure
