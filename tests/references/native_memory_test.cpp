// Section D: direct buffers, and declared native bytes.
#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "references/fixtures.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using DirectBuffers = HeapTest;

constexpr const char* ten_mib_limit = "-Xms10m -Xmx10m -XX:MaxDirectMemorySize=10m ";

// Empty if the allocation succeeds.
std::string failure_to_allocate(std::size_t bytes) {
  try {
    DirectBuffer::allocate(bytes);
    return "";
  } catch (const OutOfMemory& error) {
    return error.what();
  }
}

TEST_F(DirectBuffers, AreZeroedAndStayPut) {
  start_heap();
  std::ranges::fill(DirectBuffer::allocate(1000)->bytes(), std::byte{1});
  deaths_after_young();
  const Root buffer = DirectBuffer::allocate(1000);
  const std::byte* const data = buffer->data();
  collect_and_reuse();
  EXPECT_EQ(buffer->data(), data);
  EXPECT_EQ(std::ranges::count(buffer->bytes(), std::byte{0}), 1000);
  EXPECT_EQ(DirectBuffer::allocate(0)->size(), 0U);
}

// This and the next two are nio/Buffer/LimitDirectMemory.
TEST_F(DirectBuffers, TheLimitIsExactToTheByte) {
  start_heap(ten_mib_limit);
  const Root most = DirectBuffer::allocate(10 * mib - 1);
  const Root rest = DirectBuffer::allocate(1);
  EXPECT_EQ(stats().full_collections, 0U);
  EXPECT_EQ(failure_to_allocate(1),
            "Cannot reserve 1 bytes of direct buffer memory (allocated: 10485760, limit: 10485760)");
  EXPECT_NE(failure_to_allocate(std::numeric_limits<std::size_t>::max()), "");
  EXPECT_EQ(stats().direct_buffers, 2U);
}

TEST_F(DirectBuffers, TheLimitMayBeZeroOrAboveTheHeap) {
  start_heap("-XX:MaxDirectMemorySize=0");
  EXPECT_EQ(failure_to_allocate(0), "");
  EXPECT_NE(failure_to_allocate(1), "");
  end_heap();
  start_heap("-Xmx4m -XX:MaxDirectMemorySize=64m");
  EXPECT_EQ(failure_to_allocate(64 * mib), "");
}

TEST_F(DirectBuffers, TheLimitDefaultsToTheUsableHeap) {
  start_heap("-Xmx30m");
  EXPECT_NE(failure_to_allocate(29696 * kib + 1), "");
  EXPECT_EQ(failure_to_allocate(29696 * kib), "");
}

TEST_F(DirectBuffers, AfterAnExplicitCollectionThereIsRoomAgain) {
  start_heap(ten_mib_limit);
  DirectBuffer::allocate(10 * mib);
  collect();
  EXPECT_EQ(failure_to_allocate(10 * mib), "");
  EXPECT_EQ(stats().full_collections, 1U);
}

// The collection is not the program's own request, so unlike in HotSpot the flag does not stop it.
TEST_F(DirectBuffers, TheLimitCausesOneFullCollectionEvenIfExplicitOnesAreDisabled) {
  if (under_thread_sanitizer)
    GTEST_SKIP() << "Its calloc touches the block, which starts a young collection first";
  for (const char* flag : {"", "-XX:+DisableExplicitGC"}) {
    start_heap(std::string(ten_mib_limit) + flag);
    {
      CollectionHistory history;
      DirectBuffer::allocate(10 * mib);
      EXPECT_EQ(failure_to_allocate(10 * mib), "");
      const std::vector<CollectionEvent> events = history.take();
      ASSERT_EQ(events.size(), 1U);
      EXPECT_EQ(events[0].kind, CollectionKind::full);
      EXPECT_EQ(events[0].cause, CollectionCause::native_memory);
    }
    end_heap();
  }
}

TEST_F(DirectBuffers, ThoseHeldSoftlyOrByAFinalizableObjectMakeRoomToo) {
  struct Channel : Finalizable {
    void finalize() {}
    Field<DirectBuffer> buffer = DirectBuffer::allocate(10 * mib);
    TENURE_FIELDS(buffer)
  };
  start_heap(ten_mib_limit);
  const Root soft = make<SoftReference<Channel>>(make<Channel>());
  EXPECT_EQ(failure_to_allocate(10 * mib), "");
}

TEST_F(DirectBuffers, AFinalizerMayWaitForRoom) {
  start_heap(ten_mib_limit);
  const Testator::Will allocate = [&](Testator&) {
    for (int round = 0; round < 3; ++round) deaths += failure_to_allocate(10 * mib).empty();
  };
  make<Testator>(allocate);
  EXPECT_EQ(deaths_after_full(), 3);
}

TEST_F(DirectBuffers, ARefusalByTheSystemUndoesTheReservation) {
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer's allocator ends the process instead";
  start_heap("-XX:MaxDirectMemorySize=1000000t");
  EXPECT_NE(failure_to_allocate(std::size_t{1} << 58).find("the system refused"), std::string::npos);
  EXPECT_EQ(stats().direct_bytes, 0U);
  EXPECT_EQ(stats().native_bytes, 0U);
}

