#include "collect/trace.hpp"

#include <atomic>
#include <utility>

#include "os/race_detector.hpp"
#include "threads/world.hpp"

namespace tenure::internal {

class Trace::Run {
 public:
  Run(Trace& trace, std::size_t task_count, void* task, TaskFunction call)
      : trace_(trace), task_count_(task_count), task_(task), call_(call) {}

  void lead() {
    trace_.exchange_.begin();
    if (std::exchange(trace_.starts_shared_, false)) recruit();
    work(trace_.leader());
    if (has_recruited_) trace_.pool_.dismiss();
    trace_.leader().shared = false;
  }

  // A helper's job.
  void operator()(unsigned index) {
    if (trace_.exchange_.join()) work(*trace_.workers_[index]);
  }

 private:
  // With fewer entries than this the graph may be a list, which a second worker would only slow down.
  static constexpr std::size_t divisible_stack = 4;

  void work(TraceWorker& worker) {
    // The detector has not seen the last writes of a thread that is not parked.
    const os::RacesOverlookedIf<os::is_checked_for_races> overlooked(!World::get().all_are_parked());
    WorkExchange& exchange = trace_.exchange_;
    std::size_t done = 0;
    do {
      for (;;) {
        // Another worker waits only once the tasks have run out, so no newcomer can join a lone one.
        worker.shared = has_recruited_ && !exchange.has_lone_worker();
        if (is_late(done)) {
          worker.stack.clear();
          break;
        }
        if (!worker.stack.empty()) {
          done += worker.trace_batch();
          note_progress(worker, done);
          if (exchange.is_wanted()) exchange.give(worker.stack);
          continue;
        }
        const std::size_t index = next_task_.fetch_add(1, std::memory_order_relaxed);
        if (index >= task_count_) break;
        done += call_(task_, worker, index);
        note_progress(worker, done);
      }
    } while (has_recruited_ && exchange.take(worker.stack));
    trace_.work_ += done;
  }

  [[nodiscard]] bool is_late(std::size_t done) const {
    if (trace_.has_expired()) return true;
    if (trace_.deadline_ == os::no_deadline || done < trace_.least_work_ ||
        os::Clock::now() < trace_.deadline_)
      return false;
    trace_.has_expired_.store(true, std::memory_order_relaxed);
    return true;
  }

  void note_progress(const TraceWorker& worker, std::size_t done) {
    if (has_recruited_ || !trace_.pool_.is_worth_recruiting(done)) return;
    if (worker.stack.size() < divisible_stack && next_task_.load(std::memory_order_relaxed) >= task_count_)
      return;
    recruit();
  }

  void recruit() {
    has_recruited_ = true;
    trace_.pool_.recruit(*this);
  }

  Trace& trace_;
  const std::size_t task_count_;
  void* const task_;
  const TaskFunction call_;
  bool has_recruited_ = false;
  std::atomic<std::size_t> next_task_{0};
};

void Trace::add_worker(std::unique_ptr<TraceWorker> worker) {
  worker->index = workers_.size();
  workers_.push_back(std::move(worker));
}

void Trace::expect(std::size_t work) {
  starts_shared_ = pool_.is_worth_recruiting(work);
  if (starts_shared_) pool_.rouse_idle_helpers();
}

void Trace::run_erased(std::size_t task_count, void* task, TaskFunction call) {
  Run(*this, task_count, task, call).lead();
}

}  // namespace tenure::internal
