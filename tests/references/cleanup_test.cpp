// Sections F and C: finalizers and cleaners, also across a fork and at the end.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "references/fixtures.hpp"

namespace tenure::test {
namespace {

class CleanupTest : public HeapTest {
 protected:
  CleanupTest() { start_heap("-Xmx16m -XX:ParallelGCThreads=1"); }
  ~CleanupTest() override { end_heap(); }

  Gate started;
  Gate release;
  const std::function<void()> count_death = [this] { ++deaths; };
  const Testator::Will count = [this](Testator&) { ++deaths; };
  const Testator::Will block = [this](Testator&) {
    started.open();
    release.wait();
  };
};

bool contains(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

using Finalizers = CleanupTest;

TEST_F(Finalizers, NoneRunsIfTheConstructorThrew) {
  struct Stillborn : Testator {
    explicit Stillborn(const Will& will) : Testator(will) { throw std::runtime_error("unwell"); }
  };
  for (int round = 0; round < 2; ++round) EXPECT_THROW(make<Stillborn>(count), std::runtime_error);
  EXPECT_EQ(deaths_after_full(), 0);
}

// ref/FinalizeOverride
TEST_F(Finalizers, OnlyTheMostDerivedRunsAndALookAlikeDoesNot) {
  struct Heir : Testator {
    using Testator::Testator;
  };
  struct Rebel : Testator {
    Rebel(const Will& will, Counter& calls) : Testator(will), calls(&calls) {}
    void finalize() { *calls += 10; }
    Counter* calls;
  };
  struct LookAlike {
    void finalize() { *calls += 100; }
    Counter* calls;
  };
  make<Heir>(count);
  make<Rebel>(count, deaths);
  make<LookAlike>(&deaths);
  EXPECT_EQ(deaths_after_full(), 11);
}

TEST_F(Finalizers, OneRunsOnceOnAnotherThreadAndTheDestructorACollectionLater) {
  struct Both : Mortal, Finalizable {
    using Mortal::Mortal;
    void finalize() { *deaths += std::this_thread::get_id() == maker ? 100 : 10; }
    std::thread::id maker = std::this_thread::get_id();
  };
  make<Both>(deaths)->finalize();
  EXPECT_EQ(deaths_after_young(), 110);
  EXPECT_EQ(deaths_after_young(), 111);
  EXPECT_EQ(deaths_after_full(), 111);
}

TEST_F(Finalizers, ARingIsFinalizedTogetherAndIntact) {
  const Testator::Will check = [&](Testator& self) { deaths += self.next->next->next == &self ? 1 : 100; };
  {
    const Root last = make<Testator>(check);
    last->next = make<Testator>(check, 0, make<Testator>(check, 0, last.get()).get());
  }
  EXPECT_EQ(deaths_after_young(), 3);
}

TEST_F(Finalizers, AnObjectStaysRegisteredAsItAges) {
  std::vector<Root<Testator>> by_age(20);
  for (Root<Testator>& object : by_age) {
    object = make<Testator>(count);
    EXPECT_EQ(deaths_after_young(), 0);
  }
  by_age.clear();
  EXPECT_EQ(deaths_after_young(), 15);
  EXPECT_EQ(deaths_after_full(), 20);
}

TEST_F(Finalizers, OneMayAllocateCollectAndAwaitOthers) {
  const Testator::Will busy = [&](Testator& self) {
    make<Testator>(count);
    make_garbage(20 * mib);
    collect_and_reuse();
    await_cleanup();
    EXPECT_EQ(deaths, 1);
    EXPECT_TRUE(is_intact_list(&self, 2));
    ++deaths;
  };
  make<Testator>(busy, 0, make<Node>(1).get());
  EXPECT_EQ(deaths_after_young(), 2);
}

TEST_F(Finalizers, ExceptionsGoToTheHandlerAndLaterWorkGoesOn) {
  std::vector<std::string> reports;
  const CleanupExceptionHandler usual =
      set_cleanup_exception_handler([&](const std::exception_ptr& exception, std::string_view source) {
        EXPECT_THROW(std::rethrow_exception(exception), std::range_error);
        reports.emplace_back(source);
      });
  const Testator::Will fail = [](Testator&) { throw std::range_error("contested"); };
  make<Testator>(fail);
  Cleaner::create(make<Node>(), [] { throw std::range_error("dirty"); });
  Cleaner::create(make<Node>(), count_death);
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_NE(set_cleanup_exception_handler(usual), nullptr);
  EXPECT_EQ(reports, (std::vector<std::string>{"the finalizer of tenure::test::Testator",
                                               "the action of tenure::Cleaner"}));
}

TEST_F(Finalizers, ByDefaultOrIfTheHandlerThrowsTheyArePrinted) {
  const StderrReader errors;
  const Testator::Will fail = [](Testator&) { throw std::runtime_error("contested"); };
  make<Testator>(fail);
  deaths_after_full();
  EXPECT_PRED2(contains, errors.wait_for_line(), "the finalizer of tenure::test::Testator: contested");

  set_cleanup_exception_handler([](auto, auto) { throw std::runtime_error("worse"); });
  make<Testator>(fail);
  deaths_after_full();
  set_cleanup_exception_handler(nullptr);
  EXPECT_PRED2(contains, errors.wait_for_line(), "worse");
}

TEST_F(Finalizers, AStuckOneIsNamedAndTheRestGoOn) {
  const StderrReader errors;
  make<Testator>(block);
  collect();
  started.wait();

  const Root queue = make<ReferenceQueue>();
  const Root weak = make<WeakNode>(make<Node>(), queue);
  Gate action_ran;
  make<Testator>(count);
  Cleaner::create(make<Node>(), [&] { action_ran.open(); });
  collect();
  EXPECT_EQ(queue->remove(), weak);
  action_ran.wait();
  EXPECT_EQ(deaths, 1);
  EXPECT_PRED2(contains, errors.wait_for_line(), "the finalizer of tenure::test::Testator has run");
  release.open();
  await_cleanup();
}

// ref/FinalizerHistogramTest
TEST_F(Finalizers, ThoseWaitingAreCountedByTypeAndStayIntact) {
  const Testator::Will check = [&](Testator& self) { deaths += is_intact_list(&self, 2) ? 1 : 100; };
  {
    const NoNewThreads no_cleanup;
    for (int made = 0; made < 5; ++made) make<Testator>(check, 0, make<Node>(1).get());
    EXPECT_TRUE(pending_finalizers().empty());
    collect_and_reuse();
    EXPECT_EQ(pending_finalizers(), (std::map<std::string, std::size_t>{{"tenure::test::Testator", 5}}));
  }
  await_cleanup();
  EXPECT_TRUE(pending_finalizers().empty());
  EXPECT_EQ(deaths, 5);
}

TEST_F(Finalizers, AllocationWaitsForThemRatherThanRunOut) {
  struct Heavy : Testator {
    using Testator::Testator;
    std::array<char, 5 * mib> bytes;
  };
  for (int made = 0; made < 20; ++made) make<Heavy>(count);
  for (int made = 0; made < 500'000; ++made) make<Testator>(count);
  EXPECT_EQ(deaths_after_full(), 500'020);
}

TEST_F(Finalizers, OutrunningThemDoesNotExceedTheOverheadLimit) {
  end_heap();
  start_heap(
      "-Xmx8m -XX:GCTimeLimit=0 -XX:GCHeapFreeLimit=50 -XX:PretenureSizeThreshold=1m "
      "-XX:InitiatingHeapOccupancyPercent=100");
  // The finalizer waits for the fifth full collection, which reaches the limit.
  const Testator::Will slow = [&](Testator&) {
    while (stats().full_collections < 5) std::this_thread::yield();
    ++deaths;
  };
  struct Heavy : Testator {
    using Testator::Testator;
    std::array<char, 5 * mib> bytes;
  };
  make<Heavy>(slow);
  while (stats().full_collections < 10) make_array<char>(mib);
  await_cleanup();  // concurrent collections may have made the room without it
  EXPECT_EQ(deaths, 1);
}

TEST_F(Finalizers, AllocationStopsWaitingForAStuckOneAndARetrySucceeds) {
  struct Hoarder : Testator {
    using Testator::Testator;
    std::array<char, 10 * mib> bytes;
  };
  const StderrReader quiet;
  make<Hoarder>(block);
  EXPECT_THROW(make_array<char>(10 * mib), OutOfMemory);
  release.open();
  await_cleanup();
  EXPECT_NO_THROW(make_array<char>(10 * mib));
}

using Cleaners = CleanupTest;

TEST_F(Cleaners, AnActionRunsOnAnotherThreadAfterTheFinalizer) {
  const Root cleaner = Cleaner::create(make<Testator>(count), [&, maker = std::this_thread::get_id()] {
    EXPECT_NE(std::this_thread::get_id(), maker);
    deaths += 10;
  });
  EXPECT_EQ(deaths_after_young(), 1);
  EXPECT_EQ(deaths_after_young(), 11);
}

TEST_F(Cleaners, NullArgumentsAreRejected) {
  EXPECT_THROW(Cleaner::create(Root<Node>(), count_death), std::invalid_argument);
  EXPECT_THROW(Cleaner::create(make<Node>(), nullptr), std::invalid_argument);
}

// This and the next are ref/CleanerTest.
TEST_F(Cleaners, AllRunThoughTheirHandlesAreDroppedAndThenTheyDie) {
  Root object = make<Node>();
  const WeakRoot first = Cleaner::create(object, count_death);
  Cleaner::create(object.get(), count_death);
  EXPECT_EQ(deaths_after_full(), 0);
  object = nullptr;
  EXPECT_EQ(deaths_after_full(), 2);
  collect();
  EXPECT_TRUE(first.expired());
}

TEST_F(Cleaners, AnActionRunsOnceInWhateverOrder) {
  const Root cleaned_first = Cleaner::create(make<Node>(), count_death);
  const Root dropped_first = Cleaner::create(make<Node>(), count_death);
  cleaned_first->clean();
  cleaned_first->clean();
  EXPECT_EQ(deaths, 1);
  EXPECT_EQ(deaths_after_full(), 2);
  dropped_first->clean();
  EXPECT_EQ(deaths_after_full(), 2);
}

TEST_F(Cleaners, CleanMayRaceWithTheCleanupThread) {
  std::vector<Root<Cleaner>> cleaners(5000);
  for (Root<Cleaner>& cleaner : cleaners) cleaner = Cleaner::create(make<Node>(), count_death);
  collect();
  for (const Root<Cleaner>& cleaner : cleaners) cleaner->clean();
  EXPECT_EQ(deaths_after_full(), 5000);
}

TEST_F(Cleaners, WhatCleanThrowsReachesTheCallerAndCountsAsDone) {
  const Root cleaner =
      Cleaner::create(make<Node>(), [&] { throw std::range_error(std::to_string(++deaths)); });
  EXPECT_THROW(cleaner->clean(), std::range_error);
  EXPECT_NO_THROW(cleaner->clean());
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Cleaners, AnActionThatHoldsItsObjectNeverRuns) {
  Root object = make<Node>();
  Cleaner::create(object, [this, object] { ++deaths; });
  object = nullptr;
  EXPECT_EQ(deaths_after_full(), 0);
}

TEST_F(Cleaners, OneThatTheLastDestructorOfAHeapMakesIsNoRootOfTheNext) {
  struct Phoenix {
    ~Phoenix() {
      Cleaner::create(make<Phoenix>(), [] {});
    }
  };
  make<Phoenix>();
  end_heap();
  start_heap("-Xmx16m");
  Cleaner::create(make<Node>(), count_death);
  EXPECT_EQ(deaths_after_full(), 1);
}

class PendingCleanup : public CleanupTest {
 protected:
  // A finalizer, an action, a destructor and a reference for `queue`.
  void leave_pending() {
    const NoNewThreads no_cleanup;
    make<Testator>(count);
    Cleaner::create(make<Node>(), count_death);
    make<Mortal>(deaths);
    queue = make<ReferenceQueue>();
    const Root weak = make<WeakNode>(make<Node>(), queue);
    collect();
  }

  void expect_success_in_child(const std::function<void()>& check) {
    expect_success_after_fork([&] {
      check();
      end_heap();
    });
  }

  Root<ReferenceQueue> queue;
};

TEST_F(PendingCleanup, RunsInBothParentAndChild) {
  leave_pending();
  const auto check = [&] {
    await_cleanup();
    EXPECT_EQ(deaths, 3);
    EXPECT_EQ(drain(queue), 1);
  };
  expect_success_in_child(check);
  check();
}

TEST_F(PendingCleanup, ReachesAChildThatOnlyWaitsOnTheQueue) {
  leave_pending();
  expect_success_in_child([&] { EXPECT_NE(queue->remove(), nullptr); });
}

TEST_F(PendingCleanup, AChildDoesNotWaitForAFinalizerThatWasRunning) {
  make<Testator>(block);
  collect();
  started.wait();
  expect_success_in_child([&] {
    make<Testator>(count);
    EXPECT_EQ(deaths_after_full(), 1);
  });
  release.open();
}

TEST_F(PendingCleanup, TheEndOfTheHeapRunsWhatIsDueAndNothingForTheLiving) {
  const Root living = make<Testator>(count);
  Cleaner::create(living, count_death);
  leave_pending();
  end_heap();
  EXPECT_EQ(deaths, 3);
}

TEST_F(PendingCleanup, AStuckFinalizerHangsNeitherTheEndOfTheHeapNorExit) {
  const auto get_stuck = [&] {
    make<Testator>(block);
    collect();
    started.wait();
  };
  EXPECT_EXIT((get_stuck(), end_heap(), std::exit(7)), testing::ExitedWithCode(7), "Testator");
  EXPECT_EXIT((get_stuck(), std::exit(7)), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace tenure::test
