// Tenure's threads are scheduled as the process is, whichever thread happens to start them.
#include <sched.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include "faults/workload.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

cpu_set_t cpus_of(pid_t thread) {
  cpu_set_t cpus{};
  EXPECT_EQ(::sched_getaffinity(thread, sizeof cpus, &cpus), 0);
  return cpus;
}

void bind_to_one_cpu() {
  cpu_set_t one{};
  CPU_SET(::sched_getcpu(), &one);
  ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
}

std::multimap<std::string, pid_t> tenures_threads() {
  std::multimap<std::string, pid_t> threads;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (name.starts_with("tenure-")) threads.emplace(name, std::stoi(task.path().filename()));
  }
  return threads;
}

class Scheduling : public HeapTest {
 protected:
  void start_every_thread() {
    start_heap("-Xmx128m -XX:-VerifyHeap -XX:ParallelGCThreads=2");
    const Root blocks = make_blocks(24 * mib);
    const Workload workload(10, deaths);
    collect_and_reuse();
    workload.expect_cleaned_up();
  }

  const cpu_set_t allowed = cpus_of(0);
};

TEST_F(Scheduling, NoThreadInheritsTheAffinityOfTheOneThatStartsIt) {
  if (CPU_COUNT(&allowed) == 1) GTEST_SKIP() << "There is only one CPU";
  EXPECT_PASSES_IN_CHILD({
    bind_to_one_cpu();
    start_every_thread();
    EXPECT_EQ(tenures_threads().size(), 5U);
    for (const auto& [name, thread] : tenures_threads()) {
      const cpu_set_t cpus = cpus_of(thread);
      EXPECT_TRUE(CPU_EQUAL(&cpus, &allowed)) << name;
    }
    const cpu_set_t own = cpus_of(0);
    EXPECT_EQ(CPU_COUNT(&own), 1);
  });
}

TEST_F(Scheduling, TheAffinityThatTheProcessStartedWithIsRespected) {
  if (under_emulation()) GTEST_SKIP() << "The emulator cannot start the program again";
  const auto expect_one_cpu = [&] {
    start_every_thread();
    for (const auto& [name, thread] : tenures_threads()) {
      const cpu_set_t cpus = cpus_of(thread);
      EXPECT_EQ(CPU_COUNT(&cpus), 1) << name;
    }
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // the child starts afresh, as under taskset
  bind_to_one_cpu();
  EXPECT_PASSES_IN_CHILD(expect_one_cpu());
  ::sched_setaffinity(0, sizeof allowed, &allowed);
}

TEST_F(Scheduling, TheCountOfWorkersDoesNotDependOnTheThreadThatStartsTheHeap) {
  const auto count_workers = [] {
    const Heap heap;
    collect();
    return tenures_threads().count("tenure-worker");
  };
  const std::size_t usual = count_workers();
  if (usual == 0) GTEST_SKIP() << "There is only one CPU";
  while (!tenures_threads().empty())
    std::this_thread::yield();  // they are listed just after they were joined
  on_another_thread([&] {
    bind_to_one_cpu();
    EXPECT_EQ(count_workers(), usual);
  });
}

TEST_F(Scheduling, CleanupInheritsNeitherPolicyNorNiceness) {
  struct Observer {
    ~Observer() { *seen = {::sched_getscheduler(0), ::getpriority(PRIO_PROCESS, 0)}; }
    std::pair<int, int>* seen;
  };
  const std::pair usual{::sched_getscheduler(0), ::getpriority(PRIO_PROCESS, 0)};
  std::pair seen{-1, -100};
  int expected_niceness = 0;
  start_heap();
  on_another_thread([&] {
    const sched_param none{};
    ASSERT_EQ(::sched_setscheduler(0, SCHED_BATCH, &none), 0);
    ASSERT_EQ(::setpriority(PRIO_PROCESS, 0, 19), 0);
    make<Observer>(&seen);
    collect();
    await_cleanup();
    const bool may_raise_priority = ::setpriority(PRIO_PROCESS, 0, usual.second) == 0;
    expected_niceness = may_raise_priority ? usual.second : 19;
  });
  EXPECT_EQ(seen, std::pair(usual.first, expected_niceness));
}

}  // namespace
}  // namespace tenure::test
