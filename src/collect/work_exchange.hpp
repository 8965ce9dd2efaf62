#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>

#include "collect/link.hpp"
#include "os/brief_mutex.hpp"
#include "os/event.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

using WorkStack = os::MappedVector<Link>;

inline constexpr std::size_t largest_gift = 2048;

// Moves up to half of a stack: its oldest entries, which stand for the largest pieces of the graph.
template <class Entry>
void give_oldest(os::MappedVector<Entry>& stack, os::MappedVector<Entry>& to) {
  const std::size_t count = std::min(stack.size() / 2, largest_gift);
  to.append({stack.begin(), count});

  // A short stack keeps its order. In a long one that would cost too much, and the top fills the hole.
  const std::size_t kept = stack.size() - count;
  const std::size_t moved = kept <= 2 * largest_gift ? kept : count;
  if (count != 0) std::copy(stack.end() - moved, stack.end(), stack.begin());
  stack.truncate(kept);
}

// Balances tracing among workers, and notices when it is over.
//
// Each worker's stack is private, so that a push or pop needs no fence. A worker that runs dry raises a
// flag, and the next busy one to look gives away the bottom of its stack.
class WorkExchange {
 public:
  // With one busy worker.
  void begin();

  // False if the work is already done.
  bool join();

  [[nodiscard]] bool is_wanted() const { return wanted_.load(std::memory_order_relaxed); }
  void give(WorkStack& stack);

  // True from when all other workers wait until the one that is busy gives.
  [[nodiscard]] bool has_lone_worker() const { return has_lone_worker_.load(std::memory_order_acquire); }

  // Waits for work. False once every worker is waiting.
  bool take(WorkStack& stack);

 private:
  alignas(64) std::atomic<bool> wanted_{false};
  std::atomic<bool> has_lone_worker_{false};

  alignas(64) os::BriefMutex mutex_;
  WorkStack offered_;
  unsigned busy_ = 0;
  unsigned idle_ = 0;
  os::Event changed_;
};

}  // namespace tenure::internal
