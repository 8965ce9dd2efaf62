// The attached threads, and stopping them.
//
// To begin a pause, a thread takes the world lock, raises `stopping_` and closes every allocation buffer.
// A running thread notices at its next allocation or safepoint(), captures its stack and waits. One that
// is in a BlockingScope has done so already. Those that remain are sent the suspend signal, whose handler
// does the same if the thread is at a system call, and otherwise lets it run on.
//
// A thread parked by the signal may hold any lock of the host's or of libc's. So between stop() and
// resume() nothing may call malloc or stdio, or start a thread.
#pragma once

#include <atomic>
#include <csignal>

#include "os/checked_mutex.hpp"
#include "os/event.hpp"
#include "os/fair_mutex.hpp"
#include "os/immortal.hpp"
#include "os/mapped_vector.hpp"
#include "threads/mutator.hpp"

namespace tenure::internal {

enum class StacksOf : std::uint8_t { all_but_cleanup_tasks, cleanup_tasks };

class World {
 public:
  // Outlives every heap and is never destroyed: a thread may use a Root at any time.
  static World& get() { return instance.value; }

  [[nodiscard]] bool is_stopping() const { return stopping_.load(); }

  // For assertions. The first is true from the end of stop() to resume().
  [[nodiscard]] bool is_stopped() const { return is_stopped_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_locked_here() const { return mutex_.is_held_here(); }

  [[nodiscard]] int suspend_signal() const { return suspend_signal_.load(std::memory_order_relaxed); }
  void set_suspend_signal(int signal) { suspend_signal_.store(signal, std::memory_order_relaxed); }

  // The rest needs the WorldLock.
  [[nodiscard]] const os::MappedVector<Mutator*>& mutators() const {
    TENURE_ASSERT(is_locked_here());
    return mutators_;
  }

  // Returns once no other thread is running. After `cleanup_deadline` it stops waiting for cleanup threads,
  // and returns false if one still runs.
  bool stop(Mutator& self, os::Deadline cleanup_deadline = os::no_deadline);
  void resume();

  // Where one stack's words end. A fiber's has no thread.
  struct StackEnd {
    const Stack* stack;
    const Mutator* thread;
    std::size_t position;
  };

  // In a pause. Appends the words that point into `heap`.
  // With `conservative`, all that the program's code may have put there own their objects.
  void find_stack_words(Span heap, StacksOf owner, bool conservative, os::MappedVector<StackWord>& found,
                        os::MappedVector<StackEnd>* ends = nullptr) const;

  // In the child of a fork, where only the calling thread goes on. True if another thread was running at the
  // time.
  bool forget_other_threads();

 private:
  friend class Mutator;
  friend class WorldLock;

  void add(Mutator& mutator);
  void remove(Mutator& mutator);

  void note_stopped() { stopped_.notify(); }

  template <class Condition>
  void wait_for_resumption(Condition was_released) {
    resumed_.wait_until([&] { return was_released() || !is_stopping(); });
  }

  template <class Visit>
  void for_each_straggler(Visit visit) const;
  bool wait_for_stragglers(os::Deadline cleanup_deadline);
  void signal_stragglers() const;
  void name_stragglers() const;

  static os::Immortal<World> instance;

  os::Checked<os::FairMutex> mutex_;
  os::MappedVector<Mutator*> mutators_;
  std::atomic<bool> stopping_{false};
  std::atomic<bool> is_stopped_{false};
  bool all_have_stopped_ = false;  // what stop() last returned
  std::atomic<int> suspend_signal_{SIGURG};
  os::Event stopped_;
  os::Event resumed_;
};

// Held to stop the world, to start or end a heap, and to attach or detach. Its holder cannot be stopped.
// Waiting for it counts as blocking, so any number of collections may pass meanwhile.
class WorldLock {
 public:
  explicit WorldLock(const RuntimeCall& /*call*/) { acquire(); }
  ~WorldLock() { release(); }
  WorldLock(const WorldLock&) = delete;
  WorldLock& operator=(const WorldLock&) = delete;

  // For fork, which must not attach its caller.
  static void acquire();
  static void release() { World::get().mutex_.unlock(); }
};

}  // namespace tenure::internal
