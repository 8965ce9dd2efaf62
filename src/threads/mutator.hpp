// A thread that uses the heap, and its half of the protocol that stops the world (see world.hpp).
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

#include <tenure/detail/thread_context.hpp>

#include "heap/local_allocator.hpp"
#include "os/thread.hpp"
#include "threads/stack.hpp"

namespace tenure::internal {

class Mutator {
 public:
  enum class State : std::uint8_t {
    running,  // may touch the heap; a pause waits for it
    blocked,  // has captured its stack and keeps off the heap
    waiting,  // the same, and wants to run as soon as the pause ends
  };

  enum class Role : std::uint8_t {
    program,
    service,       // one of Tenure's own threads, in none of the program's code
    cleanup_task,  // the same, running a task; shutting down does not wait for it for ever
  };

  // Attaches the calling thread if need be.
  static Mutator& current() { return attached != nullptr ? *attached : attach(); }
  static Mutator* current_if_attached() { return attached; }

  // Stops here if a pause is waiting to begin.
  void poll();

  // These nest.
  void enter_blocking();
  void leave_blocking();
  [[nodiscard]] bool is_blocking() const { return blocking_depth_ != 0; }

  // For assertions: inside a RuntimeCall, where no pause can be under way unless this thread began it.
  [[nodiscard]] bool is_running_in_runtime() const {
    return runtime_depth_.load(std::memory_order_relaxed) != 0 && !is_blocking();
  }

  // The stack that the thread is running on: its own or a registered fiber's. Any other stops the program.
  Stack& current_stack();

  // Makes `stack` the one on which inline code seals Roots. Elsewhere they take the slow path, and are safe.
  static void seal_roots_on(const Stack& stack);

  // Inside a RuntimeCall, when a stack's memory is about to go.
  void leave(const Stack& stack);

  // Lets the suspend signal reach this thread, whatever mask it inherited.
  void accept_suspend_signal();

  LocalAllocator allocator{tenure_this_thread};
  void (*before_detaching)() = nullptr;  // called by the thread itself, inside a RuntimeCall

  const pthread_t handle = ::pthread_self();
  int id = os::current_thread_id();

  // Set by the thread itself while it runs, when one that is stopping the world may be reading it.
  void set_role(Role role) { role_.store(role, std::memory_order_relaxed); }
  [[nodiscard]] Role role() const { return role_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool runs_cleanup() const { return role() == Role::cleanup_task; }

 private:
  friend Stack& suspend_current_stack();
  friend class RuntimeCall;
  friend class World;

  Mutator() = default;

  static Mutator& attach();
  static void detach(void* mutator);
  static void park_at_system_call();

  void capture();
  void block();
  void unblock();

  static __thread Mutator* attached __attribute__((tls_model("initial-exec")));

  Stack own_stack_{os::current_stack()};
  Stack* stopped_on_ = nullptr;
  Snapshot snapshot_;

  std::atomic<State> state_{State::blocked};
  std::atomic<Role> role_{Role::program};
  // Its own thread's, and read by that thread's signal handler.
  std::atomic<int> runtime_depth_{0};
  int blocking_depth_ = 0;
  int accepted_signal_ = 0;
};

// Spans a call into Tenure. The thread is attached and running, and stops only where the code says so: it
// is never parked by the signal, so it may take Tenure's locks. For the same reason it must not wait for
// a lock that a parked thread may hold: no user code, and no malloc or throw without the WorldLock.
class RuntimeCall {
 public:
  RuntimeCall() : mutator_(Mutator::current()), blocking_depth_(mutator_.blocking_depth_) {
    count_depth(1);
    if (blocking_depth_ != 0) [[unlikely]] {
      mutator_.blocking_depth_ = 0;
      mutator_.unblock();
    }
  }

  ~RuntimeCall() {
    if (blocking_depth_ != 0) [[unlikely]] {
      mutator_.enter_blocking();
      mutator_.blocking_depth_ = blocking_depth_;
    }
    count_depth(-1);
  }

  RuntimeCall(const RuntimeCall&) = delete;
  RuntimeCall& operator=(const RuntimeCall&) = delete;

  [[nodiscard]] Mutator& mutator() const { return mutator_; }
  [[nodiscard]] bool is_inside_blocking_scope() const { return blocking_depth_ != 0; }

 private:
  void count_depth(int change) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    mutator_.runtime_depth_.store(mutator_.runtime_depth_.load(std::memory_order_relaxed) + change,
                                  std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  Mutator& mutator_;
  int blocking_depth_;
};

// The two halves of a switch between stacks.
Stack& suspend_current_stack();
void resume_stack(Stack& stack);

}  // namespace tenure::internal
