// The threads that run the program's code on a collection's behalf.
//
// One *runner* works through a queue of tasks. A *supervisor* watches it, and if a task takes more than a
// second, names it and starts another runner for the rest. Both start when first needed.
#pragma once

#include <pthread.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "heap/spaces.hpp"
#include "os/event.hpp"
#include "os/mapped_queue.hpp"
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
  void* object;  // a managed object, or null
};

class CleanupThreads {
 public:
  // How long a wait goes on while no task ends.
  using Patience = std::optional<std::chrono::milliseconds>;
  static constexpr Patience for_ever = std::nullopt;
  // For a thread that would only rather not get ahead. It may hold a lock that the tasks need.
  static constexpr std::chrono::milliseconds barely{10};
  static constexpr std::chrono::milliseconds past_one_stuck_task{1600};

  CleanupThreads(Cleanup& cleanup, const Spaces& spaces) : cleanup_(cleanup), spaces_(spaces) {}

  // Inside a RuntimeCall, or in a pause. Nothing runs until wake().
  void add(CleanupTask task);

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

  std::mutex& mutex() { return mutex_; }
  void forget_threads_after_fork();

 private:
  using TaskNumber = std::uint64_t;

  struct Runner {
    enum class State : std::uint8_t { unused, idle, in_task, exited };

    CleanupThreads* threads = nullptr;
    pthread_t handle{};
    State state = State::unused;
    TaskNumber task_number = 0;
    const char* task_noun = nullptr;
    std::array<char, 128> task_type{};  // a copy, since a type can be unloaded
    unsigned ticks_in_task = 0;
    bool is_awaiting = false;  // its task called await()

    void run() { threads->run(*this); }
    [[nodiscard]] bool is_stuck() const;
  };

  void supervise();
  void note_tick();
  Runner* runner_to_start();
  void start(Runner& runner);

  void run(Runner& runner);
  std::optional<CleanupTask> next_task(Runner& runner);

  [[nodiscard]] bool has_free_runner(const Runner* other_than) const;
  [[nodiscard]] bool is_any_running_below(TaskNumber end) const;
  bool wait_for_tasks_below(const RuntimeCall& call, TaskNumber end, Patience patience);

  static __thread Runner* current_runner __attribute__((tls_model("initial-exec")));

  Cleanup& cleanup_;
  const Spaces& spaces_;

  // Held only inside a RuntimeCall and never while waiting, so all that it guards stands still in a pause.
  std::mutex mutex_;
  os::MappedQueue<CleanupTask> tasks_;
  TaskNumber started_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t refusals_ = 0;  // to start a runner
  Progress progress_;
  std::array<Runner, 64> runners_{};
  bool is_stopping_ = false;

  std::optional<pthread_t> supervisor_;  // under the WorldLock

  os::Event work_changed_;
};

}  // namespace tenure::internal
