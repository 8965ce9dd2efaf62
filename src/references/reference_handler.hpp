#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include <tenure/tracer.hpp>

#include "os/event.hpp"
#include "os/mapped_queue.hpp"
#include "os/own_thread.hpp"
#include "threads/mutator.hpp"
#include "threads/progress.hpp"

namespace tenure::internal {

// The thread that moves the references that collections have cleared from the pending list to their queues.
// It allocates nothing and runs none of the program's code, so neither a full heap nor a stuck finalizer
// stops it.
class ReferenceHandler {
 public:
  // In a pause. Each is a Reference.
  void add(os::MappedVector<void*>& pending);
  void trace_roots(Tracer& tracer);

  // With the WorldLock, outside a pause. False if the system refuses a thread; a later call tries again.
  bool wake();

  // After wake(). Waits for the references added so far.
  void await(const RuntimeCall& call);

  void stop(const RuntimeCall& call);

  std::mutex& mutex() { return mutex_; }
  void forget_thread_after_fork();
  void rouse_idle_thread() { work_changed_.notify(); }

 private:
  void run();
  bool deliver_batch();

  // Held only inside a RuntimeCall, and taken before any queue's lock.
  std::mutex mutex_;
  os::MappedQueue<void*> pending_;
  std::uint64_t delivered_ = 0;
  Progress progress_;
  bool is_stopping_ = false;

  os::OwnThread thread_;
  os::Event work_changed_;
};

}  // namespace tenure::internal
