#include "collect/worker_pool.hpp"

#include <utility>

#include "os/race_detector.hpp"
#include "threads/world.hpp"

namespace tenure::internal {

WorkerPool::WorkerPool(unsigned max_workers, bool eager)
    : max_workers_(max_workers), eager_(eager), helpers_(max_workers - 1) {
  for (Helper& helper : helpers_) helper.pool = this;
}

WorkerPool::~WorkerPool() {
  quitting_.store(true);
  opened_.notify();
  for (Helper& helper : helpers_) helper.thread.join();
}

void WorkerPool::start_helpers() {
  started_helpers_ = 0;
  for (Helper& helper : helpers_) {
    if (!helper.thread.ensure<&Helper::run>("tenure-worker", helper, os::small_stack_size)) return;
    ++started_helpers_;
  }
}

void WorkerPool::forget_helpers_after_fork() {
  for (Helper& helper : helpers_) helper.thread.forget_after_fork();
  started_helpers_ = 0;
}

void WorkerPool::open(void (*job)(void*, unsigned), void* context) {
  job_ = job;
  context_ = context;
  recruited_ = true;
  next_worker_.store(1);
  gate_.fetch_add(next_serial + open_bit);
  opened_.notify();
}

void WorkerPool::dismiss() {
  gate_.fetch_and(~open_bit);
  const auto all_left = [&] { return (gate_.load() & joined_mask) == 0; };
  if (!os::linger_until(all_left)) left_.wait_until(all_left);
}

void WorkerPool::serve(os::OwnThread& self) {
  // Of a library that is not instrumented, ThreadSanitizer sees memmove and memset but not what orders them.
  const os::RacesOverlookedIf<!os::is_checked_for_races> overlooked;
  std::uint64_t last_serial = 0;
  for (;;) {
    std::uint64_t gate = 0;
    const auto is_called = [&] {
      gate = gate_.load();
      return quitting_.load() || ((gate & open_bit) != 0 && gate / next_serial != last_serial);
    };
    // The phases of one collection follow each other closely, and a long one is no reason to retire.
    const os::Event::Ticket ticket = opened_.ticket();
    if (!os::spin_until(is_called)) {
      if (!self.await_work(opened_, ticket) && !World::get().is_stopping() && self.retire()) return;
      continue;
    }
    if (quitting_.load()) return;
    if (!gate_.compare_exchange_strong(gate, gate + 1)) continue;
    last_serial = gate / next_serial;
    job_(context_, next_worker_.fetch_add(1));
    gate_.fetch_sub(1);
    left_.notify();
  }
}

unsigned WorkerPool::take_peak() { return std::exchange(recruited_, false) ? started_helpers_ + 1 : 1; }

}  // namespace tenure::internal
