// A thread that uses the heap, and its half of the protocol in world.hpp.
#pragma once

#include <atomic>
#include <cerrno>
#include <cstdint>

#include <tenure/detail/thread_context.hpp>

#include "heap/local_allocator.hpp"
#include "os/suspend_signal.hpp"
#include "os/thread.hpp"
#include "threads/lookout.hpp"
#include "threads/stack.hpp"

namespace tenure::internal {

// Whether a thread that could stop in this stance has to.
constexpr bool stops_for(Stance stance, Halting halting) {
  return halting != Halting::none && (stance == Stance::parked || halting != Halting::at_safepoints);
}

class Mutator {
 public:
  enum class Role : std::uint8_t {
    program,
    service,       // one of Tenure's own threads, in none of the program's code
    cleanup_task,  // the same, running a task; shutting down does not wait for it for ever
  };

  // Meanwhile a pause waits for the thread, unless it parks. These nest.
  class Busy {
   public:
    explicit Busy(Mutator& self) : depth_(self.busy_depth_) { count(1); }
    ~Busy() { count(-1); }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;

   private:
    void count(int change) {
      depth_.store(depth_.load(std::memory_order_relaxed) + change, std::memory_order_release);
      std::atomic_signal_fence(std::memory_order_seq_cst);
    }

    std::atomic<int>& depth_;
  };

  // Attaches the calling thread if need be.
  static Mutator& current() { return attached != nullptr ? *attached : attach(); }
  static Mutator* current_if_attached() { return attached; }

  // ---- For the thread itself ----

  // Inside a RuntimeCall. Parks here if a pause is waiting to begin.
  void poll();

  // Parks, and goes on with what does not touch the heap. These nest.
  void enter_blocking();
  void leave_blocking();
  [[nodiscard]] bool is_blocking() const { return blocking_depth_ != 0; }

  // For assertions: inside a RuntimeCall, where no pause can be under way unless this thread began it.
  [[nodiscard]] bool is_running_in_runtime() const { return is_busy() && !is_blocking(); }

  // The stack that the thread is running on: its own or a registered fiber's. Any other stops the program.
  TENURE_INLINE Stack& current_stack() {
    const Address here = address_of(__builtin_frame_address(0));
    return is_on_own_stack(here) ? own_stack_ : find_stack(here);
  }

  // False if `place` may be a local of the stack that the thread is running on.
  [[nodiscard]] TENURE_INLINE bool is_surely_no_local(const void* place) const {
    return is_on_own_stack(address_of(__builtin_frame_address(0))) && !is_on_own_stack(address_of(place)) &&
           !os::has_address_sanitizer();
  }

  // Inside a RuntimeCall. Makes `stack` the one on which inline code seals Roots, around the caller's frame.
  // Elsewhere they take the slow path, and are safe.
  void seal_roots_on(Stack& stack);
  [[nodiscard]] Stack* sealed_stack() const { return sealed_stack_; }

  // Inside a RuntimeCall, when a stack's memory is about to go.
  void leave(const Stack& stack);

  // Lets the suspend signal reach this thread, whatever mask it inherited. One of the program's keeps its
  // mask unless pauses cannot do without the signal.
  void accept_suspend_signal();

  void set_role(Role role) { role_.store(role, std::memory_order_relaxed); }

  void (*before_detaching)() = nullptr;  // called inside a RuntimeCall

  // ---- For any thread ----

