// Programs that make garbage faster than cleanup can take it, and chains that it frees a link at a time.
#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

using Backlogs = HeapTest;

// The time is the fault under test, and nothing waits for it.
void work_slowly() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

struct SlowToDestroy {
  explicit SlowToDestroy(Counter& deaths) : deaths(&deaths) {}
  ~SlowToDestroy() {
    work_slowly();
    ++*deaths;
  }
  Counter* deaths;
  std::array<char, 2 * kib> bytes{};
};

struct SlowToFinalize : Finalizable {
  explicit SlowToFinalize(Counter& deaths) : deaths(&deaths) {}
  void finalize() const {
    work_slowly();
    ++*deaths;
  }
  Counter* deaths;
  std::array<char, 2 * kib> bytes{};
};

template <class Slow>
int largest_backlog(Counter& deaths) {
  int largest = 0;
  for (int made = 0; made < 12'000; ++made) {
    make<Slow>(deaths);
    largest = std::max(largest, made - deaths);
  }
  return largest;
}

// Eden holds 400 of them.
TEST_F(Backlogs, SlowDestructorsSlowTheMaker) {
  start_heap("-Xms64m -Xmx64m -Xmn1m -XX:-VerifyHeap");
  EXPECT_LT(largest_backlog<SlowToDestroy>(deaths), 6000);
}

TEST_F(Backlogs, SlowFinalizersSlowTheMaker) {
  start_heap("-Xms64m -Xmx64m -Xmn1m -XX:-VerifyHeap");
  EXPECT_LT(largest_backlog<SlowToFinalize>(deaths), 6000);
}

TEST_F(Backlogs, AMakerThatHoldsTheLockThatCleanupWantsGoesOn) {
  struct Locking {
    ~Locking() {
      const std::lock_guard lock(*mutex);
      ++*deaths;
    }
    std::mutex* mutex;
    Counter* deaths;
  };
  start_heap("-Xmn1m -XX:-VerifyHeap");
  std::mutex mutex;
  constexpr int count = 200'000;
  {
    const std::lock_guard lock(mutex);
    for (int made = 0; made < count; ++made) make<Locking>(&mutex, &deaths);
    EXPECT_LE(stats().slices, 32U) << "It waits again only when the backlog has doubled";
  }
  EXPECT_EQ(deaths_after_full(), count);
}

struct Unlisted {
  long key = 0;
  std::vector<Root<Unlisted>> edges;
  std::array<char, 64 * kib> bytes{};
};

TEST_F(Backlogs, ThereIsNoOutOfMemoryWhileAChainIsBeingFreed) {
  start_heap("-Xmx16m -XX:-VerifyHeap");
  Root<Unlisted> chain;
  for (int count = 0; count < 200; ++count) chain = make<Unlisted>(0L, std::vector{chain});
  chain = nullptr;
  EXPECT_NO_THROW(make_array<char>(12 * mib));
}

TEST_F(Backlogs, AnOutOfMemoryFromUnlistedCyclesNamesTheMember) {
  start_heap("-Xmx16m -XX:-VerifyHeap");
  const auto leak = [] {
    for (;;) {
      const Root vertex = make<Unlisted>();
      vertex->edges.push_back(vertex);
    }
  };
  EXPECT_THAT(leak, testing::ThrowsMessage<OutOfMemory>(
                        testing::ContainsRegex("Unlisted owns at offset 8.*TENURE_FIELDS")));
}

TEST_F(Backlogs, OneFromObjectsThatAreAliveBlamesNone) {
  start_heap("-Xmx16m -XX:-VerifyHeap");
  const auto hoard = [] {
    for (Root<Unlisted> chain;;) chain = make<Unlisted>(0L, std::vector{chain});
  };
  EXPECT_THAT(hoard, testing::ThrowsMessage<OutOfMemory>(testing::Not(testing::HasSubstr("cycles"))));
}

}  // namespace
}  // namespace tenure::test
