// A thread's life and stacks. halting.cpp has how it stops.
#include "threads/mutator.hpp"

#include <algorithm>
#include <memory>

#include <tenure/threads.hpp>

#include "os/report.hpp"
#include "threads/fibers.hpp"
#include "threads/world.hpp"

// `used`, since assembly in fast_paths.h names it.
__thread tenure_thread_context tenure_this_thread __attribute__((used, tls_model("initial-exec")));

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

  const int saved_errno = errno;
  Fibers::get();  // its first use may allocate, which a pause must not
  auto* const mutator = new Mutator;
  ::pthread_setspecific(exit_key, mutator);
  mutator->accept_suspend_signal();
  const Busy busy(*mutator);
  World::get().add(*mutator);
  attached = mutator;
  tenure_this_thread.is_attached = true;
  mutator->seal_roots_on(mutator->own_stack_);
  errno = saved_errno;
  return *mutator;
}

void Mutator::detach(void* mutator) {
  auto* const self = static_cast<Mutator*>(mutator);
  {
    const RuntimeCall call(RuntimeCall::At::safepoint);
    const WorldLock lock(call);
    self->allocator.retire(LocalAllocator::Refund::no);
    if (self->before_detaching != nullptr) self->before_detaching();
    World::get().remove(*self);
    attached = nullptr;
    std::construct_at(&tenure_this_thread);
  }
  delete self;
}

void Mutator::accept_suspend_signal() {
  const World& world = World::get();
  const bool is_hosts_choice = role() == Role::program && world.next_halting() == Halting::loosely;
  if (is_hosts_choice || world.signal.number() == accepted_signal_) return;
  accepted_signal_ = world.signal.number();
  world.signal.accept();
}

Stack* Mutator::stack_at(Address address) {
  if (is_on_own_stack(address)) return &own_stack_;
  Stack* const fiber = Fibers::get().find(address);
  return fiber == nullptr && own_stack_.bounds().contains(address) ? &own_stack_ : fiber;
}

Stack& Mutator::find_stack(Address here) {
  Stack* stack = stack_at(here);
  if (stack == nullptr && own_stack_.follow_growth(here)) stack = &own_stack_;
  if (stack == nullptr) {
    os::fatal(
        "thread %d uses the heap but is running on an unknown stack. Register a fiber's stack with "
        "tenure::FiberStack, or tenure_fiber_register in C.",
        id());
  }
  return *stack;
}

void Mutator::seal_roots_on(Stack& stack) {
  const Address here = address_of(__builtin_frame_address(0));
  sealed_stack_ = &stack;
  sealed_ = stack.open_near(here);
  store_relaxed(context_.stack_low, sealed_.low);
  store_relaxed(context_.stack_size, sealed_.high - sealed_.low);
}

void Mutator::leave(const Stack& stack) {
  if (sealed_stack_ == &stack) seal_roots_on(own_stack_);
}

Stack& suspend_current_stack() {
  const RuntimeCall call;
  Stack& stack = call.mutator().current_stack();
  stack.suspend();
  call.mutator().seal_roots_on(call.mutator().own_stack_);
  return stack;
}

void resume_stack(Stack& stack) {
  const RuntimeCall call;
  stack.resume();
  call.mutator().seal_roots_on(stack);
}

}  // namespace internal

void attach_thread() { const internal::RuntimeCall call; }

}  // namespace tenure
