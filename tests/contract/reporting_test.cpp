// stats(), listeners and the GC log tell the same story about a running heap.
#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

class Reporting : public HeapTest {
 protected:
  // One young collection of a full Eden, of which 3M survives, and then an explicit full one.
  void run_two_collections(const std::string& flags = "") {
    start_heap("-Xms30m -Xmx30m -Xmn10m -XX:ParallelGCThreads=1 " + flags);
    const Root kept = make_blocks(3 * mib);
    make_garbage(6 * mib);
    collect();
  }

  std::string log_of_two_collections(const std::string& selectors, const std::string& decorators = "") {
    const TemporaryDirectory directory;
    run_two_collections("-Xlog:" + selectors + ":file=" + directory.path("gc.log") + ":" + decorators);
    return directory.read("gc.log");
  }
};

TEST_F(Reporting, StatsCountEachAllocationExactly) {
  start_heap();
  make_garbage(5 * kib);
  EXPECT_EQ(stats().used_bytes, 5 * kib);
  collect_young();
  make_garbage(2 * kib);
  EXPECT_EQ(stats().used_bytes, 2 * kib);
  EXPECT_EQ(stats().allocated_bytes, 7 * kib);
  end_heap();
  EXPECT_EQ(stats().allocated_bytes, 0U);
}

TEST_F(Reporting, StatsAreTheSumOfTheEvents) {
  CollectionHistory history;
  run_two_collections();
  const std::vector<CollectionEvent> events = history.take();
  ASSERT_EQ(events.size(), 2U);
  const CollectionEvent& young = events[0];
  const CollectionEvent& full = events[1];
  EXPECT_EQ(young.id, 0U);
  EXPECT_EQ(young.promoted_bytes, 2 * mib);
  EXPECT_EQ(young.survivor_bytes_by_age[1], mib);
  EXPECT_EQ(full.id, 1U);
  EXPECT_EQ(full.cause, CollectionCause::explicit_request);
  EXPECT_GE(full.start, young.start + young.pause);

  const Stats totals = stats();
  EXPECT_EQ(totals.young_collections, 1U);
  EXPECT_EQ(totals.full_collections, 1U);
  EXPECT_EQ(totals.allocated_bytes, 9 * mib);
  EXPECT_EQ(totals.promoted_bytes, young.promoted_bytes);
  EXPECT_EQ(totals.used_bytes, full.after.used());
  EXPECT_EQ(totals.committed_bytes, full.after.capacity());
  EXPECT_EQ(totals.total_pause, young.pause + full.pause);
  EXPECT_EQ(totals.max_pause, std::max(young.pause, full.pause));
}

