// The parallel loop that young and full collections share.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "collect/trace_worker.hpp"
#include "collect/work_exchange.hpp"
#include "collect/worker_pool.hpp"

namespace tenure::internal {

class Trace {
 public:
  using Worker = TraceWorker;

  // The calling thread's worker. What it visits between runs is traced by the next one.
  [[nodiscard]] TraceWorker& leader() const { return *workers_[0]; }

  template <class Visit>
  void for_each_worker(Visit visit) const {
    for (const std::unique_ptr<TraceWorker>& worker : workers_) visit(*worker);
  }

  // Calls task(worker, index) for each index below `task_count`, and traces all that the tasks visit.
  // A task returns roughly how much work it did, counted in objects.
  //
  // It starts on the calling thread alone, without atomic operations, and calls for help only once the
  // work has proved both large and divisible.
  template <class Task>
  void run(std::size_t task_count, Task task) {
    run_erased(task_count, &task, [](void* erased, TraceWorker& worker, std::size_t index) -> std::size_t {
      return (*static_cast<Task*>(erased))(worker, index);
    });
  }

  // A helper takes a good part of a short pause to wake. So if the next run is likely to be this large, it is
  // called now.
  void expect(std::size_t work);
  // Of all runs since the last call.
  std::size_t take_work_done() { return work_.exchange(0); }

  // Runs give up at this time, once a worker has done that much, and drop what is left to do.
  void set_deadline(os::Deadline deadline, std::size_t least_work = 0) {
    deadline_ = deadline;
    least_work_ = least_work;
    has_expired_.store(false, std::memory_order_relaxed);
  }
  [[nodiscard]] bool has_deadline() const { return deadline_ != os::no_deadline; }
  void put_off_deadline(std::chrono::nanoseconds time) {
    if (has_deadline()) deadline_ += time;
  }
  [[nodiscard]] bool has_expired() const { return has_expired_.load(std::memory_order_relaxed); }

  void drain() { run_erased(0, nullptr, nullptr); }

 protected:
  explicit Trace(WorkerPool& pool) : pool_(pool) {}

  void add_worker(std::unique_ptr<TraceWorker> worker);

 private:
  using TaskFunction = std::size_t (*)(void* task, TraceWorker& worker, std::size_t index);
  class Run;

  void run_erased(std::size_t task_count, void* task, TaskFunction call);

  WorkerPool& pool_;
  os::Deadline deadline_ = os::no_deadline;
  std::size_t least_work_ = 0;
  std::atomic<bool> has_expired_{false};
  bool starts_shared_ = false;
  std::atomic<std::size_t> work_{0};
  WorkExchange exchange_;
  std::vector<std::unique_ptr<TraceWorker>> workers_;
};

template <class ConcreteWorker>
class TraceBy : public Trace {
 public:
  using Worker = ConcreteWorker;

  template <class... Args>
  explicit TraceBy(WorkerPool& pool, Args&... args) : Trace(pool) {
    for (unsigned index = 0; index < pool.max_workers(); ++index)
      add_worker(std::make_unique<Worker>(args...));
  }

  template <class Visit>
  void for_each_worker(Visit visit) const {
    Trace::for_each_worker([&](TraceWorker& worker) { visit(static_cast<Worker&>(worker)); });
  }
};

}  // namespace tenure::internal
