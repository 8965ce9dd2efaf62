// What a host does to the process around the heap. contract/guest_test.cpp has the polite cases.
#include <malloc.h>
#include <poll.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>
#include <vector>

#include "faults/workload.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"
#include "threads/world.hpp"

namespace tenure::test {
namespace {

Counter handled = 0;

void install(int signal, int flags, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  ASSERT_EQ(::sigaction(signal, &action, nullptr), 0);
}

bool is_blocked(int signal) {
  sigset_t mask;
  ::pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return ::sigismember(&mask, signal) == 1;
}

void change_mask(int how, int signal) {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, signal);
  ::pthread_sigmask(how, &signals, nullptr);
}

// Installs Tenure's handler as a pause does, until the next pause ends.
void make_tenure_claim_its_signal() {
  os::Addressee self;
  self.set_timer(internal::World::get().signal);
  self.cancel_timer();
}

// Threads that store young lists into an old array, and so are nearly always in an allocation or a barrier.
class Churn {
 public:
  Churn() {
    for (Field<Node>& list : *lists_) list = make_list(length);
    collect();
    for (Field<Node>& list : *lists_) {
      threads_.emplace_back([&](const std::stop_token& stop) {
        attach_thread();
        while (!stop.stop_requested()) {
          const std::vector<Root<Node>> previous{Root<Node>(list)};
          list = make_list(length);
          ASSERT_TRUE(is_intact_list(previous[0].get(), length));
        }
      });
    }
  }

  void interrupt(int signal) {
    for (std::jthread& thread : threads_) ::pthread_kill(thread.native_handle(), signal);
  }

  void stop() { threads_.clear(); }

  void expect_intact() const {
    for (const Field<Node>& list : *lists_) EXPECT_TRUE(is_intact_list(list.get(), length));
  }

