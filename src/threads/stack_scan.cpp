#include "threads/stack_scan.hpp"

#include <array>

#include "os/fault_guard.hpp"
#include "os/report.hpp"
#include "os/thread_probe.hpp"
#include "threads/fibers.hpp"
#include "threads/stack_cards.hpp"
#include "threads/world.hpp"

namespace tenure::internal {
namespace {

using Of = StackScan::Of;

// In the child of a fork, libc may unmap a departed thread's stack at any time.
bool is_mapped(const Stack& stack) {
  std::array<Address, 1> word{};
  for (Address page = stack.bounds().low; page < stack.bounds().high; page += page_size) {
    if (os::copy_readable(page, word) == 0) return false;
  }
  return true;
}

// AddressSanitizer unmaps a fiber's fake stack as the fiber ends, which a thread can get to without its door.
std::size_t find_words_of_fiber(Stack& fiber, Span heap, Stack::Reading reading,
                                os::MappedVector<StackWord>& found) {
  if (fiber.knows_fake_stack()) {
    const std::size_t first = found.size();
    std::size_t skipped = 0;
    if (os::FaultGuard().attempt([&] { skipped = fiber.find_words(heap, reading, found); })) return skipped;
    found.truncate(first);
    fiber.forget_fake_stack();
  }
  return fiber.find_words(heap, reading, found);
}

// Tells each stack where its thread stands, for the length of a scan.
class Standpoints {
 public:
  Standpoints() {
    for (Mutator* thread : World::get().mutators()) {
      if (thread->lookout.stance() != Stance::running) show(*thread);
    }
  }
  ~Standpoints() {
    for (Stack* stack : shown.value) stack->standpoint = {};
    shown.value.clear();
  }
  Standpoints(const Standpoints&) = delete;
  Standpoints& operator=(const Standpoints&) = delete;

 private:
  static void show(Mutator& thread) {
    Standpoint standpoint = thread.lookout.standpoint();
    Stack* stack = thread.stack_at(standpoint.top);
    if (stack != nullptr && stack != &thread.own_stack() && !thread.own_stack().is_suspended()) {
      os::fatal(
          "thread %d switched to a fiber unannounced. Put a tenure::FiberSwitch around each switch, or in C "
          "call tenure_fiber_suspend and tenure_fiber_resume.",
          thread.id());
    }
    if (stack == nullptr) {  // a handler's, or that of a coroutine that keeps off the heap
      standpoint.top = thread.lookout.standpoint_from_seals().top;
      stack = thread.stack_at(standpoint.top);
    }
    shown.value.push_back(stack != nullptr ? stack : &thread.own_stack());
    shown.value.back()->standpoint = standpoint;
    shown.value.back()->stir();
  }

  static inline constinit os::Immortal<os::MappedVector<Stack*>> shown;
};

}  // namespace

void StackScan::run(Of which) {
  World& world = World::get();
  TENURE_ASSERT(world.is_stopped());
  const Standpoints standpoints;
  if (which == Of::stirred_threads) return add_stirred();

  for (Mutator* thread : world.mutators()) add(thread->own_stack(), thread, which);
  const auto add_fiber = [&](Stack& fiber) { add(fiber, nullptr, which); };
  if (which == Of::changes && !world.stack_words_own.load()) {
    const std::size_t at_rest = Fibers::get().for_each_changed(add_fiber);
    skipped_ += at_rest;
  } else {
    Fibers::get().for_each(add_fiber);
  }
  for (Stack* stack : world.departed) {
    stack->standpoint = {.top = stack->bounds().low};
    if (is_mapped(*stack)) add(*stack, nullptr, which);
  }
}

void StackScan::forget_changes() {
  Fibers::get().forget_changes();
  stack_cards.clean_all();
  for (Mutator* thread : World::get().mutators()) {
    thread->own_stack().forget_changes(false);
    if (Stack* const open = thread->sealed_stack()) open->forget_changes(true);
  }
}

void StackScan::add_stirred() {
  for (Mutator* thread : World::get().mutators()) {
    if (!thread->lookout.has_stirred()) continue;
    words_.push_back({thread->allocator.expected_fields().begin, {}, StackWord::Claim::builds});
    if (thread->own_stack().standpoint.holds) add(thread->own_stack(), thread, Of::stirred_threads);
  }
  Fibers::get().for_each_changed([&](Stack& fiber) {
    if (fiber.standpoint.holds) add(fiber, nullptr, Of::stirred_threads);
  });
}

void StackScan::add(Stack& stack, const Mutator* thread, Of which) {
  const Mutator::Role role = thread != nullptr ? thread->role() : Mutator::Role::program;
  const bool is_task = role == Mutator::Role::cleanup_task;
  if (is_task && which == Of::program) return;
  if (which == Of::ending_program && !is_task) stack.standpoint.holds = false;
  const bool all_own = World::get().stack_words_own.load() &&
                       (is_task || (role == Mutator::Role::program && which != Of::ending_program));
  using Reading = Stack::Reading;
  const Reading exact =
      which == Of::changes || which == Of::stirred_threads ? Reading::changes : Reading::whole;
  const Reading reading = all_own ? Reading::whole_as_owners : exact;
  skipped_ += thread != nullptr ? stack.find_words(heap_, reading, words_)
                                : find_words_of_fiber(stack, heap_, reading, words_);
  if (ends_ != nullptr) ends_->push_back({&stack, thread, words_.size()});
}

}  // namespace tenure::internal
