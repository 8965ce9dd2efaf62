// A good guest in its process, as to address space, resident memory, signals and fork.
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

class Memory : public HeapTest {
  void SetUp() override {
    if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's shadow memory would be counted too";
    if (under_emulation()) GTEST_SKIP() << "The emulator ignores limits on address space";
  }
};

void limit_address_space(std::size_t bytes) {
  const rlimit limit{.rlim_cur = bytes, .rlim_max = bytes};
  ASSERT_EQ(::setrlimit(RLIMIT_AS, &limit), 0);
}

void keep_and_churn(std::size_t bytes, Counter& deaths) {
  const Root kept = make_blocks(bytes);
  make<Mortal>(deaths);
  make_garbage(4 * bytes);
  collect();
  await_cleanup();
  EXPECT_EQ(bytes_of(kept.get()), bytes);
  EXPECT_EQ(deaths, 1);
}

TEST_F(Memory, A64MiBHeapWorksIn512MiBOfAddressSpace) {
  EXPECT_PASSES_IN_CHILD({
    limit_address_space(512 * mib);
    start_heap("-Xmx64m -XX:ParallelGCThreads=4 -XX:-VerifyHeap");
    keep_and_churn(40 * mib, deaths);
  });
}

TEST_F(Memory, TheDefaultHeapFitsTheAddressSpaceLimit) {
  EXPECT_PASSES_IN_CHILD({
    limit_address_space(512 * mib);
    keep_and_churn(20 * mib, deaths);
  });
}

TEST_F(Memory, AHeapThatCannotBeReservedIsAnErrorAndASmallerOneStillStarts) {
  EXPECT_PASSES_IN_CHILD({
    limit_address_space(512 * mib);
    EXPECT_THROW(start_heap("-Xmx1g"), OutOfMemory);
    start_heap();
    keep_and_churn(mib, deaths);
  });
}

TEST_F(Memory, AddressSpaceIsInProportionToTheMaximumAndGoesWithTheHeap) {
  attach_thread();
  const Footprint before = footprint();
  start_heap("-Xmx1g");
  make<Node>();
  EXPECT_LT(footprint().mapped, before.mapped + 5 * kib * mib) << "four times the heap, and its tables";
  EXPECT_LT(footprint().resident, before.resident + 8 * mib);
  end_heap();
  EXPECT_LT(footprint().mapped, before.mapped + 8 * mib);
}

TEST_F(Memory, UnderALimitAHeapMakesDoWithLessAddressSpace) {
  EXPECT_PASSES_IN_CHILD({
    limit_address_space(footprint().mapped + 2560 * mib);
    start_heap("-Xmx1g");
    EXPECT_TRUE(is_intact_list(make_list(100).get(), 100));
  });
}

TEST_F(Memory, TheDefaultMaximumFollowsTheMemoryLimit) {
  const Heap heap({.max_ram = 512 * mib});
  EXPECT_EQ(stats().max_bytes, 128 * mib);
}

// Giving pages back and touching them again, or waking workers, would cost many times what the trace does.
TEST_F(Memory, CollectingASmallHeapTouchesNoFreshPagesAndCallsForNoHelp) {
  const Heap heap(Options::parse("-Xmx1g -XX:ParallelGCThreads=4"));
  const Root list = make_list(5000);
  const auto page_faults = [] {
    rusage usage{};
    ::getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt;
  };
  const auto work_and_collect = [](int rounds) {
    for (; rounds > 0; --rounds) {
      make_garbage(256 * kib);
      collect();
    }
  };
  work_and_collect(3);
  const long before = page_faults();
  work_and_collect(200);
  EXPECT_LT(page_faults() - before, 100);

  CollectionHistory history;
  collect();
  EXPECT_EQ(history.take().at(0).workers, 1U);
}

TEST_F(Memory, ResidentMemoryFallsAfterAGibibyteIsDropped) {
  start_heap("-Xmx2g -XX:-VerifyHeap");
  const std::size_t before = footprint().resident;
  Root movable = make_blocks(512 * mib);
  std::vector<Root<Array<char>>> large(64);
  for (Root<Array<char>>& array : large) {
    array = make_array<char>(8 * mib);
    std::memset(array->data(), 1, array->size());
  }
  EXPECT_GT(footprint().resident, before + 1000 * mib);

  movable = nullptr;
  large.clear();
  collect();
  EXPECT_LT(footprint().resident, before + 64 * mib);
}

using Signals = HeapTest;

Counter host_signals = 0;

void install_host_handler(int signal) {
  struct sigaction action{};
  action.sa_handler = [](int) { ++host_signals; };
  ASSERT_EQ(::sigaction(signal, &action, nullptr), 0);
}

bool has_handler(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler != SIG_DFL;
}

RootSource source_that_needs_the_signal() {
  return {"nothing", [](Tracer& /*tracer*/) {}};
}

void collect_with_a_blocked_thread() {
  const RootSource source = source_that_needs_the_signal();
  on_another_thread(collect);
}

void expect_host_sees_only_its_own(int signal) {
  host_signals = 0;
  collect_with_a_blocked_thread();
  EXPECT_EQ(host_signals, 0);
  std::raise(signal);
  EXPECT_EQ(host_signals, 1);
}

TEST_F(Signals, AHandlerInstalledBeforeTheHeapKeepsWorking) {
  EXPECT_PASSES_IN_CHILD({
    install_host_handler(SIGURG);
    start_heap();
    expect_host_sees_only_its_own(SIGURG);
    end_heap();
    std::raise(SIGURG);
    EXPECT_EQ(host_signals, 2);
  });
}

