#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "os/event.hpp"
#include "os/own_thread.hpp"

namespace tenure::internal {

// The threads that help whichever thread is collecting. That thread is worker 0.
//
// A job must be one that worker 0 could finish alone, because nobody waits for a helper to wake up: on a
// busy machine a pause is then no longer than a serial one.
class WorkerPool {
 public:
  // With `eager`, helpers are called for the smallest job, so that small tests run the parallel code.
  WorkerPool(unsigned max_workers, bool eager);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  [[nodiscard]] unsigned max_workers() const { return max_workers_; }

  // Before a pause. If the system refuses threads, collections make do with fewer.
  void start_helpers();
  void forget_helpers_after_fork();
  void rouse_idle_helpers() { opened_.notify(); }

  // `work` is in units of about one object traced.
  [[nodiscard]] bool is_worth_recruiting(std::size_t work) const {
    return started_helpers_ != 0 && (eager_ || work >= 16384);
  }

  // Lets each helper call job(worker) until dismiss(), which waits for those that did.
  template <class Job>
  void recruit(Job& job) {
    open([](void* context, unsigned worker) { (*static_cast<Job*>(context))(worker); }, &job);
  }
  void dismiss();

  // Calls task(worker, index) for each index below `count`. Tasks start in order.
  template <class Task>
  void for_each(std::size_t count, std::size_t work, Task task) {
    std::atomic<std::size_t> next{0};
    auto job = [&](unsigned worker) {
      for (std::size_t index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < count;)
        task(worker, index);
    };
    if (count > 1 && is_worth_recruiting(work)) recruit(job);
    job(0);
    dismiss();
  }

  // The most workers asked to take part since the last call.
  unsigned take_peak();

 private:
  // The job's serial number, whether helpers may still join it, and how many are in it.
  static constexpr std::uint64_t open_bit = std::uint64_t{1} << 31;
  static constexpr std::uint64_t next_serial = open_bit << 1;
  static constexpr std::uint64_t joined_mask = open_bit - 1;

  struct Helper {
    void run() { pool->serve(thread); }

    WorkerPool* pool = nullptr;
    os::OwnThread thread;
  };

  void open(void (*job)(void*, unsigned), void* context);
  void serve(os::OwnThread& self);

  unsigned max_workers_;
  bool eager_;
  bool recruited_ = false;
  std::vector<Helper> helpers_;
  unsigned started_helpers_ = 0;

  void (*job_)(void*, unsigned) = nullptr;
  void* context_ = nullptr;
  std::atomic<std::uint64_t> gate_{0};
  std::atomic<unsigned> next_worker_{1};
  std::atomic<bool> quitting_{false};
  os::Event opened_;
  os::Event left_;
};

}  // namespace tenure::internal
