// What cannot be compacted is cheap to leave: the memory between survivors is used again.
#include <algorithm>
#include <random>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

class Fragmentation : public HeapTest {
 protected:
  // Fills this much of the heap with live objects, and then drops all but a Node in each `spacing` bytes.
  void scatter_survivors(std::size_t bytes, std::size_t spacing) {
    std::vector<Root<Block>> fillers;
    for (std::size_t made = 0; made < bytes; made += spacing) {
      survivors.push_back(make<Node>(static_cast<int>(survivors.size())));
      fillers.push_back(make_blocks(spacing));
    }
    collect();
    fillers.clear();
    collect();
  }

  void expect_survivors_intact() const {
    for (int index = 0; index < std::ssize(survivors); ++index) ASSERT_EQ(survivors[index]->value, index);
  }

  std::vector<Root<Node>> survivors;
};

TEST_F(Fragmentation, SmallObjectsFillTheHolesBetweenSurvivors) {
  start_heap("-Xms16m -Xmx16m");
  scatter_survivors(12 * mib, 2 * kib);
  const Root list = make_list(static_cast<int>(12 * mib / (detail::header_size + sizeof(Node))));
  EXPECT_GE(stats().used_bytes, 12 * mib - kib);
  expect_survivors_intact();
}

TEST_F(Fragmentation, SparseSurvivorsGatherAndLeaveRoomForALargeObject) {
  // ThreadSanitizer would take minutes to verify its hundreds of collections.
  start_heap(under_thread_sanitizer ? "-Xmx64m -XX:-VerifyHeap" : "-Xmx64m");
  for (int count = 0; count < 8'000'000; ++count) {
    const Root node = make<Node>(static_cast<int>(survivors.size()));
    if (count % 100 == 0) survivors.push_back(node);
  }
  EXPECT_EQ(make_array<char>(16 * mib)->size(), 16 * mib);
  expect_survivors_intact();
}

TEST_F(Fragmentation, MediumObjectsFillThemToo) {
  start_heap("-Xms16m -Xmx16m");
  scatter_survivors(12 * mib, 4 * kib);
  EXPECT_EQ(bytes_of(make_blocks(10 * mib).get()), 10 * mib);
  expect_survivors_intact();
}

TEST_F(Fragmentation, AnObjectInAHoleStartsZeroedAndYoung) {
  start_heap("-Xms16m -Xmx16m");
  scatter_survivors(14 * mib, 8 * kib);
  make_garbage(8 * mib);
  collect_young();
  // Eden may take some whole regions first.
  Root<Array<char>> bytes;
  const auto is_below = [&](const Root<Node>& node) { return ~hide(node.get()) < ~hide(bytes.get()); };
  const auto is_in_hole = [&] { return is_below(survivors.front()) && !is_below(survivors.back()); };
  for (int tries = 0; tries < 100'000 && !is_in_hole(); ++tries) bytes = make_array<char>(100);
  ASSERT_TRUE(is_in_hole());
  EXPECT_EQ(std::ranges::count(*bytes, 0), 100);
  EXPECT_EQ(generation_of(bytes.get()), Generation::eden);
}

TEST_F(Fragmentation, AnOldObjectKeepsAYoungNeighbourAndTheOthersDie) {
  start_heap("-Xms16m -Xmx16m");
  scatter_survivors(4 * mib, 8 * kib);
  for (const Root<Node>& survivor : survivors) {
    survivor->next = make<Node>(-survivor->value);
    make<Mortal>(deaths);
    make_garbage(4 * kib);
  }
  EXPECT_EQ(deaths_after_young(), std::ssize(survivors));
  make_garbage(8 * mib);
  for (const Root<Node>& survivor : survivors) ASSERT_EQ(survivor->next->value, -survivor->value);
}

TEST_F(Fragmentation, LoneSurvivorsDoNotBlockALargeObject) {
  start_heap("-Xms32m -Xmx32m -Xmn2m");
  scatter_survivors(28 * mib, 31 * kib);
  const Root large = make_array<char>(22 * mib);
  std::ranges::fill(*large, 'x');
  expect_survivors_intact();
}

TEST_F(Fragmentation, ALongRunOfReplacementsOfEverySizeFitsInASmallHeap) {
  start_heap("-Xms16m -Xmx16m -XX:-VerifyHeap");
  const Root table = make_array<Field<Array<unsigned>>>(4000);
  std::minstd_rand random;
  for (unsigned step = 0; step < 100'000; ++step) {
    const unsigned slot = random() % table->size();
    if (table[slot] != nullptr) {
      ASSERT_EQ(table[slot]->end()[-1], slot);
    }
    table[slot] = make_array<unsigned>(1 + random() % (std::size_t{2} << random() % 13));
    table[slot]->end()[-1] = slot;
  }
  EXPECT_GT(stats().allocated_bytes, 10 * stats().max_bytes);
}

}  // namespace
}  // namespace tenure::test
