// How a heap starts and ends, and what happens when it is full.
#include <atomic>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using Lifetime = HeapTest;

TEST_F(Lifetime, TheFirstAllocationStartsADefaultHeap) {
  EXPECT_PASSES_IN_CHILD({
    EXPECT_EQ(stats().max_bytes, 0U);
    const Root list = make_list(3);
    collect_and_reuse();
    EXPECT_TRUE(is_intact_list(list.get(), 3));
    EXPECT_NE(stats().max_bytes, 0U);
  });
}

TEST_F(Lifetime, BadOptionsLeaveNoHeapBehind) {
  EXPECT_THROW(start_heap("-Xms64m"), std::invalid_argument);
  EXPECT_NO_THROW(start_heap());
}

TEST_F(Lifetime, TenureOptionsWins) {
  EXPECT_PASSES_IN_CHILD({
    ::setenv("TENURE_OPTIONS", " -Xmx10m\n-XX:+DisableExplicitGC ", 1);
    start_heap("-Xms64m -Xmx64m -XX:-DisableExplicitGC");
    collect();
    EXPECT_EQ(stats().max_bytes, 10 * mib);
    EXPECT_EQ(stats().full_collections, 0U);
  });
}

TEST_F(Lifetime, RootsThatOutliveTheHeapReadNull) {
  static Root<Node> global;
  start_heap();
  global = make<Node>();
  const Root local = make<Node>();
  const Pin pin(local);
  const std::vector roots{make<Node>()};
  const std::vector pins{pin};

  Gate rooted;
  Gate ended;
  std::thread thread([&] {
    const Root theirs = make<Node>();
    rooted.open();
    ended.wait();
    EXPECT_EQ(theirs, nullptr);
  });
  rooted.wait();
  end_heap();
  ended.open();
  thread.join();

  EXPECT_EQ(global, nullptr);
  EXPECT_EQ(local, nullptr);
  EXPECT_EQ(pin, nullptr);
  EXPECT_EQ(roots[0], nullptr);
  EXPECT_EQ(pins[0], nullptr);
}

TEST_F(Lifetime, TheEndOfTheHeapDestroysEveryObject) {
  struct Prolific {
    ~Prolific() { make<Mortal>(*deaths); }
    Counter* deaths;
  };
  start_heap();
  const Root old = make<Mortal>(deaths);
  collect();
  old->next = make<Mortal>(deaths);
  const Root prolific = make<Prolific>(&deaths);
  end_heap();
  EXPECT_EQ(deaths, 3);
}

TEST_F(Lifetime, HeapsFollowOneAnotherEachWithItsOwnOptions) {
  const std::array<std::string, 3> flags{"-Xmx4m", "-XX:PretenureSizeThreshold=16", poisoning};
  std::vector<Root<Node>> reused(1);
  for (int round = 0; round < 12; ++round) {
    const bool pretenures = round % 3 == 1;
    start_heap(flags[round % flags.size()]);
    EXPECT_EQ(stats().allocated_bytes, 0U);
    reused[0] = make_list(100);
    make<Mortal>(deaths);
    EXPECT_EQ(generation_of(reused[0].get()), pretenures ? Generation::old : Generation::eden);
    collect_and_reuse();
    EXPECT_TRUE(is_intact_list(reused[0].get(), 100));
    end_heap();
  }
  EXPECT_EQ(deaths, 12);
}

struct Stuck {
  enum class How : std::uint8_t { blocked, spinning };

  ~Stuck() {
    has_started = true;
    while (!is_released) {
      if (how == How::blocked) ::pause();
    }
  }

  static void start_destroying_one(How how) {
    make<Stuck>(how);
    collect();
    while (!has_started) std::this_thread::yield();
  }

  static inline std::atomic<bool> has_started = false;
  static inline std::atomic<bool> is_released = false;
  How how;
};

class StuckDestructor : public HeapTest, public testing::WithParamInterface<Stuck::How> {};

INSTANTIATE_TEST_SUITE_P(ThatIs, StuckDestructor, testing::Values(Stuck::How::blocked, Stuck::How::spinning),
                         [](const auto& info) {
                           return info.param == Stuck::How::blocked ? "Blocked" : "Spinning";
                         });

TEST_P(StuckDestructor, HangsTheEndOfNeitherItsHeapNorALaterOne) {
  EXPECT_PASSES_IN_CHILD({
    start_heap();
    const Root survivor = make<Node>();
    Stuck::start_destroying_one(GetParam());
    end_heap();
    EXPECT_EQ(survivor, nullptr);
    start_heap();
    end_heap();

    Stuck::is_released = true;  // one that spins would hold up collections, like any other thread
    start_heap();
    make<Mortal>(deaths);
    EXPECT_EQ(deaths_after_full(), 1);
  });
}

