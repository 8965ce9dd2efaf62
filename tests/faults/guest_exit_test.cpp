// A main thread that calls pthread_exit leaves the process to end with the program's last thread.
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <thread>

#include "faults/workload.hpp"
#include "support/leaving_main.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

class MainLeaves : public HeapTest {
 protected:
  void SetUp() override {
    if (under_a_sanitizer || under_emulation())
      GTEST_SKIP() << "These have threads of their own, or cannot follow";
  }

  // It passes if the atexit handlers run, after `is_done` was set and with no expectation failed.
  static void expect_normal_exit(const std::function<void()>& in_main) {
    static const Pipe verdict;
    const auto register_and_run = [&] {
      std::atexit([] { verdict.write(is_done && !HasFailure() ? "y" : "n"); });
      in_main();
    };
    EXPECT_EQ(status_after_main_leaves(register_and_run), 0);
    verdict.write("-");
    char first = 0;
    ASSERT_EQ(::read(verdict.read_end(), &first, 1), 1);
    EXPECT_EQ(first, 'y');
    while (first != '-') ASSERT_EQ(::read(verdict.read_end(), &first, 1), 1);
  }

  void use_every_thread() {
    deaths_after_full();  // of what an earlier call left
    const Root blocks = make_blocks(24 * mib);
    const Workload workload(100, deaths);
    collect_and_reuse();
    workload.expect_intact();
    workload.expect_cleaned_up();
  }

  // The main thread stays listed.
  static void wait_until_threads_left(std::ptrdiff_t count) {
    while (std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) != count + 1)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // their end is no event that one can await
  }

  static void get_cleanup_stuck() {
    struct Stuck {
      ~Stuck() {
        started->open();
        Gate().wait();
      }
      Gate* started;
    };
    static Gate started;
    make<Stuck>(&started);
    collect();
    started.wait();
  }

  static constexpr const char* flags = "-Xmx128m -XX:-VerifyHeap -XX:ParallelGCThreads=3";
  static inline std::atomic<bool> is_done = false;
};

TEST_F(MainLeaves, AndTenuresThreadsDoNotKeepTheProcess) {
  expect_normal_exit([&] {
    start_heap(flags);
    use_every_thread();
    is_done = true;
  });
}

TEST_F(MainLeaves, AndAThreadThatGoesOnStartsThemAgain) {
  expect_normal_exit([&] {
    start_heap(flags);
    use_every_thread();
    std::thread([&] {
      for (int round = 0; round < 2; ++round) {
        wait_until_threads_left(1);
        use_every_thread();
      }
      is_done = true;
    }).detach();
  });
}

TEST_F(MainLeaves, AndAStaticHeapStillDestroysItsObjects) {
  struct Last {
    ~Last() { is_done = true; }
  };
  expect_normal_exit([&] {
    static Root<Last> kept;
    static const Heap heap(Options::parse(flags));
    kept = make<Last>();
    use_every_thread();
  });
}

TEST_F(MainLeaves, AndAStuckDestructorKeepsTheProcessNoLongerThanAThreadThatNeverAttached) {
  expect_normal_exit([&] {
    start_heap(flags + std::string(" -Xms128m"));  // or a collection for idleness might start more threads
    use_every_thread();
    get_cleanup_stuck();
    std::thread([] {
      wait_until_threads_left(3);  // this, the stuck one and its supervisor
      is_done = true;
    }).detach();
  });
}

TEST_F(MainLeaves, AndADestructorThatTheHeapGaveUpOnDoesNotKeepTheProcess) {
  expect_normal_exit([&] {
    start_heap(flags);
    get_cleanup_stuck();
    end_heap();
    is_done = true;
  });
}

}  // namespace
}  // namespace tenure::test
