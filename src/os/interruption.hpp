// Where a signal has found a thread, as its handler sees it.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "os/processor.hpp"
#include "os/thread.hpp"
#include "os/thread_probe.hpp"

namespace tenure::os {

class Interruption {
 public:
  // `aimed_at` is the call in which the sender saw the thread, since the registers alone may not tell. It is
  // null for a signal from a timer, which cuts no call.
  Interruption(int signal, ucontext_t& context, const SystemCall* aimed_at)
      : signal_(signal), context_(context), aimed_at_(aimed_at) {}

  [[nodiscard]] bool may_have_cut_call() const { return aimed_at_ != nullptr; }

  // The memory that holds the thread's registers, and the lowest address of its stack that is in use.
  [[nodiscard]] StackBounds registers() const;
  [[nodiscard]] std::uintptr_t stack_top() const;

  // One that a handler of the host's makes does not count, since that may have interrupted anything.
  [[nodiscard]] bool is_at_system_call() const;

  // If the signal has made a call fail or come short, does the rest of it, and gives the thread the result
  // that it would have had. Meanwhile all other signals arrive as usual. A timeout that the kernel cannot
  // resume starts afresh.
  void finish_call();

 private:
  [[nodiscard]] SystemCall returned_call() const;

  int signal_;
  ucontext_t& context_;
  const SystemCall* aimed_at_;
};

// Notes which signals have handlers, for is_at_system_call.
void survey_handlers();

// Whether a sleeping thread, whose frames these are, may be inside a signal handler.
bool may_have_live_signal_frame(StackBounds frames, const ThreadProbe& thread);

}  // namespace tenure::os
