// How a thread stops itself: steps T1 to T3 in world.hpp.
#include <pthread.h>

#include <tenure/threads.hpp>

#include "os/race_detector.hpp"
#include "os/tick.hpp"
#include "threads/mutator.hpp"
#include "threads/world.hpp"

// glibc runs such a handler when a thread is cancelled, and also when longjmp passes over it.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void _pthread_cleanup_push(_pthread_cleanup_buffer* buffer, void (*routine)(void*), void* argument);
void _pthread_cleanup_pop(_pthread_cleanup_buffer* buffer, int execute);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tenure {
namespace internal {

// ---- The door ----

void Mutator::close_door() {
  allocator.close_buffer();
  allocator.watch_all_stores();
  store_relaxed(context_.stack_size, 0);
  os::fence();
}

bool Mutator::is_door_closed() const {
  return (load_relaxed(context_.limit) | load_relaxed(context_.unwatched_size) |
          load_relaxed(context_.known_heap_size) | load_relaxed(context_.stack_size)) == 0;
}

// Its other words are restored by the slow paths that need them.
__attribute__((noinline)) void Mutator::come_to_door(bool is_at_safepoint) {
  __builtin_unwind_init();  // saves every callee-saved register in this frame
  os::fence();
  const bool is_outermost = busy_depth_.load(std::memory_order_relaxed) == 1;
  if (is_outermost && stops_for(Stance::at_door, World::get().halting()))
    is_at_safepoint ? poll() : stop_at_door(address_of(__builtin_dwarf_cfa()));
  store_relaxed(context_.stack_size, sealed_.high - sealed_.low);
}

__attribute__((noinline)) void Mutator::stop_at_door(Address callers_frame) {
  const Address here = address_of(__builtin_frame_address(0));
  standpoint_ = {
      .top = here, .registers = {here, callers_frame}, .fake_stack = os::FakeStack::of_this_thread()};
  halt(Stance::at_door);
  run_again();
  detail::commit_to_memory(standpoint_);  // a tail call would give up this frame
}

// ---- The signal ----

void Mutator::on_signal(os::Interruption& where) {
  Mutator* const self = attached;
  if (self == nullptr || self->is_busy() || self->is_blocking()) return;
  const Halting halting = World::get().halting();
  if (halting == Halting::none) return;

  const Standpoint standpoint{where.stack_top(), where.registers(), os::FakeStack::of_this_thread()};
  if ((halting != Halting::loosely || where.may_have_cut_call()) && where.is_at_system_call())
    return self->park_in_call(where, standpoint);
  if (!stops_for(Stance::interrupted, halting)) return;
  const Busy busy(*self);
  os::note_tick();
  self->standpoint_ = standpoint;
  self->halt(Stance::interrupted);
  self->run_again();
}

// As in a BlockingScope, so that one signal is enough however long the call takes.
void Mutator::park_in_call(os::Interruption& where, const Standpoint& standpoint) {
  ++blocking_depth_;
  standpoint_ = standpoint;
  halt(Stance::parked);
  _pthread_cleanup_buffer cleanup;
  _pthread_cleanup_push(&cleanup, [](void* self) { static_cast<Mutator*>(self)->leave_blocking(); }, this);
  where.finish_call();
  _pthread_cleanup_pop(&cleanup, 1);
}

// ---- Parking ----

void Mutator::capture() { standpoint_ = snapshot_.capture(current_stack().bounds()); }

void Mutator::poll() {
  if (!World::get().is_stopping()) return;
  capture();
  halt(Stance::parked);
  run_again();
}

void Mutator::enter_blocking() {
  const Busy busy(*this);
  if (blocking_depth_++ != 0) return;
  allocator.close_buffer();  // so that allocating in the scope is noticed
  capture();
  halt(Stance::parked);
}

void Mutator::leave_blocking() {
  TENURE_ASSERT(is_blocking());
  const Busy busy(*this);
  if (--blocking_depth_ == 0) run_again();
}

void Mutator::halt(Stance stance) {
  TENURE_ASSERT(is_running());
  stance_.store(stance, std::memory_order_relaxed);
  os::note_release(&context_);
  state_.store(State::halted);
  if (World::get().is_stopping()) World::get().halted_.notify();
}

// The store to state_ and the load of `halting` pair with their opposites in World::stop: one of the two
// threads is bound to see the other.
void Mutator::run_again() {
  World& world = World::get();
  const auto must_wait = [&] { return stops_for(stance_.load(std::memory_order_relaxed), world.halting()); };
  for (;;) {
    if (!must_wait()) {
      state_.store(State::running);
      if (!must_wait()) break;
    }
    state_.store(State::waiting);
    world.halted_.notify();
    world.resumed_.wait_until([&] { return is_running() || !must_wait(); });
    if (is_running()) break;
  }
  os::note_acquire(&context_);
}

// By the collector. It is running from here on, so that it makes progress before the next pause can begin.
void Mutator::release() {
  os::note_release(&context_);
  State waiting = State::waiting;
  state_.compare_exchange_strong(waiting, State::running);
}

}  // namespace internal

void safepoint() {
  using internal::RuntimeCall;
  if (internal::World::get().is_stopping() && internal::Mutator::current_if_attached() != nullptr)
    const RuntimeCall call(RuntimeCall::At::safepoint);
}

BlockingScope::BlockingScope() { internal::Mutator::current().enter_blocking(); }

BlockingScope::~BlockingScope() { internal::Mutator::current().leave_blocking(); }

}  // namespace tenure