TEST_P(StuckDestructor, DoesNotHangExit) {
  EXPECT_EXIT(
      {
        Stuck::start_destroying_one(GetParam());
        std::exit(7);
      },
      testing::ExitedWithCode(7), "");
}

using Exhaustion = HeapTest;

// Returns the message of the OutOfMemory that ends it.
std::string repeat_until_full(const std::function<void()>& allocate) {
  try {
    for (;;) allocate();
  } catch (const OutOfMemory& error) {
    return error.what();
  }
}

TEST_F(Exhaustion, OutOfMemoryIsCatchableAndTheHeapStaysUsable) {
  start_heap("-Xmx8m -XX:-UseGCOverheadLimit");
  for (int round = 0; round < 3; ++round) {
    Root<Block> blocks;
    std::size_t bytes = 0;
    const std::string message = repeat_until_full([&] {
      blocks = make<Block>(blocks.get());
      bytes += kib;
    });
    EXPECT_EQ(message, "Java heap space");
    EXPECT_EQ(bytes_of(blocks.get()), bytes);
    EXPECT_GT(bytes, 7 * mib);
    EXPECT_LE(bytes, 8 * mib);
  }
}

TEST_F(Exhaustion, ObjectsOfEverySizeCanFillMostOfTheHeap) {
  start_heap("-Xmx16m -XX:-UseGCOverheadLimit");
  for (const std::size_t size : {3 * kib, 5 * kib, 60 * kib, 900 * kib, 2 * mib}) {
    std::vector<Root<Array<char>>> arrays;
    repeat_until_full([&] { arrays.push_back(make_array<char>(size)); });
    EXPECT_GT(arrays.size() * size, 12 * mib) << size;
  }
}

TEST_F(Exhaustion, EachThreadCatchesItsOwn) {
  start_heap("-Xmx8m");
  Counter caught = 0;
  const auto fill_the_heap = [&] {
    Root<Block> blocks;
    repeat_until_full([&] { blocks = make<Block>(blocks.get()); });
    ++caught;
  };
  {
    const std::array threads{std::jthread(fill_the_heap), std::jthread(fill_the_heap)};
  }
  EXPECT_EQ(caught, 2);
  EXPECT_EQ(bytes_of(make_blocks(4 * mib).get()), 4 * mib);
}

TEST_F(Exhaustion, AnArrayMayExceedTheHeapOrTheLimit) {
  start_heap();
  EXPECT_EQ(repeat_until_full([] { make_array<char>(64 * mib); }), "Java heap space");
  EXPECT_THROW(make_array<char>(64 * mib), std::bad_alloc);
  make_array<long>(1);  // so that the next is tried inline, where its size would wrap round to a small one
  for (const std::size_t length : {std::numeric_limits<std::size_t>::max(), (std::size_t{1} << 61) + 1}) {
    EXPECT_EQ(repeat_until_full([&] { make_array<long>(length); }), "Requested array size exceeds VM limit");
  }
  EXPECT_EQ(make_array<char>(24 * mib)->size(), 24 * mib);
}

// Limits that any full collection of a well-filled heap exceeds, however fast the machine is.
constexpr const char* strict_overhead_limit = "-Xmx8m -Xmn2m -XX:GCTimeLimit=0 -XX:GCHeapFreeLimit=50";

TEST_F(Exhaustion, FiveFutileFullCollectionsExceedTheOverheadLimit) {
  start_heap(strict_overhead_limit);
  Root kept = make_blocks(7 * mib);
  EXPECT_EQ(repeat_until_full([] { make_garbage(kib); }), "GC overhead limit exceeded");
  EXPECT_GE(stats().full_collections, 5U);
  kept = nullptr;
  EXPECT_NO_THROW(make_garbage(32 * mib));
}

TEST_F(Exhaustion, TheOverheadLimitCanBeTurnedOff) {
  start_heap(std::string(strict_overhead_limit) + " -XX:-UseGCOverheadLimit");
  const Root kept = make_blocks(7 * mib);
  EXPECT_NO_THROW(make_garbage(16 * mib));
  EXPECT_GT(stats().full_collections, 10U);
}

TEST_F(Exhaustion, ExplicitCollectionsDoNotCountAsOverhead) {
  start_heap(strict_overhead_limit);
  const Root kept = make_blocks(5 * mib);
  for (int count = 0; count < 10; ++count) collect();
  EXPECT_NO_THROW(make_garbage(8 * mib));
}

}  // namespace
}  // namespace tenure::test
