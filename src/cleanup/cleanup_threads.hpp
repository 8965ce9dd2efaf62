// The threads that run the program's code on a collection's behalf.
//
// One *runner* works through a queue of tasks. A *supervisor* watches it, and if a task takes more than a
// second, names it and starts another runner for the rest. Both start when first needed. Before it retires
// (see os/own_thread.hpp), the supervisor ends the runners.
//
// The destructors that one collection finds are a *batch*, which has one place in the queue and keeps it
// until its last object is taken. A runner takes an object under the mutex, like any task, and then more of
// them without it, one at a time. So it never holds work that it has not begun, and whoever replaces it, here
// or in the child of a fork, finds the rest of the batch at the front of the queue.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "cleanup/doomed_queue.hpp"
#include "cleanup/throttle.hpp"
#include "heap/type.hpp"
#include "os/event.hpp"
#include "os/mapped_queue.hpp"
#include "os/own_thread.hpp"
#include "threads/mutator.hpp"
#include "threads/progress.hpp"

namespace tenure::internal {

class Cleanup;

struct CleanupTask {
  struct Kind {
    const char* noun;  // for messages: "destructor"
    bool keeps_object_alive;
    void (*run)(Cleanup& cleanup, void* object);
  };

  const Kind* kind;
  void* object;                         // a managed object, or null
  DoomedQueue::Position batch_end = 0;  // zero unless it is a batch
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

  // A task for each object. Inside a RuntimeCall, or in a pause. Nothing runs until wake().
  void add(const CleanupTask::Kind& kind, std::span<void* const> objects);

  // In a pause. Empties `objects`.
  void add_batch(const CleanupTask::Kind& kind, os::MappedVector<Object*>& objects);

  // For a task that has finished with an object of a batch: the next, or null if the task must now return.
  void* next_in_batch();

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

  // With mutex(), or in a pause.
  template <class Visit>
  void for_each_waiting(Visit visit) {
    for (CleanupTask& task : tasks_.items()) visit(task);
  }

  [[nodiscard]] Backlog backlog() const {
    return {tasks_.size() + doomed_.waiting().size(), started_ + doomed_.taken()};
  }

  // While no runner is running.
  [[nodiscard]] std::span<Object* const> waiting_in_batches() const { return doomed_.waiting(); }

  std::mutex& mutex() { return mutex_; }
  void forget_threads_after_fork();
  void rouse_idle_threads() { work_changed_.notify(); }

 private:
  using TaskNumber = std::uint64_t;

  struct Runner {
    // An unused runner has no thread, or one that is ending.
    enum class State : std::uint8_t { unused, idle, in_task };

    CleanupThreads* threads = nullptr;
    os::OwnThread thread;  // only the supervisor starts and joins it, until stop() has joined the supervisor
    State state = State::unused;
    TaskNumber task_number = 0;
    const char* task_noun = nullptr;
    DoomedQueue::Position batch_end = 0;
    bool is_awaiting = false;  // its task called await()

    // The runner uses these without the mutex.
    std::atomic<unsigned> ticks_in_task{0};
    std::atomic<const Type*> task_type{nullptr};
    std::atomic<std::uint64_t> finished{0};  // tasks, and objects of batches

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
  std::optional<CleanupTask> next_task(Runner& runner);
  CleanupTask take_task();
  void drop_front_task();

  [[nodiscard]] bool is_idle() const;
  [[nodiscard]] std::uint64_t finished() const;
  [[nodiscard]] bool has_free_runner(const Runner* other_than) const;
  [[nodiscard]] bool is_any_running_below(TaskNumber end) const;
  bool wait_for_tasks_below(const RuntimeCall& call, TaskNumber end, Patience patience);

  static __thread Runner* current_runner __attribute__((tls_model("initial-exec")));

  Cleanup& cleanup_;

  // Held only inside a RuntimeCall and never while waiting, so all that it guards stands still in a pause.
  std::mutex mutex_;
  os::MappedQueue<CleanupTask> tasks_;
  DoomedQueue doomed_;          // but see next_in_batch()
  TaskNumber started_ = 0;      // the number of the task at the front
  std::uint64_t refusals_ = 0;  // to start a runner
  Progress progress_;
  std::array<Runner, 64> runners_{};
  std::atomic<bool> is_stopping_{false};

  os::OwnThread supervisor_;
  os::Event work_changed_;
};

}  // namespace tenure::internal
