#include "concurrent/cycle_thread.hpp"

#include <tenure/threads.hpp>

namespace tenure::internal {
namespace {

// Then it tells the threads that allocate how far it has got.
constexpr int batches_per_turn = 32;

}  // namespace

void CycleThread::direct(bool has_spare_core) {
  const bool is_wanted = has_spare_core && cycle_.has_work_beside_program() && !is_stopping_.load();
  is_wanted_.store(is_wanted);
  if (!is_wanted) return;
  if (!thread_.ensure<&CycleThread::run>("tenure-marker", *this)) is_wanted_.store(false);
  changed_.notify();
}

void CycleThread::run() {
  const RuntimeCall call;
  call.mutator().set_role(Mutator::Role::service);
  for (;;) {
    const os::Event::Ticket ticket = changed_.ticket();
    while (is_wanted_.load() && cycle_.has_work_beside_program() && !is_stopping_.load()) {
      {
        const std::lock_guard lock(cycle_.mutex);
        cycle_.work([batches = 0]() mutable { return ++batches == batches_per_turn; });
      }
      call.mutator().poll();
    }
    if (is_stopping_.load()) return;
    const BlockingScope blocking;
    if (!thread_.await_work(changed_, ticket) && thread_.retire()) return;
  }
}

void CycleThread::stop(const RuntimeCall& call) {
  {
    const WorldLock lock(call);
    is_stopping_.store(true);
  }
  changed_.notify();
  const BlockingScope blocking;
  thread_.join();
}

void CycleThread::forget_after_fork() {
  is_wanted_.store(false);
  thread_.forget_after_fork();
}

}  // namespace tenure::internal
