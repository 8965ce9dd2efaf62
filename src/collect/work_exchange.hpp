#pragma once

#include <atomic>
#include <mutex>

#include "collect/link.hpp"
#include "os/event.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

using WorkStack = os::MappedVector<Link>;

// Balances tracing among workers, and notices when it is over.
//
// Each worker's stack is private, so that a push or pop needs no fence. A worker that runs dry raises a
// flag, and the next busy one to look gives away the bottom of its stack: the oldest entries, which stand
// for the largest pieces of the graph.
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

  alignas(64) std::mutex mutex_;
  WorkStack offered_;
  unsigned busy_ = 0;
  unsigned idle_ = 0;
  os::Event changed_;
};

}  // namespace tenure::internal
