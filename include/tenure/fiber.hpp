// Stacks that the program makes itself, for swapcontext or a fiber library. C++20 coroutines have no stack
// of their own and need none of this. Using the heap on an unregistered stack stops the program.
#pragma once

#include <cstddef>
#include <memory>

namespace tenure {

namespace internal {
class Stack;
}  // namespace internal

// While it lives, the memory is scanned as a thread's stack is. Destroy it before freeing the memory; the
// Roots still on the stack then stop owning, so a fiber can be dropped without being unwound.
class FiberStack {
 public:
  // The usable part, without a guard page. Throws std::invalid_argument if it is empty or overlaps another.
  FiberStack(void* low, std::size_t size);
  ~FiberStack();
  FiberStack(const FiberStack&) = delete;
  FiberStack& operator=(const FiberStack&) = delete;

 private:
  std::unique_ptr<internal::Stack> stack_;
};

// Put one around every call that switches away from a stack, be it a thread's or a fiber's:
//
//   { tenure::FiberSwitch leaving; swapcontext(&from, &to); }
//
// It records the registers and how much of the stack is in use. The fiber may resume on another
// thread, but compilers may keep the address of your own thread-local data across the switch.
class FiberSwitch {
 public:
  FiberSwitch();
  ~FiberSwitch();
  FiberSwitch(const FiberSwitch&) = delete;
  FiberSwitch& operator=(const FiberSwitch&) = delete;

 private:
  internal::Stack& stack_;
};

}  // namespace tenure
