#pragma once

#include <atomic>

#include "heap/address.hpp"
#include "heap/commitment.hpp"
#include "os/event.hpp"
#include "os/own_thread.hpp"

namespace tenure::internal {

// A thread that touches the next few huge pages of a growing heap before the allocator gets there. The first
// touch of a page costs about as much as filling it with objects, and in a virtual machine many times more.
class Prefaulter {
 public:
  // It stays within `heap`, and does nothing if that is empty.
  Prefaulter(const Commitment& memory, Span heap) : memory_(memory), heap_(heap) {}
  ~Prefaulter();
  Prefaulter(const Prefaulter&) = delete;
  Prefaulter& operator=(const Prefaulter&) = delete;

  // Eden has been given memory that was never touched, up to this address.
  void note_frontier(Address frontier);

  // Only a heap that has grown past its first few megabytes is worth a thread. Start it outside a pause.
  [[nodiscard]] bool wants_to_start() const { return wants_to_start_.load(std::memory_order_relaxed); }
  void start();

  void forget_thread_after_fork() { thread_.forget_after_fork(); }
  void rouse_idle_thread() { changed_.notify(); }

 private:
  void run();

  const Commitment& memory_;
  const Span heap_;
  std::atomic<Address> next_page_{0};  // the first huge page above the frontier
  std::atomic<bool> wants_to_start_{false};
  std::atomic<bool> is_stopping_{false};
  os::Event changed_;
  os::OwnThread thread_;
};

}  // namespace tenure::internal
