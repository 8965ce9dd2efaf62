// What the heap reserves is not memory until it is used, as `ulimit -d` and mlockall see it.
#include <sys/mman.h>
#include <sys/resource.h>

#include <fstream>
#include <string>

#include "faults/workload.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

std::size_t data_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmData:") {
  }
  std::size_t size = 0;
  status >> size;
  return size * kib;
}

void limit_data(std::size_t bytes) {
  const rlimit limit{.rlim_cur = bytes, .rlim_max = bytes};
  ASSERT_EQ(::setrlimit(RLIMIT_DATA, &limit), 0);
}

class DataLimit : public HeapTest {
 protected:
  void SetUp() override {
    if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's shadow memory would be counted too";
    if (under_emulation()) GTEST_SKIP() << "The emulator's own memory would be counted too";
  }

  void expect_working_heap() {
    const Workload workload(100, deaths);
    collect_and_reuse();
    workload.expect_intact();
    workload.expect_cleaned_up();
  }

  void expect_out_of_memory_after(std::size_t bytes) {
    EXPECT_EQ(bytes_of(make_blocks(bytes).get()), bytes);
    EXPECT_THROW(make_blocks(512 * mib), OutOfMemory);
    EXPECT_THROW(make_array<char>(512 * mib), OutOfMemory);
    expect_working_heap();
  }
};

TEST_F(DataLimit, TheDefaultHeapFollowsIt) {
  EXPECT_PASSES_IN_CHILD({
    limit_data(128 * mib);
    expect_out_of_memory_after(40 * mib);
    EXPECT_EQ(stats().max_bytes, 48 * mib);
  });
}

TEST_F(DataLimit, AHeapWithAHigherMaximumRunsOutAtItAndRecovers) {
  EXPECT_PASSES_IN_CHILD({
    limit_data(128 * mib);
    start_heap("-Xmx1g -XX:-VerifyHeap -XX:ParallelGCThreads=2");
    make_garbage(512 * mib);
    expect_out_of_memory_after(32 * mib);
  });
}

TEST_F(DataLimit, AHeapFullOfSmallObjectsWithDestructorsCanStillBeEmptied) {
  const auto fill = [&] {
    for (Root<Mortal> list;;) {
      const Root mortal = make<Mortal>(deaths);
      mortal->next = list;
      list = mortal;
    }
  };
  EXPECT_PASSES_IN_CHILD({
    limit_data(128 * mib);
    start_heap("-Xmx1g -XX:-VerifyHeap -XX:ParallelGCThreads=2");
    EXPECT_THROW(fill(), OutOfMemory);
    EXPECT_GT(deaths_after_full(), 1'000'000);
    expect_out_of_memory_after(32 * mib);
  });
}

TEST_F(DataLimit, OneThatIsSetAfterTheHeapStartedIsSurvived) {
  EXPECT_PASSES_IN_CHILD({
    start_heap("-Xmx1g -XX:-VerifyHeap -XX:ParallelGCThreads=2");
    limit_data(data_bytes() + 64 * mib);
    expect_out_of_memory_after(16 * mib);
  });
}

TEST_F(DataLimit, AHeapThatShrinksLeavesTheRestToTheProgram) {
  start_heap("-Xms8m -Xmx1g -XX:-VerifyHeap");
  Root blocks = make_blocks(256 * mib);
  const std::size_t at_peak = data_bytes();
  blocks = nullptr;
  collect();
  EXPECT_LT(data_bytes(), at_peak - 200 * mib);
  EXPECT_EQ(bytes_of(make_blocks(256 * mib).get()), 256 * mib);
}

class LockedMemory : public DataLimit {
 protected:
  void SetUp() override {
    DataLimit::SetUp();
    if (IsSkipped()) return;
    constexpr std::size_t size = 32 * kib * mib;
    void* const room = ::mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
    if (room == MAP_FAILED) GTEST_SKIP() << "This needs CAP_IPC_LOCK or `ulimit -l unlimited`";
    ::munmap(room, size);
  }

  static void lock_all() { ASSERT_EQ(::mlockall(MCL_CURRENT | MCL_FUTURE), 0); }
};

// Each of the heap, its tables, its spare and the workers' stacks would be 32 MiB or more.
TEST_F(LockedMemory, AHeapThatStartsLaterIsResidentOnlyAsFarAsItIsUsed) {
  EXPECT_PASSES_IN_CHILD({
    lock_all();
    const std::size_t before = footprint().resident;
    start_heap("-Xmx4g -Xmn2m -XX:-VerifyHeap -XX:ParallelGCThreads=33");
    expect_working_heap();
    EXPECT_LT(footprint().resident, before + 28 * mib);
  });
}

TEST_F(LockedMemory, SoIsOneThatStartedEarlier) {
  EXPECT_PASSES_IN_CHILD({
    lock_all();
    ::munlockall();
    const std::size_t before = footprint().resident;
    start_heap("-Xmx4g -Xmn2m -XX:-VerifyHeap -XX:ParallelGCThreads=2");
    expect_working_heap();
    lock_all();
    EXPECT_LT(footprint().resident, before + 32 * mib);
    EXPECT_EQ(bytes_of(make_blocks(32 * mib).get()), 32 * mib);
  });
}

}  // namespace
}  // namespace tenure::test