TEST_F(Signals, AHandlerInstalledAfterTenuresKeepsWorkingAndSoDoCollections) {
  EXPECT_PASSES_IN_CHILD({
    start_heap();
    collect_with_a_blocked_thread();
    install_host_handler(SIGURG);
    expect_host_sees_only_its_own(SIGURG);
  });
}

struct sigaction chained_action;

// The handler may have interrupted a change to the callback's roots.
TEST_F(Signals, WithARootCallbackAThreadIsNotParkedInsideAHandlerOfTheHosts) {
  EXPECT_PASSES_IN_CHILD({
    start_heap();
    const RootSource source = source_that_needs_the_signal();
    static std::atomic<bool> is_in_handler = false;
    static std::atomic<bool> has_collected = false;
    static std::atomic<bool> collected_during_handler = false;
    std::signal(SIGUSR1, [](int /*signal*/) {
      is_in_handler = true;
      // Each wait is a chance for the suspend signal to park the thread.
      for (int wait = 0; wait < 20 && !has_collected; ++wait) ::poll(nullptr, 0, 5);
      collected_during_handler = has_collected.load();
    });
    std::thread collector([] {
      while (!is_in_handler) std::this_thread::yield();
      collect();
      has_collected = true;
    });
    std::raise(SIGUSR1);
    collector.join();
    EXPECT_FALSE(collected_during_handler);
  });
}

TEST_F(Signals, AHandlerThatChainsBackToTenuresRunsOnce) {
  const auto install_chaining_handler = [] {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int signal, siginfo_t* info, void* context) {
      ++host_signals;
      chained_action.sa_sigaction(signal, info, context);
    };
    ::sigaction(SIGUSR2, &action, &chained_action);
  };
  EXPECT_PASSES_IN_CHILD({
    // Tenure leaves its handler in place of a default action that would end the process.
    start_heap("-XX:SuspendSignal=" + std::to_string(SIGUSR2));
    collect_with_a_blocked_thread();
    install_chaining_handler();
    expect_host_sees_only_its_own(SIGUSR2);
  });
}

TEST_F(Signals, SuspendSignalPicksTheOnlySignalThatIsTouched) {
  EXPECT_PASSES_IN_CHILD({
    install_host_handler(SIGUSR2);
    start_heap("-XX:SuspendSignal=" + std::to_string(SIGUSR2));
    expect_host_sees_only_its_own(SIGUSR2);
    EXPECT_FALSE(has_handler(SIGURG));
  });
}

using Fork = HeapTest;

TEST_F(Fork, TheChildHasAWorkingHeapOfItsOwn) {
  start_heap("-XX:ParallelGCThreads=4");
  CollectionHistory history;
  const Root list = make_list(10'000);
  Root mortal = make<Mortal>(deaths);
  collect();
  history.take();

  expect_success_after_fork([&] {
    mortal = nullptr;
    EXPECT_EQ(deaths_after_full(), 1);
    EXPECT_EQ(history.take_kinds(), "F");
    on_another_thread(collect_and_reuse);
    EXPECT_TRUE(is_intact_list(list.get(), 10'000));
    end_heap();
  });
  EXPECT_EQ(deaths_after_full(), 0);
}

TEST_F(Fork, TheChildSurvivesThreadsThatWereAllocating) {
  start_heap("-Xmn1m -XX:ParallelGCThreads=2");
  const Root shared = make_array<Field<Node>>(3);
  for (Field<Node>& list : *shared) list = make_list(50);
  collect();

  Counter started = 0;
  std::vector<std::jthread> threads;
  for (Field<Node>& list : *shared) {
    threads.emplace_back([&](const std::stop_token& stop) {
      attach_thread();
      for (++started; !stop.stop_requested();) {
        list = make_list(50);
        make_array<char>(20 * kib);
        make_array<Field<Node>>(1000)[999] = list;
      }
    });
  }
  for (; started < 3; std::this_thread::yield()) safepoint();

  for (int round = 0; round < 20; ++round) {
    expect_success_after_fork([&] {
      collect_and_reuse();
      for (const Field<Node>& list : *shared) EXPECT_TRUE(is_intact_list(list.get(), 50));
    });
  }
}

// Another thread may have been in a barrier, so the child scans all of Old while it promotes into it.
TEST_F(Fork, TheChildPromotesIntoMemoryThatACollectionFreed) {
  start_heap("-Xmx64m -XX:-VerifyHeap -XX:MaxTenuringThreshold=0");
  const Root box = make<Box<Node>>();
  Gate attached;
  Gate forked;
  on_another_thread([&] {
    for (int count = 0; count < 20'000; ++count) make_array<long>(20)->fill(-2);
    box->content = make_list(10);
  });
  collect();
  std::thread other([&] {
    attach_thread();
    attached.open();
    forked.wait();
  });
  attached.wait();

  expect_success_after_fork([&] {
    const Root list = make_list(50);
    collect_young();
    EXPECT_TRUE(is_intact_list(list.get(), 50));
    EXPECT_TRUE(is_intact_list(box->content.get(), 10));
  });
  forked.open();
  other.join();
}

TEST_F(Fork, TheChildDoesNotWaitForADestructorThatWasRunning) {
  struct Slow {
    ~Slow() {
      started->open();
      release->wait();
    }
    Gate* started;
    Gate* release;
  };
  start_heap();
  Gate started;
  Gate release;
  make<Slow>(&started, &release);
  collect();
  started.wait();
  expect_success_after_fork([&] {
    make<Mortal>(deaths);
    EXPECT_EQ(deaths_after_full(), 1);
    end_heap();
  });
  release.open();
  await_cleanup();
}

}  // namespace
}  // namespace tenure::test
