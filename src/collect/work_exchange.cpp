#include "collect/work_exchange.hpp"

namespace tenure::internal {

void WorkExchange::begin() {
  wanted_.store(false, std::memory_order_relaxed);
  has_lone_worker_.store(false, std::memory_order_relaxed);
  busy_ = 1;
  idle_ = 0;
}

bool WorkExchange::join() {
  const std::lock_guard lock(mutex_);
  if (busy_ == 0) return false;
  ++busy_;
  return true;
}

void WorkExchange::give(WorkStack& stack) {
  if (stack.size() < 2) return;
  {
    const std::lock_guard lock(mutex_);
    give_oldest(stack, offered_);
    wanted_.store(false, std::memory_order_relaxed);
    has_lone_worker_.store(false, std::memory_order_relaxed);
  }
  changed_.notify();
}

bool WorkExchange::take(WorkStack& stack) {
  std::unique_lock lock(mutex_);
  --busy_;
  ++idle_;
  while (offered_.empty()) {
    if (busy_ == 0) {
      changed_.notify();
      return false;
    }
    wanted_.store(true, std::memory_order_relaxed);
    if (busy_ == 1) has_lone_worker_.store(true, std::memory_order_release);
    const os::Event::Ticket ticket = changed_.ticket();
    lock.unlock();
    if (!os::linger_until([&] { return changed_.ticket() != ticket; })) changed_.wait(ticket);
    lock.lock();
  }
  const std::size_t share = (offered_.size() + idle_ - 1) / idle_;
  stack.append({offered_.end() - share, share});
  offered_.truncate(offered_.size() - share);
  --idle_;
  ++busy_;
  return true;
}

}  // namespace tenure::internal
