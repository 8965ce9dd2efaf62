// Memory from malloc that objects own without declaring it. Each test has a process of its own, since what
// an allocator has taken once stays resident.
#include <algorithm>
#include <string>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using MallocMemory = HeapTest;

struct Message {
  explicit Message(std::size_t size) : text(size, 'x') {}
  std::string text;
};

// AddressSanitizer holds freed memory back, and shadows it.
const std::size_t quarantine = under_a_sanitizer ? 1024 * mib : 0;

// The most that the process grows while it makes this much garbage, of which `kept` bytes stay a while.
std::size_t growth_from(std::size_t total, std::size_t size, std::size_t kept) {
  const std::size_t before = footprint().resident;
  std::size_t peak = before;
  std::vector<Root<Message>> ring(kept / size + 1);
  for (std::size_t index = 0; index < total / size; ++index) {
    ring[index % ring.size()] = make<Message>(size);
    if (index * size % (4 * mib) < size) peak = std::max(peak, footprint().resident);
  }
  return peak - before;
}

TEST_F(MallocMemory, YoungGarbageIsFreedInTime) {
  EXPECT_PASSES_IN_CHILD(EXPECT_LT(growth_from(4096 * mib, 16'000, 0), 128 * mib + quarantine));
}

TEST_F(MallocMemory, SoIsGarbageThatOwnsMuchEach) {
  EXPECT_PASSES_IN_CHILD({
    for (int count = 0; count < 100'000; ++count) make<Mortal>(deaths);  // so that looks are far apart
    EXPECT_LT(growth_from(2048 * mib, 8 * mib, 0), 192 * mib + quarantine);
  });
}

TEST_F(MallocMemory, SoIsOldGarbage) {
  EXPECT_PASSES_IN_CHILD({
    const Heap heap(Options{.always_tenure = true});
    EXPECT_LT(growth_from(4096 * mib, 16'000, 64 * mib), 384 * mib + quarantine);
  });
}

TEST_F(MallocMemory, SoIsOldGarbageInAHeapThatIsCollectedConcurrently) {
  EXPECT_PASSES_IN_CHILD({
    const Heap heap(Options{.always_tenure = true});
    const Root ballast = make_blocks(32 * mib);
    EXPECT_LT(growth_from(4096 * mib, 16'000, 64 * mib), 512 * mib + quarantine);
    EXPECT_GT(stats().concurrent_collections, stats().full_collections / 2);
  });
}

TEST_F(MallocMemory, SoIsTheGarbageOfSeveralThreads) {
  EXPECT_PASSES_IN_CHILD({
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads)
      thread = std::jthread([] { EXPECT_LT(growth_from(1024 * mib, 16'000, 0), 512 * mib + quarantine); });
  });
}

TEST_F(MallocMemory, WhatIsAliveCausesFewCollections) {
  if (under_thread_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  EXPECT_PASSES_IN_CHILD({
    std::vector<Root<Message>> kept(32 * kib);
    for (Root<Message>& message : kept) message = make<Message>(16 * kib);
    EXPECT_LE(stats().young_collections, 24U);
    EXPECT_LE(stats().full_collections, 12U);
  });
}

}  // namespace
}  // namespace tenure::test
