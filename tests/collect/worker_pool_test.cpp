// The workers, and the parallel trace that they share.
#include "collect/worker_pool.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include <gtest/gtest.h>

#include "collect/task_list.hpp"
#include "collect/trace.hpp"
#include "os/event.hpp"

namespace tenure::internal {
namespace {

using Visits = std::vector<std::atomic<int>>;

bool are_all(const Visits& visits, int expected) {
  return std::ranges::all_of(visits, [&](int count) { return count == expected; });
}

TEST(WorkerPool, RunsEachTaskOnceInJobAfterJob) {
  WorkerPool pool(4, true);
  pool.start_helpers();
  Visits visits(50);
  for (int job = 1; job <= 2000; ++job) {
    pool.for_each(visits.size(), 1, [&](unsigned /*worker*/, std::size_t index) { ++visits[index]; });
    ASSERT_TRUE(are_all(visits, job));
  }
}

TEST(WorkerPool, GivesEachWorkerANumberOfItsOwn) {
  WorkerPool pool(4, true);
  pool.start_helpers();
  Visits workers(4);
  std::atomic<int> arrived = 0;
  os::Event changed;
  pool.for_each(4, 1, [&](unsigned worker, std::size_t /*index*/) {
    ++workers.at(worker);
    ++arrived;
    changed.notify();
    changed.wait_until([&] { return arrived == 4; });
  });
  EXPECT_TRUE(are_all(workers, 1));
}

TEST(WorkerPool, CallsHelpersOnlyForLargeJobs) {
  WorkerPool pool(4, false);
  pool.start_helpers();
  pool.for_each(10, 10, [](unsigned, std::size_t) {});
  EXPECT_EQ(pool.take_peak(), 1U);
  pool.for_each(10, 1'000'000, [](unsigned, std::size_t) {});
  EXPECT_EQ(pool.take_peak(), 4U);
  EXPECT_EQ(pool.take_peak(), 1U);
}

const Discovery no_discovery{};

// Traces the tree in which node n has the children n * fan_out + 1 and onwards.
class TreeWorker final : public TraceWorker {
 public:
  TreeWorker(Visits& visits, std::size_t fan_out)
      : TraceWorker(no_discovery), visits_(visits), fan_out_(fan_out) {}

  void visit(Slot /*slot*/) override {}
  [[nodiscard]] bool may_follow(Address /*target*/) const override { return false; }
  bool keep_if_reached(Link /*link*/) override { return true; }
  void keep(Link /*link*/) override {}

  std::size_t trace_batch() override {
    const std::size_t node = stack.pop_back().target;
    ++visits_[node];
    const std::size_t first = node * fan_out_ + 1;
    for (std::size_t child = first; child < std::min(first + fan_out_, visits_.size()); ++child)
      stack.push_back({child});
    return 1;
  }

 private:
  Visits& visits_;
  std::size_t fan_out_;
};

TEST(Trace, SharesWorkWithoutLosingOrRepeatingAny) {
  WorkerPool pool(4, true);
  pool.start_helpers();
  for (std::size_t fan_out : {1, 2, 20'000}) {
    Visits visits(30'000);
    TraceBy<TreeWorker> trace(pool, visits, fan_out);
    for (int round = 1; round <= 10; ++round) {
      trace.run(1, [](TraceWorker& worker, std::size_t root) {
        worker.stack.push_back({root});
        return 1;
      });
      ASSERT_TRUE(are_all(visits, round)) << fan_out;
    }
  }
}

TEST(Trace, VisitsEveryItemOfEverySet) {
  WorkerPool pool(4, true);
  pool.start_helpers();
  Visits visits(100);
  std::size_t no_children = 0;
  TraceBy<TreeWorker> trace(pool, visits, no_children);
  const auto push_from = [](std::size_t first) {
    return [first](TreeWorker& worker, std::size_t item) { worker.stack.push_back({first + item}); };
  };
  trace_items(trace, Items{33, 16, push_from(0)}, Items{0, 1, push_from(0)}, Items{67, 64, push_from(33)});
  EXPECT_TRUE(are_all(visits, 1));
}

}  // namespace
}  // namespace tenure::internal
