// Where a signal has found a thread, as its handler sees it.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "os/processor.hpp"
#include "os/thread.hpp"

namespace tenure::os {

class Interruption {
 public:
  // `aimed_at` is the call in which the sender saw the thread, since the registers alone may not tell. It is
  // null for a signal from a timer, which cuts no call.
  Interruption(ucontext_t& context, const SystemCall* aimed_at) : context_(context), aimed_at_(aimed_at) {}

  [[nodiscard]] bool may_have_cut_call() const { return aimed_at_ != nullptr; }

  // The memory that holds the thread's registers, and the lowest address of its stack that is in use.
  [[nodiscard]] StackBounds registers() const;
  [[nodiscard]] std::uintptr_t stack_top() const;

  // One that a handler of the host's makes does not count, since that may have interrupted anything.
  [[nodiscard]] bool is_at_system_call() const;

  // If the signal has made a call fail or come short, does the rest of it, and gives the thread the result
  // that it would have had. Meanwhile the host's signals arrive as usual. A timeout that the kernel cannot
  // resume starts afresh.
  void finish_call();

 private:
  [[nodiscard]] SystemCall returned_call() const;

  ucontext_t& context_;
  const SystemCall* aimed_at_;
};

// A handler runs with its signal blocked, unless it has asked not to. So this is false for most threads. It
// goes by the handlers that the last survey found. Bit n - 1 stands for signal n.
bool may_be_in_handler(std::uint64_t blocked_signals);
void survey_handlers();

}  // namespace tenure::os
