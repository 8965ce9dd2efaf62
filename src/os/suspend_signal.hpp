// The signal that stops a thread, and the two ways to send it.
//
// A signal that is sent at once cuts short any system call that the thread is in, or is about to begin. One
// from a timer on the thread's CPU clock never does: the kernel raises it only as the thread returns to its
// own code (since Linux 5.10 on x86-64, and 5.16 on AArch64). In exchange it waits for the kernel's next
// tick.
#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <optional>

#include "os/interruption.hpp"
#include "os/thread.hpp"
#include "os/thread_probe.hpp"

namespace tenure::os {

// Its handler is installed only from the first sending to release(). Meanwhile a handler of the host's still
// gets each signal that Tenure did not send. One thread at a time may send and release.
class SuspendSignal {
 public:
  // The handler calls `on_arrival`, and then finishes any call that the signal has cut.
  constexpr explicit SuspendSignal(void (*on_arrival)(Interruption&)) : callback_(on_arrival) {}

  // Zero for none.
  [[nodiscard]] int number() const { return number_.load(std::memory_order_relaxed); }
  void set_number(int number) { number_.store(number, std::memory_order_relaxed); }

  // Unblocks it for the calling thread.
  void accept() const;

  // Blocks it for the calling thread until release(). Another copy of Tenure must not stop a thread that has
  // stopped that copy's collector.
  void shield();

  void release();

 private:
  friend class Addressee;

  void claim();
  void restore_hosts_action();

  void (*callback_)(Interruption&);
  std::atomic<int> number_{SIGURG};
  bool is_claimed_ = false;
  std::optional<sigset_t> mask_before_shield_;

  // The host's action, once our handler has outlasted a pause. Another may then chain to ours, or restore it.
  std::optional<struct sigaction> buried_;
};

// The thread that constructed it. Nothing is sent while that thread blocks the signal or waits for signals,
// since the program would find it later.
class Addressee {
 public:
  Addressee();

  // At once, to a thread that was seen in `call`, unless its clock has moved on from `cpu_time`.
  void interrupt(SuspendSignal& signal, const SystemCall& call, std::chrono::nanoseconds cpu_time);

  // At each tick that finds it running, until cancelled. False if that cannot be done.
  bool set_timer(SuspendSignal& signal);
  void cancel_timer();

  const pthread_t handle = ::pthread_self();
  ThreadProbe probe{current_thread_id()};

 private:
  [[nodiscard]] bool blocks(const SuspendSignal& signal) const;

  SystemCall& aimed_at_;
  std::optional<int> timer_;
};

}  // namespace tenure::os
