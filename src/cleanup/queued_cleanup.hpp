// The finalizers and destructors that wait in CleanupQueues, for the program's own threads.
#pragma once

#include <pthread.h>

#include <atomic>
#include <memory>
#include <mutex>

#include <tenure/cleanup_queue.hpp>

#include "collect/sweeper.hpp"
#include "os/mapped_queue.hpp"
#include "threads/mutator.hpp"

// Its types share it, so it lasts while an object waits here.
struct tenure::CleanupQueue::State : std::enable_shared_from_this<State> {
  // Under QueuedCleanup::mutex().
  os::MappedQueue<void*> to_finalize;
  os::MappedQueue<void*> to_destroy;

  std::atomic<bool> has_work{false};
  std::atomic<bool> is_open{true};
  std::atomic<pthread_t> last_thread{::pthread_self()};
};

namespace tenure::internal {

class QueuedCleanup {
 public:
  using Queue = CleanupQueue::State;

  // Whose queues a heap that is ending runs.
  enum class Of : bool { this_thread, any_thread };

  // From the first call on, divert() has to read each dead object's type.
  static void note_first_queue() { any_queue_exists.store(true); }

  // In a pause. Takes those whose types have an open queue.
  void divert(os::MappedVector<void*>& to_finalize, DoomedObjects& doomed);

  // Outside a RuntimeCall. The first is false if there was nothing to run.
  bool run_one(Queue& queue);
  void run_all(Of whose);

  [[nodiscard]] bool has_work(Of whose) { return find_queue(whose) != nullptr; }

  // With mutex(), or in a pause.
  template <class Visit>
  void for_each_to_finalize(Visit visit) {
    for (Queue* queue : with_work_) {
      for (void*& object : queue->to_finalize.items()) visit(object);
    }
  }

  // In the heap's last pause, since the queues outlive it.
  void drop_all();

  std::mutex& mutex() { return mutex_; }

 private:
  Queue* queue_for(const void* object);
  std::shared_ptr<Queue> find_queue(Of whose);

  static inline constinit std::atomic<bool> any_queue_exists{false};

  std::mutex mutex_;  // held only inside a RuntimeCall
  os::MappedVector<Queue*> with_work_;
};

}  // namespace tenure::internal
