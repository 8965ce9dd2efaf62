// The heap's memory goes to what is alive.
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using HeapSize = HeapTest;
using Buffers = std::vector<Root<Array<char>>>;

Buffers make_buffers(std::size_t total, std::size_t size) {
  Buffers buffers(total / size);
  for (Root<Array<char>>& buffer : buffers) (buffer = make_array<char>(size))->fill('x');
  return buffers;
}

TEST_F(HeapSize, ArraysOfWholeKibibytesFillMostOfIt) {
  for (const std::size_t size : {8 * kib, 11 * kib, 16 * kib, 32 * kib, 33 * kib, 64 * kib}) {
    start_heap("-Xmx64m -XX:-VerifyHeap");
    EXPECT_NO_THROW(make_buffers(54 * mib, size)) << size;
    end_heap();
  }
}

TEST_F(HeapSize, ShortLivedLargeBuffersCauseNoFullCollection) {
  start_heap("-Xms128m -Xmx128m -XX:-VerifyHeap");
  const Root graph = make_blocks(32 * mib);
  collect();
  for (const std::size_t size : {mib, 4 * mib, 16 * mib}) {
    for (int count = 0; count < 50; ++count) make_array<char>(size);
  }
  EXPECT_EQ(stats().full_collections, 1U);
}

std::size_t growth_of_a_small_program(const char* flags) {
  const std::size_t before = footprint().resident;
  const Heap heap(Options::parse(flags));
  std::vector<Root<Node>> globals(1000);
  for (std::size_t step = 0; step < 200'000; ++step) globals[step % globals.size()] = make_list(50);
  return footprint().resident - before;
}

// With this goal no trace runs out of time, however busy the machine.
TEST_F(HeapSize, ASmallProgramIsSmall) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  EXPECT_LT(growth_of_a_small_program("-XX:MaxGCPauseMillis=1000"), 16 * mib);
}

// A pause that loses its core promotes all of Eden, to keep to the goal.
TEST_F(HeapSize, ShortPausesCostASmallProgramAtMostAnEden) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  EXPECT_LT(growth_of_a_small_program(""), (16 + 8) * mib);
}

TEST_F(HeapSize, CollectGoesBelowTheDefaultInitialSize) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  const std::size_t before = footprint().resident;
  const Heap heap(Options::parse("-XX:MaxRAM=24g"));
  make_buffers(200 * mib, 4000);
  collect();
  EXPECT_LT(footprint().resident, before + 40 * mib);
}

TEST_F(HeapSize, APreTouchedHeapIsResidentFromTheStartAndStaysSo) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  const std::size_t before = footprint().resident;
  const Heap heap(Options::parse("-Xms128m -Xmx256m -XX:+AlwaysPreTouch"));
  const std::size_t at_start = footprint().resident;
  EXPECT_GT(at_start, before + 120 * mib);
  EXPECT_LT(at_start, before + 192 * mib);

  const Root kept = make_blocks(48 * mib);
  EXPECT_LT(footprint().resident, at_start + 24 * mib);
  collect();
  EXPECT_GT(footprint().resident, before + 120 * mib);
  EXPECT_EQ(bytes_of(kept.get()), 48 * mib);
}

TEST_F(HeapSize, AnIdleProgramShrinksByItself) {
  if (under_thread_sanitizer) GTEST_SKIP() << "The sanitizer's own memory would count";
  struct Heavy : Mortal {
    using Mortal::Mortal;
    std::array<char, kib> bytes{};
  };
  const Heap heap(Options::parse("-XX:MaxRAM=24g"));
  const Root kept = make_blocks(8 * mib);
  make_buffers(100 * mib, 4000);
  for (Root<Mortal> chain; stats().used_bytes < 200 * mib;) {  // these are freed only after their destructors
    const Root ballast = make<Heavy>(deaths);
    ballast->next = chain;
    chain = ballast;
  }
  const std::size_t peak = footprint().resident;
  Gate collected;
  const CollectionListener listener([&](const CollectionEvent& event) {
    if (event.is_concurrent && event.after.used() < 16 * mib) collected.open();
  });
  collected.wait();
  EXPECT_LT(footprint().resident, peak - 160 * mib);
  EXPECT_EQ(bytes_of(kept.get()), 8 * mib);
}

TEST_F(HeapSize, OldCyclesThroughListedRootsDoNotMakeItGrow) {
  struct Vertex {
    std::vector<Root<Vertex>> edges;
    std::array<char, 200> bytes{};
    TENURE_FIELDS(edges)
  };
  const Heap heap(Options{.always_tenure = true});
  std::vector<Root<Vertex>> ring(40'000);
  for (std::size_t step = 0; step < 800'000; ++step) {
    const Root vertex = ring[step % ring.size()] = make<Vertex>();
    vertex->edges.push_back(vertex);
    if (step % 10'000 == 0) {
      ASSERT_LT(stats().used_bytes, 96 * mib);
    }
  }
}

}  // namespace
}  // namespace tenure::test