 private:
  static constexpr int length = 50;
  Root<Array<Field<Node>>> lists_ = make_array<Field<Node>>(2);
  std::vector<std::jthread> threads_;
};

struct HostHandler {
  int signal;
  int flags;
};

class HostSignal : public HeapTest, public testing::WithParamInterface<HostHandler> {};

// The handler makes a system call, as a profiler's does, at whatever instruction it interrupted.
TEST_P(HostSignal, InAStormCorruptsNothing) {
  EXPECT_PASSES_IN_CHILD({
    install(GetParam().signal, GetParam().flags, [](int /*signal*/) {
      const int saved_errno = errno;
      const timespec moment{0, 20'000};
      ::nanosleep(&moment, nullptr);
      errno = saved_errno;
      ++handled;
    });
    start_heap("-Xmn1m -XX:ParallelGCThreads=2");
    Churn churn;
    while (handled < 200) {
      churn.interrupt(GetParam().signal);
      std::this_thread::sleep_for(std::chrono::microseconds(100));  // the profiler's period
      collect_young();
    }
    churn.stop();
    churn.expect_intact();
  });
}

// The handler may have interrupted a change to a callback's roots.
void expect_no_collection_during_handler(int signal, int flags) {
  const RootSource source("nothing", [](Tracer& /*tracer*/) {});
  static std::atomic<bool> is_in_handler = false;
  static std::atomic<bool> has_collected = false;
  static std::atomic<bool> collected_during_handler = false;
  install(signal, flags, [](int /*signal*/) {
    is_in_handler = true;
    // Each wait is a chance for the suspend signal to park the thread.
    for (int wait = 0; wait < 5 && !has_collected; ++wait) ::poll(nullptr, 0, 50);
    collected_during_handler = has_collected.load();
  });
  std::thread collector([] {
    while (!is_in_handler) std::this_thread::yield();
    collect();
    has_collected = true;
  });
  std::raise(signal);
  collector.join();
  EXPECT_FALSE(collected_during_handler);
}

TEST_P(HostSignal, IsNotWhereAThreadIsParked) {
  EXPECT_PASSES_IN_CHILD(expect_no_collection_during_handler(GetParam().signal, GetParam().flags));
}

TEST_P(HostSignal, HasTheMaskThatItAskedFor) {
  EXPECT_PASSES_IN_CHILD({
    install(GetParam().signal, GetParam().flags, [](int signal) {
      EXPECT_EQ(is_blocked(signal), (GetParam().flags & SA_NODEFER) == 0);
      EXPECT_FALSE(is_blocked(SIGTERM));
      ++handled;
    });
    make_tenure_claim_its_signal();
    std::raise(GetParam().signal);
    EXPECT_EQ(handled, 1);
  });
}

TEST_P(HostSignal, MayLeaveByLongjmpAgainAndAgain) {
  EXPECT_PASSES_IN_CHILD({
    static sigjmp_buf outside;
    install(GetParam().signal, GetParam().flags, [](int /*signal*/) {
      ++handled;
      ::siglongjmp(outside, 1);
    });
    make_tenure_claim_its_signal();
    if (sigsetjmp(outside, 1) == 0 || handled < 3) std::raise(GetParam().signal);
    EXPECT_EQ(handled, 3);
    const RootSource source("nothing", [](Tracer& /*tracer*/) {});
    on_another_thread(collect);
  });
}

INSTANTIATE_TEST_SUITE_P(Handlers, HostSignal,
                         testing::Values(HostHandler{SIGPROF, SA_RESTART}, HostHandler{SIGPROF, SA_NODEFER},
                                         HostHandler{SIGURG, 0}, HostHandler{SIGURG, SA_NODEFER}));

using Host = HeapTest;

TEST_F(Host, AThreadIsNotParkedInTheHandlerOfASignalThatWasBlockedWhenItAttached) {
  EXPECT_PASSES_IN_CHILD({
    for (const int signal : {SIGUSR1, SIGUSR2}) change_mask(SIG_BLOCK, signal);
    attach_thread();
    for (const int signal : {SIGUSR1, SIGUSR2}) change_mask(SIG_UNBLOCK, signal);
    expect_no_collection_during_handler(SIGUSR1, 0);
  });
}

// What signal() installs in a strictly conforming C program.
TEST_F(Host, AThreadIsNotParkedInAOneShotHandler) {
  EXPECT_PASSES_IN_CHILD(expect_no_collection_during_handler(SIGUSR1, SA_NODEFER | SA_RESETHAND));
}

TEST_F(Host, AOneShotHandlerOfTheSuspendSignalRunsOnce) {
  EXPECT_PASSES_IN_CHILD({
    install(SIGURG, SA_RESETHAND, [](int /*signal*/) { ++handled; });
    make_tenure_claim_its_signal();
    for (int count = 0; count < 2; ++count) std::raise(SIGURG);
    EXPECT_EQ(handled, 1);
  });
}

TEST_F(Host, ForksWhileThreadsAllocateCollectCleanUpAndComeAndGo) {
  start_heap("-Xmn1m -XX:ParallelGCThreads=2");
  {
    const Churn churn;
    const std::jthread starter([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) on_another_thread([&] { const Workload workload(20, deaths); });
    });
    for (int round = 0; round < 20; ++round) {
      expect_success_after_fork([&] {
        static Counter deaths_in_child;
        const Workload workload(20, deaths_in_child);
        collect_and_reuse();
        churn.expect_intact();
        workload.expect_intact();
        workload.expect_cleaned_up();
      });
    }
  }
  end_heap();
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

std::ptrdiff_t mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

std::ptrdiff_t threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

TEST_F(Host, AThousandHeapsLeaveNothingBehind) {
  ::mallopt(M_ARENA_MAX, 1);  // or a thread may be given a new arena at any time
  const TemporaryDirectory folder;
  const std::ptrdiff_t threads_before = threads();
  const auto run_heaps = [&](int count) {
    while (count-- > 0) {
      start_heap("-Xmx8m -XX:-VerifyHeap -XX:ParallelGCThreads=2 -Xlog:gc:file=" + folder.path("log") +
                 "::filecount=0");
      const Workload workload(5, deaths);
      collect();
      end_heap();
      ASSERT_EQ(deaths, 10);
    }
    // A thread can still be listed just after it was joined. One that leaked makes the test time out.
    while (threads() != threads_before) std::this_thread::yield();
  };
  run_heaps(20);  // fills libc's cache of thread stacks

  const std::ptrdiff_t descriptors_before = open_descriptors();
  const std::ptrdiff_t mappings_before = mappings();
  const Footprint before = footprint();
  const std::size_t allocated_before = ::mallinfo2().uordblks;
  run_heaps(1000);
  // Less than the smallest block, or one page or mapping, for each heap.
  EXPECT_LT(::mallinfo2().uordblks, allocated_before + 16'000);
  EXPECT_LT(footprint().mapped, before.mapped + mib);
  EXPECT_LT(footprint().resident, before.resident + mib);
  EXPECT_LT(mappings(), mappings_before + 20);
  EXPECT_EQ(open_descriptors(), descriptors_before);
}

TEST_F(Host, TheTableOfRootsShrinksAtAFullCollection) {
  start_heap("-XX:ParallelGCThreads=1");
  const Root node = make<Node>(7);
  std::vector<Root<Node>> roots(500'000, node);
  const std::size_t at_peak = footprint().mapped;
  roots.resize(1000);
  collect();
  EXPECT_LT(footprint().mapped, at_peak - 6 * mib);

  for (int value = 0; value < 20'000; ++value) roots.push_back(make<Node>(value));
  collect_and_reuse();
  EXPECT_EQ(roots[999], node);
  for (int value = 0; value < 20'000; ++value) ASSERT_EQ(roots[1000 + value]->value, value);
}

}  // namespace
}  // namespace tenure::test