TEST_F(Reporting, TheLogHasALineForEachPause) {
  EXPECT_THAT(log_of_two_collections("gc"), MatchesRegex(R"(\[[0-9.]+s\]\[info\]\[gc\] Using G1
\[[0-9.]+s\]\[info\]\[gc\] GC\(0\) Pause Young \(Normal\) \(Allocation Failure\) 8M->3M\(29M\) [0-9]+\.[0-9]{3}ms
\[[0-9.]+s\]\[info\]\[gc\] GC\(1\) Pause Full \(System.gc\(\)\) 4M->3M\(29M\) [0-9]+\.[0-9]{3}ms
)"));
}

TEST_F(Reporting, TheDetailedLogHasTheSpacesAndTheAges) {
  const std::string log = log_of_two_collections("gc*,gc+age=trace,gc+heap=trace", "none");
  EXPECT_THAT(log, HasSubstr("GC(0) Eden regions: 8->0(8)\n"
                             "GC(0)  Used: 0K, Waste: 0K\n"
                             "GC(0) Survivor regions: 0->1(1)\n"
                             "GC(0)  Used: 1024K, Waste: 0K\n"
                             "GC(0) Old regions: 0->2\n"
                             "GC(0)  Used: 2048K, Waste: 0K\n"));
  EXPECT_THAT(log, HasSubstr("GC(0) Desired survivor size 524288 bytes, new threshold 1 (max threshold 15)"));
  EXPECT_THAT(log, HasSubstr("GC(0) - age   1:    1048576 bytes,    1048576 total\n"));
}

TEST_F(Reporting, ThePhasesOfACollectionLieWithinItsPause) {
  CollectionHistory history;
  run_two_collections();
  const std::vector<CollectionEvent> events = history.take();
  ASSERT_EQ(events.size(), 2U);
  for (const CollectionEvent& event : events) {
    const auto& [stopping, stacks, tracing, references, compaction, sweeping, concurrent_work] = event.phases;
    for (const std::chrono::nanoseconds phase : {stopping, stacks, tracing, references, sweeping})
      EXPECT_GT(phase.count(), 0);
    EXPECT_EQ(compaction.count() > 0, is_moving_program && event.kind == CollectionKind::full);
    EXPECT_LE(stopping + stacks + tracing + references + compaction + sweeping + concurrent_work,
              event.pause);
  }
}

TEST_F(Reporting, TheLogHasALineForEachPhase) {
  std::string expected;
  for (const std::string id : {"0", "1"}) {
    for (const std::string phase :
         {"Stop threads", "Scan stacks", "Trace", "Process references", "Compact", "Sweep"}) {
      if (phase == "Compact" && (id == "0" || !is_moving_program)) continue;
      expected +=
          R"(\[[0-9.]+s\]\[debug\]\[gc,phases\] GC\()" + id + R"(\) )" + phase + " [0-9]+\\.[0-9]{3}ms\n";
    }
  }
  EXPECT_THAT(log_of_two_collections("gc+phases=debug"), MatchesRegex(expected));
}

TEST_F(Reporting, ParallelGCThreadsLimitsTheWorkers) {
  CollectionHistory history;
  for (const unsigned workers : {1U, 4U}) {
    start_heap("-XX:-VerifyHeap -XX:ParallelGCThreads=" + std::to_string(workers));
    const Root wide = make_array<Field<Node>>(30'000);
    for (Field<Node>& element : *wide) element = make<Node>();
    collect();
    EXPECT_EQ(history.take().back().workers, workers);
    end_heap();
  }
}

TEST_F(Reporting, AListenerHearsInOrderOfTheCollectionsDuringItsLife) {
  start_heap();
  std::vector<std::size_t> ids;
  collect();
  {
    const CollectionListener listener([&](const CollectionEvent& event) { ids.push_back(event.id); });
    collect_and_reuse();
    await_cleanup();
  }
  deaths_after_full();
  EXPECT_THAT(ids, testing::ElementsAre(1, 2, 3));
}

TEST_F(Reporting, AListenerRunsAfterThePauseOnAnotherThreadAndMayUseTheHeap) {
  start_heap();
  Gate collect_returned;
  Root<Node> made;
  std::thread::id caller = std::this_thread::get_id();
  const CollectionListener listener([&](const CollectionEvent&) {
    collect_returned.wait();
    caller = std::this_thread::get_id();
    made = make<Node>(static_cast<int>(stats().full_collections));
  });
  collect();
  collect_returned.open();
  await_cleanup();
  EXPECT_NE(caller, std::this_thread::get_id());
  EXPECT_EQ(made->value, 1);
}

TEST_F(Reporting, AListenerMayThrowOrRemoveItself) {
  start_heap();
  const StderrReader errors;
  int calls = 0;
  std::optional<CollectionListener> listener;
  listener.emplace([&](const CollectionEvent&) {
    if (++calls == 1) throw std::runtime_error("unheard of");
    listener.reset();
  });
  collect_and_reuse();
  await_cleanup();
  EXPECT_EQ(calls, 2);
  EXPECT_THAT(errors.wait_for_line(), HasSubstr("unheard of"));
}

}  // namespace
}  // namespace tenure::test