TEST_F(DirectBuffers, AreCountedUntilTheyDieOrTheHeapEnds) {
  start_heap();
  const Root kept = DirectBuffer::allocate(100);
  const Root slice = kept->slice(0, 10);
  DirectBuffer::allocate(20);
  EXPECT_EQ(stats().direct_buffers, 2U);
  EXPECT_EQ(stats().direct_bytes, 120U);
  EXPECT_EQ(stats().native_bytes, 120U);
  deaths_after_young();
  EXPECT_EQ(stats().direct_buffers, 1U);
  EXPECT_EQ(stats().direct_bytes, 100U);
  end_heap();
  EXPECT_EQ(stats().direct_bytes, 0U);
  EXPECT_EQ(stats().native_bytes, 0U);
}

TEST_F(DirectBuffers, ASliceKeepsTheWholeBlock) {
  start_heap(ten_mib_limit);
  Root buffer = DirectBuffer::allocate(10 * mib);
  buffer->bytes()[15] = std::byte{42};
  Root slice = buffer->slice(10, 100)->slice(5, 2);
  buffer = nullptr;
  EXPECT_NE(failure_to_allocate(1), "");
  EXPECT_EQ(slice->size(), 2U);
  EXPECT_EQ(slice->bytes()[0], std::byte{42});
  slice = nullptr;
  EXPECT_EQ(failure_to_allocate(1), "");
}

TEST_F(DirectBuffers, ASliceMustLieWithinItsSource) {
  start_heap();
  const Root slice = DirectBuffer::allocate(100)->slice(90, 10);
  EXPECT_EQ(slice->slice(10, 0)->size(), 0U);
  EXPECT_THROW(slice->slice(11, 0), std::out_of_range);
  EXPECT_THROW(slice->slice(1, 10), std::out_of_range);
  EXPECT_THROW(slice->slice(1, std::numeric_limits<std::size_t>::max()), std::out_of_range);
}

TEST_F(DirectBuffers, ReleaseIsIdempotentAndRefusedOnASlice) {
  start_heap();
  const Root other = DirectBuffer::allocate(7);
  Root buffer = DirectBuffer::allocate(100);
  Root slice = buffer->slice(10, 10);
  EXPECT_THROW(slice->release(), std::logic_error);
  buffer->release();
  buffer->release();
  EXPECT_EQ(stats().direct_bytes, 7U);
  EXPECT_EQ(buffer->data(), nullptr);
  EXPECT_TRUE(slice->bytes().empty());
  buffer = slice = nullptr;
  deaths_after_full();
  EXPECT_EQ(stats().direct_bytes, 7U);
}

// nio/Buffer/DirectBufferAllocTest, with a limit that just fits one buffer for each thread and one more.
TEST_F(DirectBuffers, ThreadsThatDiscardThemNeverRunOut) {
  start_heap("-XX:MaxDirectMemorySize=576k");
  Counter failures = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 200; ++round) failures += !failure_to_allocate(64 * kib).empty();
    });
  }
  threads.clear();
  EXPECT_EQ(failures, 0);
}

using DeclaredBytes = HeapTest;

struct Image {
  explicit Image(std::size_t bytes) : pixels(bytes) {}
  NativeBytes pixels;
};

TEST_F(DeclaredBytes, FollowTheirMember) {
  start_heap();
  Root image = make<Image>(100);
  image->pixels.set(300);
  EXPECT_EQ(stats().native_bytes, 300U);
  image->pixels.set(50);
  image->pixels = NativeBytes(image->pixels.get() + 20);
  EXPECT_EQ(stats().native_bytes, 70U);
  EXPECT_EQ(stats().direct_bytes, 0U);
  image = nullptr;
  deaths_after_young();
  EXPECT_EQ(stats().native_bytes, 0U);
}

TEST_F(DeclaredBytes, OfAnyObjectLastUntilItDiesOrTheCleanerIsRun) {
  start_heap();
  Root node = make<Node>();
  declare_native_bytes(node, 100);
  const Root cleaner = declare_native_bytes(node, 20);
  deaths_after_full();
  EXPECT_EQ(stats().native_bytes, 120U);
  cleaner->clean();
  EXPECT_EQ(stats().native_bytes, 100U);
  node = nullptr;
  deaths_after_full();
  EXPECT_EQ(stats().native_bytes, 0U);
}

TEST_F(DeclaredBytes, StartCollectionsThatKeepThemBounded) {
  start_heap();
  CollectionHistory history;
  std::size_t peak = 0;
  for (int count = 0; count < 1000; ++count) {
    make<Image>(mib);
    await_cleanup();
    peak = std::max(peak, stats().native_bytes);
  }
  EXPECT_LE(peak, 32 * mib);
  const std::vector<CollectionEvent> events = history.take();
  EXPECT_LE(events.size(), 100U);
  for (const CollectionEvent& event : events) {
    EXPECT_EQ(event.kind, CollectionKind::young);
    EXPECT_EQ(event.cause, CollectionCause::native_memory);
  }
}

TEST_F(DeclaredBytes, OfOldObjectsStartFullCollections) {
  start_heap("-XX:PretenureSizeThreshold=8");
  for (int count = 0; count < 1000; ++count) {
    make<Image>(mib);
    await_cleanup();
    ASSERT_LE(stats().native_bytes, 128 * mib);
  }
}

TEST_F(DeclaredBytes, ThatStayAliveCauseFewFullCollectionsAndNoError) {
  start_heap();
  std::vector<Root<Image>> images(4096);
  for (Root<Image>& image : images) image = make<Image>(mib);
  EXPECT_EQ(stats().native_bytes, 4096 * mib);
  EXPECT_LE(stats().full_collections, 8U);
}

}  // namespace
}  // namespace tenure::test
