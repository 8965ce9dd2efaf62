#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

#include "heap/zeroer.hpp"
#include "os/event.hpp"
#include "os/own_thread.hpp"
#include "threads/mutator.hpp"

namespace tenure::internal {

struct Runtime;

// Works beside the program: it touches the pages that the heap is growing into, and while there is a core to
// spare it marks Old or else zeroes memory. One thread does all three, since a second might take the core
// that the program is on. Pauses stop it as they do the program's threads.
//
// Once marking has ended, a weak read may tell the program of a death, and the program may then wait for what
// should follow. So if it stops allocating, this thread sees the collection through.
//
// It also starts one when a program with a large heap has been idle for a while, to give memory back.
class BackgroundThread {
 public:
  BackgroundThread(Runtime& runtime, Space& space) : runtime_(runtime), zeroer_(space) {}

  // With the WorldLock, after each pause.
  void direct(bool has_spare_core);

  // With the WorldLock, outside a pause. Starts it if need be.
  void wake();

  // False also if the system has refused the thread.
  [[nodiscard]] bool is_at_work() const { return is_wanted_.load(std::memory_order_relaxed); }

  // Without the WorldLock.
  void stop(const RuntimeCall& call);

  void forget_after_fork();
  void rouse_if_idle() { changed_.notify(); }

 private:
  static constexpr std::chrono::seconds first_quiet_time{1};

  bool note_resident_size();
  bool stays_idle(os::Event::Ticket& ticket, std::chrono::nanoseconds time);
  void shrink_if_idle(const RuntimeCall& call, os::Event::Ticket ticket);
  void run();
  void work(const RuntimeCall& call);
  void zero(const RuntimeCall& call);
  void stand_in_if_idle(const RuntimeCall& call, os::Event::Ticket ticket);

  Runtime& runtime_;
  Zeroer zeroer_;
  std::atomic<bool> is_wanted_{false};
  std::atomic<bool> is_watching_{false};
  std::atomic<bool> has_excess_{false};
  // This long without a pause counts as idle.
  std::atomic<std::chrono::nanoseconds> quiet_time_{first_quiet_time};
  bool was_for_idleness_ = false;  // the concurrent collection, as of the last pause
  std::size_t resident_when_idle_ = 0;
  std::atomic<bool> is_stopping_{false};
  os::Event changed_;
  os::OwnThread thread_;
};

}  // namespace tenure::internal