  [[nodiscard]] int id() const { return addressee.probe.id(); }
  [[nodiscard]] Role role() const { return role_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool runs_cleanup() const { return role() == Role::cleanup_task; }

  [[nodiscard]] bool is_busy() const { return busy_depth_.load(std::memory_order_acquire) != 0; }

  // As far as it has said. One that is blocked without a BlockingScope counts as running.
  [[nodiscard]] bool is_running() const { return state_.load() == State::running; }

  Stack& own_stack() { return own_stack_; }

  // Null if the address is on neither its own stack nor a fiber's.
  Stack* stack_at(Address address);

  LocalAllocator allocator{tenure_this_thread};
  os::Addressee addressee;
  Lookout lookout{*this};

 private:
  friend Stack& suspend_current_stack();
  friend class Lookout;
  friend class RuntimeCall;
  friend class World;

  enum class State : std::uint8_t {
    running,
    halted,   // in `stance_`, at `standpoint_`
    waiting,  // the same, and wants to run as soon as the pause ends
  };

  Mutator() = default;

  static Mutator& attach();
  static void detach(void* mutator);
  static void on_signal(os::Interruption& where);

  // A fiber's stack may be an array on the thread's own, which is then suspended while the fiber runs.
  [[nodiscard]] TENURE_INLINE bool is_on_own_stack(Address address) const {
    return own_stack_.bounds().contains(address) && !own_stack_.is_suspended();
  }
  Stack& find_stack(Address here);

  void close_door();
  [[nodiscard]] bool is_door_closed() const;
  void come_to_door(bool is_at_safepoint);
  void stop_at_door(Address callers_frame);
  void park_in_call(os::Interruption& where, const Standpoint& standpoint);

  void capture();
  void halt(Stance stance);
  void run_again();
  void release();

  static __thread Mutator* attached __attribute__((tls_model("initial-exec")));

  tenure_thread_context& context_ = tenure_this_thread;
  int& errno_ = errno;
  Stack own_stack_{os::current_stack()};
  Stack* sealed_stack_ = nullptr;
  os::StackBounds sealed_;  // what an open door says

  // Written only while it runs.
  Snapshot snapshot_;
  Standpoint standpoint_;
  std::atomic<Stance> stance_{Stance::parked};

  std::atomic<State> state_{State::halted};
  std::atomic<Role> role_{Role::program};
  std::atomic<int> busy_depth_{0};
  int blocking_depth_ = 0;
  int accepted_signal_ = 0;
};

// Spans a call into Tenure, and leaves errno as it was. The thread is attached and has passed its door. From
// then on it stops only where the code says so, and so may take Tenure's locks. For the same reason it must
// not wait for a lock that a stopped thread may hold: no user code, and no malloc or throw without the
// WorldLock.
class RuntimeCall {
 public:
  // At a safepoint the program holds no pointer without an owner.
  enum class At : bool { door, safepoint };

  TENURE_INLINE explicit RuntimeCall(At place = At::door) {
    if (blocking_depth_ != 0) [[unlikely]] {
      mutator_.blocking_depth_ = 0;
      mutator_.run_again();
    }
    if (place == At::safepoint) mutator_.poll();
    if (!detail::is_door_open()) [[unlikely]]
      mutator_.come_to_door(place == At::safepoint);
  }

  TENURE_INLINE ~RuntimeCall() {
    if (blocking_depth_ != 0) [[unlikely]] {
      mutator_.enter_blocking();
      mutator_.blocking_depth_ = blocking_depth_;
    }
    mutator_.errno_ = errno_;
  }

  RuntimeCall(const RuntimeCall&) = delete;
  RuntimeCall& operator=(const RuntimeCall&) = delete;

  [[nodiscard]] Mutator& mutator() const { return mutator_; }
  [[nodiscard]] bool is_inside_blocking_scope() const { return blocking_depth_ != 0; }

 private:
  Mutator& mutator_ = Mutator::current();
  const Mutator::Busy busy_{mutator_};
  const int blocking_depth_ = mutator_.blocking_depth_;
  const int errno_ = mutator_.errno_;
};

// Calls step(mutator) as a RuntimeCall would, if that takes no more than to be busy. The step makes no system
// call, and gives false if there is more to do than it can.
template <class Step>
TENURE_INLINE bool try_quickly(Step step) {
  Mutator* const mutator = Mutator::current_if_attached();
  if (mutator == nullptr) return false;
  const Mutator::Busy busy(*mutator);
  return detail::is_door_open() && !mutator->is_blocking() && step(*mutator);
}

// The two halves of a switch between stacks.
Stack& suspend_current_stack();
void resume_stack(Stack& stack);

}  // namespace tenure::internal
