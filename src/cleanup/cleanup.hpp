// The work that collections leave for after their pause, and the threads that do it.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "cleanup/cleanup_threads.hpp"
#include "cleanup/listeners.hpp"
#include "cleanup/queued_cleanup.hpp"
#include "collect/reference_processor.hpp"
#include "collect/sweeper.hpp"
#include "heap/space.hpp"
#include "os/mapped_queue.hpp"
#include "references/reference_handler.hpp"
#include "roots/root_set.hpp"

namespace tenure::internal {

class Cleanup final : public PendingRoots {
 public:
  explicit Cleanup(const Space& space) : space_(space) {}

  // In a pause, after each collection: takes over what the collector found.
  void add(Notifications& notifications, DoomedObjects& doomed);
  void trace_pending(Tracer& tracer) override;

  // With the WorldLock, outside a pause. wake() is false if the system refuses a thread.
  void add_listener_task(const CollectionEvent& event);
  bool wake();

  // Without the WorldLock. False if patience ran out, or there are no threads to wait for.
  bool await(const RuntimeCall& call, CleanupThreads::Patience patience);

  // Outside a RuntimeCall, for a heap that is ending: runs the queues, and awaits the threads. False if one
  // is stuck.
  bool finish(QueuedCleanup::Of whose);

  // Ends the threads. False if one is stuck in a task; this object must then stay.
  bool stop(const RuntimeCall& call);

  // Of objects whose destructors have not finished, and of a few that just have.
  [[nodiscard]] std::size_t doomed_bytes() const { return doomed_bytes_.load(); }
  [[nodiscard]] bool is_pending() const {
    return doomed_bytes() != 0 || unfinished_notifications_.load() != 0;
  }

  // Inside a RuntimeCall. Returns use(throttle, backlog).
  template <class Use>
  auto with_throttle(Use use) {
    const std::lock_guard lock(threads_.mutex());
    return std::invoke(use, throttle_, threads_.backlog());
  }

  // By the name of their type. With the WorldLock.
  std::map<std::string, std::size_t> waiting_finalizers();

  // For fork.
  template <class Visit>
  void for_each_mutex(Visit visit) {
    visit(reference_handler_.mutex());
    visit(threads_.mutex());
    visit(queued.mutex());
  }
  void forget_threads_after_fork();

  void rouse_idle_threads() {
    reference_handler_.rouse_idle_thread();
    threads_.rouse_idle_threads();
  }

  // Nothing above waits for this work, or counts it as pending: the thread that waits may be the one to do
  // it.
  QueuedCleanup queued;

 private:
  // A destructor weighs its object's bytes, and a finalizer or an action one.
  static std::size_t destroy(Cleanup& self, void* payload);
  static std::size_t finalize(Cleanup& self, void* payload);
  static std::size_t call_back(Cleanup& self, void* reference);
  static std::size_t notify_listeners(Cleanup& self, void* no_object);
  static void finish_destructors(Cleanup& self, std::size_t bytes) { self.doomed_bytes_ -= bytes; }
  static void finish_notifications(Cleanup& self, std::size_t count) {
    self.unfinished_notifications_ -= count;
  }

  static constexpr TaskKind destructor{"destructor", false, destroy, finish_destructors};
  static constexpr TaskKind finalizer{"finalizer", true, finalize, finish_notifications};
  static constexpr TaskKind action{"action", true, call_back, finish_notifications};
  static constexpr TaskKind listener{"collection listener", false, notify_listeners, finish_notifications};

  const Space& space_;
  ReferenceHandler reference_handler_;
  CleanupThreads threads_{*this};

  std::atomic<std::size_t> unfinished_notifications_{0};  // finalizers and actions
  std::atomic<std::size_t> doomed_bytes_{0};

  // Under threads_.mutex().
  Throttle throttle_;
  os::MappedQueue<Notice> notices_;
  std::size_t notices_due_ = 0;
};

}  // namespace tenure::internal
