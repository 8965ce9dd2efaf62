#include "threads/mutator.hpp"

#include <tenure/threads.hpp>

#include "os/race_detector.hpp"
#include "os/report.hpp"
#include "os/suspend_signal.hpp"
#include "threads/fibers.hpp"
#include "threads/world.hpp"

__thread tenure_thread_context tenure_this_thread __attribute__((tls_model("initial-exec")));

namespace tenure {
namespace internal {

__thread Mutator* Mutator::attached __attribute__((tls_model("initial-exec")));

Mutator& Mutator::attach() {
  // A key's destructor runs after those of thread_local objects, and again if a later one re-attaches.
  static const pthread_key_t exit_key = [] {
    pthread_key_t key{};
    if (::pthread_key_create(&key, detach) != 0) os::fatal("cannot create a thread-specific key");
    return key;
  }();

  Fibers::get();  // its first use may allocate, which a pause must not
  auto* const mutator = new Mutator;
  ::pthread_setspecific(exit_key, mutator);
  mutator->accept_suspend_signal();
  World::get().add(*mutator);
  attached = mutator;
  seal_roots_on(mutator->own_stack_);
  return *mutator;
}

void Mutator::detach(void* mutator) {
  auto* const self = static_cast<Mutator*>(mutator);
  {
    const RuntimeCall call;
    const WorldLock lock(call);
    self->allocator.retire(LocalAllocator::Refund::no);
    if (self->before_detaching != nullptr) self->before_detaching();
    World::get().remove(*self);
    attached = nullptr;
    tenure_this_thread = {};
  }
  delete self;
}

Stack& Mutator::current_stack() {
  const Address here = address_of(__builtin_frame_address(0));
  if (!own_stack_.is_suspended() && own_stack_.bounds().contains(here)) return own_stack_;
  // A fiber's stack may be an array on the thread's own, so that one comes last.
  Stack* stack = Fibers::get().find(here);
  if (stack == nullptr && (own_stack_.bounds().contains(here) || own_stack_.follow_growth(here)))
    stack = &own_stack_;
  if (stack == nullptr) {
    os::fatal(
        "thread %d uses the heap but is running on an unknown stack. Register a fiber's stack with "
        "tenure::FiberStack, or tenure_fiber_register in C.",
        id);
  }
  stack->has_been_used = true;
  return *stack;
}

void Mutator::seal_roots_on(const Stack& stack) {
  tenure_this_thread.stack_low = stack.bounds().low;
  tenure_this_thread.stack_size = stack.bounds().high - stack.bounds().low;
}

void Mutator::leave(const Stack& stack) {
  if (tenure_this_thread.stack_low == stack.bounds().low) seal_roots_on(own_stack_);
}

Stack& suspend_current_stack() {
  const RuntimeCall call;
  Stack& stack = call.mutator().current_stack();
  stack.suspend();
  Mutator::seal_roots_on(call.mutator().own_stack_);
  return stack;
}

void resume_stack(Stack& stack) {
  const RuntimeCall call;
  stack.resume();
  Mutator::seal_roots_on(stack);
}

void Mutator::capture() {
  stopped_on_ = &current_stack();
  snapshot_.capture(stopped_on_->bounds());
}

void Mutator::accept_suspend_signal() {
  const int signal = World::get().suspend_signal();
  if (signal == accepted_signal_) return;
  accepted_signal_ = signal;
  if (signal != 0) os::accept_suspend_signal(signal);
}

void Mutator::poll() {
  if (!World::get().is_stopping()) return;
  capture();
  unblock();
}

void Mutator::park_at_system_call() {
  Mutator* const self = attached;
  if (self == nullptr || self->runtime_depth_.load(std::memory_order_relaxed) != 0 || self->is_blocking())
    return;
  self->poll();
}

void Mutator::enter_blocking() {
  if (blocking_depth_++ != 0) return;
  allocator.close_buffer();  // so that allocating in the scope is noticed
  block();
}

void Mutator::leave_blocking() {
  TENURE_ASSERT(is_blocking());
  // Still blocking as the signal handler sees it, so that it leaves the wait alone.
  if (blocking_depth_ == 1) unblock();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  --blocking_depth_;
}

void Mutator::block() {
  TENURE_ASSERT(state_.load() == State::running);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  capture();
  os::note_release(this);
  state_.store(State::blocked);
  if (World::get().is_stopping()) World::get().note_stopped();
}

// The store to state_ and the load of is_stopping pair with their opposites in World::stop: one of the two
// threads is bound to see the other.
void Mutator::unblock() {
  World& world = World::get();
  for (;;) {
    state_.store(State::running);
    if (!world.is_stopping()) break;
    os::note_release(this);
    state_.store(State::waiting);
    world.note_stopped();
    world.wait_for_resumption([&] { return state_.load() == State::running; });
    if (state_.load() == State::running) break;
  }
  os::note_acquire(this);
}

}  // namespace internal

void attach_thread() { internal::Mutator::current(); }

void safepoint() {
  if (!internal::World::get().is_stopping() || internal::Mutator::current_if_attached() == nullptr) return;
  const internal::RuntimeCall call;
  call.mutator().poll();
}

BlockingScope::BlockingScope() { internal::Mutator::current().enter_blocking(); }

BlockingScope::~BlockingScope() { internal::Mutator::current().leave_blocking(); }

}  // namespace tenure
