// Libraries that each create a Heap share one.
#include <optional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using Sharing = HeapTest;

TEST_F(Sharing, TheFirstHeapSetsTheOptionsAndTheLastClosesIt) {
  start_heap("-Xmx8m");
  const Root list = make_list(3);
  const Root mortal = make<Mortal>(deaths);
  std::optional<Heap> second(Options::parse("-Xmx64m"));
  EXPECT_EQ(stats().max_bytes, 8 * mib);

  end_heap();
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(list.get(), 3));
  EXPECT_EQ(deaths, 0);

  on_another_thread([&] { second.reset(); });
  EXPECT_EQ(list, nullptr);
  EXPECT_EQ(deaths, 1);
}

TEST_F(Sharing, BadOptionsAreRefusedAndTakeNoShare) {
  start_heap();
  EXPECT_THROW(const Heap second(Options::parse("-Xms64m -Xmx8m")), std::invalid_argument);
  end_heap();
  EXPECT_EQ(stats().max_bytes, 0U);
}

TEST_F(Sharing, AHeapDoesNotCloseTheDefaultOne) {
  EXPECT_PASSES_IN_CHILD({
    const Root list = make_list(3);
    start_heap();
    end_heap();
    collect_and_reuse();
    EXPECT_TRUE(is_intact_list(list.get(), 3));
  });
}

TEST_F(Sharing, ADestructorMayUseALibraryWhileTheHeapCloses) {
  struct UsesLibrary {
    ~UsesLibrary() {
      const Heap heap;
      make<Mortal>(*deaths);
    }
    Counter* deaths;
  };
  start_heap();
  const Root user = make<UsesLibrary>(&deaths);
  end_heap();
  EXPECT_EQ(deaths, 1);
  EXPECT_EQ(stats().max_bytes, 0U);
}

TEST_F(Sharing, ThreadsOpenAndCloseItAtWill) {
  constexpr int rounds = 100;
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < rounds; ++round) {
        const Heap heap(Options::parse("-Xmx8m"));
        const Root list = make_list(10);
        make<Mortal>(deaths);
        if (round % 4 == 0) collect();
        ASSERT_TRUE(is_intact_list(list.get(), 10));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(deaths, 3 * rounds);
  EXPECT_EQ(stats().max_bytes, 0U);
}

}  // namespace
}  // namespace tenure::test
