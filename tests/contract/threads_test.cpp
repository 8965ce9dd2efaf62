// Threads need no ceremony. A test whose collection is held up never ends.
#include <poll.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <future>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Every way of blocking, all ended by release().
class Obstacles {
 public:
  Obstacles() { mutex_.lock(); }
  ~Obstacles() {
    if (joined_.joinable()) joined_.join();
  }

  void release() {
    mutex_.unlock();
    promise_.set_value();
    pipe_.write("x");
    gate_.open();
    is_released_ = true;
  }

  void join() { joined_.join(); }
  void lock_mutex() { const std::lock_guard lock(mutex_); }
  void wait_on_condition_variable() { gate_.wait(); }
  void wait_on_future() { future_.wait(); }
  void sleep() {
    while (!is_released_) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  void read() {
    char byte = 0;
    EXPECT_EQ(::read(pipe_.read_end(), &byte, 1), 1);
  }

 private:
  std::mutex mutex_;
  std::promise<void> promise_;
  std::future<void> future_ = promise_.get_future();
  Pipe pipe_;
  Gate gate_;
  std::atomic<bool> is_released_ = false;
  std::thread joined_{[this] { gate_.wait(); }};
};

struct Primitive {
  const char* name;
  void (Obstacles::*block)();
};

class BlockedThread : public HeapTest, public testing::WithParamInterface<Primitive> {
 protected:
  void collect_while_blocked(bool in_scope) {
    Obstacles obstacles;
    Gate about_to_block;
    std::thread thread([&] {
      const Root mortal = make<Mortal>(deaths);
      const Root list = make_list(10);
      const int& borrowed = list->next->value;
      {
        std::optional<BlockingScope> scope;
        if (in_scope) scope.emplace();
        about_to_block.open();
        (obstacles.*GetParam().block)();
      }
      EXPECT_EQ(borrowed, 1);
      EXPECT_TRUE(is_intact_list(list.get(), 10));
    });
    about_to_block.wait();
    collect_and_reuse();
    EXPECT_EQ(deaths_after_full(), 0);
    obstacles.release();
    thread.join();
  }
};

INSTANTIATE_TEST_SUITE_P(
    In, BlockedThread,
    testing::Values(Primitive{"Join", &Obstacles::join}, Primitive{"Mutex", &Obstacles::lock_mutex},
                    Primitive{"ConditionVariable", &Obstacles::wait_on_condition_variable},
                    Primitive{"Future", &Obstacles::wait_on_future}, Primitive{"SleepFor", &Obstacles::sleep},
                    Primitive{"Read", &Obstacles::read}),
    [](const auto& info) { return info.param.name; });

TEST_P(BlockedThread, NeedsNoAnnotation) {
  start_heap(poisoning);
  collect_while_blocked(false);
}

TEST_P(BlockedThread, NeedsNoSignalInABlockingScope) {
  start_heap(poisoning + " -XX:SuspendSignal=0");
  collect_while_blocked(true);
}

using Threads = HeapTest;

TEST_F(Threads, ABlockingScopeKeepsPollFromReturningEarly) {
  start_heap();
  const Pipe pipe;
  Gate in_scope;
  std::thread thread([&] {
    const BlockingScope outer;
    {
      const BlockingScope nested;
    }
    in_scope.open();
    pollfd readable{.fd = pipe.read_end(), .events = POLLIN, .revents = 0};
    EXPECT_EQ(::poll(&readable, 1, -1), 1);
  });
  in_scope.wait();
  for (int count = 0; count < 200; ++count) collect_young();
  pipe.write("x");
  thread.join();
}

TEST_F(Threads, AThreadAttachesWhenItReadsAnotherThreadsRoot) {
  start_heap(poisoning);
  const Root box = make<Box<Node>>();
  on_another_thread([&] { box->content = make<Node>(7); });
  Gate borrowed;
  Gate collected;
  std::thread thread([&] {
    const int& value = box->content->value;
    borrowed.open();
    collected.wait();
    EXPECT_EQ(value, 7);
  });
  borrowed.wait();
  collect_and_reuse();
  collected.open();
  thread.join();
}

TEST_F(Threads, AThreadThatInheritsAFullSignalMaskStillStops) {
  if (under_emulation()) GTEST_SKIP() << "There only a signal shows that a thread is blocked";
  start_heap();
  Gate attached;
  Gate collected;
  std::thread thread([&] {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
    const Root mortal = make<Mortal>(deaths);
    attached.open();
    collected.wait();
  });
  attached.wait();
  EXPECT_EQ(deaths_after_full(), 0);
  collected.open();
  thread.join();
}

TEST_F(Threads, ThreadLocalDestructorsMayStillUseTheHeap) {
  struct Farewell {
    ~Farewell() {
      const Root list = make_list(10);
      collect_and_reuse();
      *succeeded = is_intact_list(list.get(), 10) && is_intact_list(kept.get(), 5);
    }
    bool* succeeded;
    Root<Node> kept;
  };
  start_heap(poisoning);
  bool succeeded = false;
  on_another_thread([&] {
    thread_local Farewell farewell{&succeeded, nullptr};
    farewell.kept = make_list(5);
  });
  EXPECT_TRUE(succeeded);
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

TEST_F(Threads, ALoopThatCallsSafepointLetsCollectionsRun) {
  start_heap(poisoning + " -XX:SuspendSignal=0");
  std::atomic<bool> is_done = false;
  Gate computing;
  std::thread thread([&] {
    const Root list = make_list(100);
    computing.open();
    while (!is_done) {
      ASSERT_TRUE(is_intact_list(list.get(), 100));
      safepoint();
    }
  });
  computing.wait();
  collect_and_reuse();
  is_done = true;
  thread.join();
}

TEST_F(Threads, WithARootCallbackAThreadThatHoldsUpACollectionIsNamed) {
  start_heap();
  const RootSource source("nothing", [](Tracer& /*tracer*/) {});
  const StderrReader errors;
  std::atomic<bool> was_named = false;
  std::atomic<bool> is_spinning = false;
  std::thread straggler([&] {
    ::pthread_setname_np(::pthread_self(), "slowcoach");
    attach_thread();
    is_spinning = true;
    while (!was_named) {
    }
  });
  std::thread reader([&] {
    EXPECT_THAT(errors.wait_for_line(), AllOf(HasSubstr("slowcoach"), HasSubstr("safepoint()")));
    was_named = true;
  });
  while (!is_spinning) std::this_thread::yield();
  collect();
  straggler.join();
  reader.join();
}

struct SlowToDestroy {
  ~SlowToDestroy() {
    entered->open();
    may_end->wait();
  }

  Gate* entered;
  Gate* may_end;
};

TEST_F(Threads, ADestructorThatBlockedBeforeTheFirstRootCallbackHoldsUpNothing) {
  start_heap();
  Gate entered;
  Gate may_end;
  make<SlowToDestroy>(&entered, &may_end);
  collect();
  entered.wait();
  const RootSource source("nothing", [](Tracer& /*tracer*/) {});
  make<Mortal>(deaths);
  collect();
  may_end.open();
  await_cleanup();
  EXPECT_EQ(deaths, 1);
}

void run_on_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  for (int index = 0; index < count; ++index) threads.emplace_back(work, index);
}

TEST_F(Threads, ThreadsComeAndGoWhileOthersCollect) {
  start_heap("-Xmx16m -Xmn1m -XX:-VerifyHeap");
  run_on_threads(4, [&](int /*index*/) {
    for (int round = 0; round < 40; ++round) {
      Root<Node> list;
      on_another_thread([&] {
        list = make_list(2000);
        make<Mortal>(deaths);
      });
      make_garbage(64 * kib);
      ASSERT_TRUE(is_intact_list(list.get(), 2000));
    }
  });
  EXPECT_EQ(deaths_after_full(), 160);
}

TEST_F(Threads, HundredsOfThreadsFitInASmallHeap) {
  start_heap("-Xmx8m -XX:-VerifyHeap");
  constexpr int thread_count = 300;
  Counter arrived = 0;
  Gate all_arrived;
  run_on_threads(thread_count, [&](int /*index*/) {
    const Root list = make_list(10);
    const Root mortal = make<Mortal>(deaths);
    if (++arrived == thread_count) {
      EXPECT_EQ(deaths_after_full(), 0);
      all_arrived.open();
    }
    all_arrived.wait();
    EXPECT_TRUE(is_intact_list(list.get(), 10));
  });
}

TEST_F(Threads, AThreadMayAllocateWhileItHoldsALockThatOthersWaitFor) {
  start_heap("-Xmn256k -XX:-VerifyHeap");
  constexpr int pushes = 2000;
  std::mutex mutex;
  Root<Node> list;
  int next_value = 4 * pushes;
  run_on_threads(4, [&](int /*index*/) {
    for (int count = 0; count < pushes; ++count) {
      const std::lock_guard lock(mutex);
      make_garbage(2 * kib);
      list = make<Node>(--next_value, list.get());
    }
  });
  EXPECT_TRUE(is_intact_list(list.get(), 4 * pushes));
}

TEST_F(Threads, ALockFreeStackLosesNothing) {
  start_heap("-Xmn256k -XX:MaxTenuringThreshold=1 -XX:-VerifyHeap");
  constexpr int pushes = 20'000;
  const Root top = make<AtomicField<Node>>();
  std::atomic<long> popped_sum = 0;
  run_on_threads(4, [&](int /*index*/) {
    for (int value = 1; value <= pushes; ++value) {
      Root seen = top->load();
      while (!top->compare_exchange(seen, make<Node>(value, seen.get()))) {
      }
    }
    for (int count = 0; count < pushes; ++count) {
      Root seen = top->load();
      while (!top->compare_exchange(seen, seen->next)) safepoint();
      popped_sum += seen->value;
      make<Node>();
    }
  });
  EXPECT_EQ(popped_sum, 4L * pushes * (pushes + 1) / 2);
  EXPECT_EQ(top->load(), nullptr);
}

}  // namespace
}  // namespace tenure::test
