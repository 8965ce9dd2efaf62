// Constant collection does not shorten, fail or lengthen another thread's system calls.
#include <sys/prctl.h>
#include <sys/random.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <random>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"
#include "threads/system_calls.hpp"

namespace tenure::test {
namespace {

// One thread's random calls. It computes between them, so that collections find it running, and a signal
// that was meant for the computation may meet the next call.
class CallMix {
 public:
  CallMix(unsigned seed, std::size_t odds_of_slow_call) : random_(seed), slow_odds_(odds_of_slow_call) {
    ::prctl(PR_SET_TIMERSLACK, 1);  // or each short wait would take 50 microseconds more
  }

  void run(std::size_t calls) {
    for (; calls > 0 && !testing::Test::HasFailure(); --calls) {
      below(slow_odds_) == 0 ? call_slowly() : call_quickly();
      compute(below(below(2000) == 0 ? 2'000'000 : 1000));
      if (below(500) == 0) replace_list();
    }
    replace_list();
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  // With no timeout at all, poll and epoll_wait can still fail with EINTR.
  void call_quickly() {
    const std::size_t choice = below(Timeouts::kinds().size());
    const Timeouts::Kind kind = Timeouts::kinds()[choice];
    if (kind.wait != &Timeouts::timed_read) {
      const Timeouts::Time time(below(4) == 0 ? below(40) : 0);
      timeouts_.expect_timeout(kind, time - time % kind.resolution);
      return;
    }
    std::array<char, 5000> bytes{};  // a signal can end the call after each page
    EXPECT_EQ(::getrandom(bytes.data(), bytes.size(), 0), std::ssize(bytes));
  }

  void call_slowly() {
    if (below(2) == 0) return transfers_.expect_whole(below(Transfers::kind_count));
    timeouts_.expect_timeout(Timeouts::kinds()[below(Timeouts::kinds().size())], Timeouts::Time(1000));
  }

  static void compute(std::size_t steps) {
    for (volatile std::size_t left = steps; left > 0;) left = left - 1;
  }

  void replace_list() {
    EXPECT_TRUE(is_intact_list(list_.get(), 10));
    list_ = make_list(10);
  }

  std::minstd_rand random_;
  std::size_t slow_odds_;
  Timeouts timeouts_;
  Transfers transfers_;
  Root<Node> list_ = make_list(10);
};

class SystemCalls : public HeapTest {
 protected:
  void SetUp() override {
    if (under_emulation()) GTEST_SKIP() << "The emulator comes between a thread and its signals";
  }

  void collect_during(unsigned thread_count, const std::function<void(unsigned)>& work) {
    std::atomic<unsigned> working = thread_count;
    std::vector<std::jthread> threads;
    for (unsigned index = 0; index < thread_count; ++index) {
      threads.emplace_back([&, index] {
        attach_thread();
        work(index);
        --working;
      });
    }
    while (working > 0) {
      ++collections % 4 == 0 ? collect() : collect_young();
      make_garbage(4 * kib);
    }
  }

  void run_mix(std::size_t calls, std::size_t odds_of_slow_call) {
    constexpr unsigned thread_count = 4;
    collect_during(thread_count,
                   [&](unsigned index) { CallMix(index + 1, odds_of_slow_call).run(calls / thread_count); });
    EXPECT_GT(collections, 1);
    RecordProperty("collections", collections);
  }

  Counter collections = 0;
};

TEST_F(SystemCalls, AMillionGiveTheirNormalResults) {
  start_heap("-XX:-VerifyHeap");
  run_mix(1'000'000, 300);
}

TEST_F(SystemCalls, GiveTheirNormalResultsBesideARootSource) {
  start_heap("-XX:-VerifyHeap");
  const RootSource source("nothing", [](Tracer&) {});
  run_mix(20'000, 20);
}

TEST_F(SystemCalls, GiveTheirNormalResultsWithConservativeStacks) {
  start_heap("-XX:-VerifyHeap -XX:+ConservativeStacks");
  run_mix(20'000, 20);
}

// Load makes a wait late now and then. One that collections start again is late every time.
TEST_F(SystemCalls, TimeoutsAreNotRestarted) {
  start_heap("-XX:-VerifyHeap");
  collect_during(Timeouts::kinds().size(), [&](unsigned index) {
    const Timeouts timeouts;
    const Timeouts::Kind kind = Timeouts::kinds()[index];
    const std::chrono::milliseconds time(400);
    bool was_on_time = false;
    for (int attempt = 0; attempt < 20 && !was_on_time && !HasFailure(); ++attempt) {
      const int before = collections;
      was_on_time = timeouts.expect_timeout(kind, time) < time * 3 / 2 && collections > before + 2;
    }
    EXPECT_TRUE(was_on_time) << kind.name;
  });
}

}  // namespace
}  // namespace tenure::test
