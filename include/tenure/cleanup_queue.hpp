#pragma once

#include <cstddef>
#include <memory>

namespace tenure {

// Keeps the `finalize` and `destroy` callbacks of some RuntimeTypes off the cleanup thread, for an
// interpreter that is not thread-safe. They wait here, and their objects with them, until it calls run().
//
// The end of the heap runs what is left on the thread that ends it. So does exit, if the exiting thread is
// the one that last ran the queue.
class CleanupQueue {
 public:
  CleanupQueue();
  // Runs what is due. Objects of its types that die later go to the cleanup thread.
  ~CleanupQueue();
  CleanupQueue(const CleanupQueue&) = delete;
  CleanupQueue& operator=(const CleanupQueue&) = delete;

  // Runs all that is due on this thread, and returns how many callbacks that was. With none it takes a few
  // nanoseconds. They may allocate, and what they throw goes to the cleanup exception handler.
  std::size_t run();

  struct State;
  [[nodiscard]] const std::shared_ptr<State>& state() const { return state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tenure
