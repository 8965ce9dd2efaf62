// The threads that run the program's code on a collection's behalf.
//
// One *runner* works through a queue of tasks. A *supervisor* watches it, and if a task takes more than a
// second, names it and starts another runner for the rest. Both start when first needed. Before it retires
// (see os/own_thread.hpp), the supervisor ends the runners.
//
// The tasks of one kind that a collection finds are a *batch*, which has one place in the queue and keeps it
// until its last object is taken. A runner takes an object under the mutex, and then more of them without it,
// one at a time. So it never holds work that it has not begun, and whoever replaces it, here or in the child
// of a fork, finds the rest of the batch at the front of the queue.
//
// That needs no atomic exchange, since only one runner at a time is not stuck, and one that has had a tick
// takes no more without the mutex.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

#include "cleanup/batch_queue.hpp"
#include "cleanup/throttle.hpp"
#include "heap/type.hpp"
#include "os/event.hpp"
#include "os/mapped_queue.hpp"
#include "os/own_thread.hpp"
#include "threads/mutator.hpp"
#include "threads/progress.hpp"

namespace tenure::internal {

class Cleanup;

struct TaskKind {
  const char* noun;  // for messages: "destructor"
  bool keeps_object_alive;
  // Returns the task's weight. finish() is told the sum after a few, which spares each a shared counter.
  std::size_t (*run)(Cleanup& cleanup, void* object);
  void (*finish)(Cleanup& cleanup, std::size_t weight);
};

class CleanupThreads {
 public:
  // How long a wait goes on while no task ends.
  using Patience = std::optional<std::chrono::milliseconds>;
  static constexpr Patience for_ever = std::nullopt;
  // For a thread that would only rather not get ahead. It may hold a lock that the tasks need.
  static constexpr std::chrono::milliseconds barely{10};
  static constexpr std::chrono::milliseconds past_one_stuck_task{1600};

  explicit CleanupThreads(Cleanup& cleanup) : cleanup_(cleanup) {}

  // In a pause: a task for each of `objects`, which is emptied. Nothing runs until wake().
  void add_batch(const TaskKind& kind, os::MappedVector<void*>& objects);

  // Inside a RuntimeCall: one that has no object.
  void add(const TaskKind& kind);

  // For a task: the type to name if it gets stuck. A type can be unloaded, so the task sets null again while
  // it still owns the instance.
  static void set_task_type(const Type* type) {
    if (current_runner != nullptr) current_runner->task_type.store(type, std::memory_order_release);
  }

  // With the WorldLock, outside a pause. False if the system refuses a thread; a later call tries again.
  bool wake();

  // Waits for the tasks added so far. False if patience ran out, or the system refuses a runner for them.
  bool await(const RuntimeCall& call, Patience patience);

  // Ends the threads, leaving any tasks unrun. False if one is stuck in a task; this object must then stay.
  bool stop(const RuntimeCall& call);

  // With mutex(), or in a pause. Calls visit(kind, objects) for what is left of each batch.
  template <class Visit>
  void for_each_waiting(Visit visit) {
    for (const Batch& batch : batches_.items()) {
      if (batch.has_objects()) visit(*batch.kind, objects_.waiting_between(batch.begin, batch.end));
    }
  }

  [[nodiscard]] Backlog backlog() const {
    const BatchQueue::Position taken = objects_.taken();
    return {batches_.size() + (objects_.added() - taken), started_ + taken};
  }

  std::mutex& mutex() { return mutex_; }
  void forget_threads_after_fork();
  void rouse_idle_threads() { work_changed_.notify(); }

 private:
  using BatchNumber = std::uint64_t;

  struct Batch {
    const TaskKind* kind = nullptr;
    BatchQueue::Position begin = 0;
    BatchQueue::Position end = 0;

    [[nodiscard]] bool has_objects() const { return begin != end; }
  };

  struct Runner {
    // An unused runner has no thread, or one that is ending.
    enum class State : std::uint8_t { unused, idle, in_task };

    CleanupThreads* threads = nullptr;
    os::OwnThread thread;  // only the supervisor starts and joins it, until stop() has joined the supervisor
    State state = State::unused;
    BatchNumber batch_number = 0;
    Batch batch;
    bool is_awaiting = false;  // its task called await()

    // The runner uses these without the mutex.
    std::atomic<unsigned> ticks_in_task{0};
    std::atomic<bool> is_taking{false};
    std::atomic<const Type*> task_type{nullptr};
    std::atomic<std::uint64_t> finished{0};  // tasks

    void count_finished() {
      finished.store(finished.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }
    void run() { threads->run(*this); }
    [[nodiscard]] bool is_stuck() const;
  };

  void supervise();
  void note_tick();
  Runner* runner_to_start();
  void start(Runner& runner);
  bool dismiss_runners();
  bool wait_or_retire(os::Event::Ticket ticket, os::Deadline next_tick);

  void run(Runner& runner);
  void run_some(Runner& runner, void* first);
  std::optional<void*> next_task(Runner& runner);
  TENURE_INLINE void* next_in_batch(Runner& runner);
  void* take_object();
  void drop_front_batch();

  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] std::uint64_t finished() const;
  [[nodiscard]] bool has_free_runner(const Runner* other_than) const;
  [[nodiscard]] bool is_any_running_below(BatchNumber end) const;
  bool wait_for_batches_below(const RuntimeCall& call, BatchNumber end, Patience patience);

  static __thread Runner* current_runner __attribute__((tls_model("initial-exec")));

  Cleanup& cleanup_;

  // Held only inside a RuntimeCall and never while waiting, so all that it guards stands still in a pause.
  std::mutex mutex_;
  os::MappedQueue<Batch> batches_;
  BatchQueue objects_;          // but see next_in_batch()
  BatchNumber started_ = 0;     // the number of the batch at the front
  std::uint64_t refusals_ = 0;  // to start a runner
  Progress progress_;
  std::array<Runner, 64> runners_{};
  std::atomic<bool> is_stopping_{false};

  os::OwnThread supervisor_;
  os::Event work_changed_;
};

}  // namespace tenure::internal
