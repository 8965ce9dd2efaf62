// What a Deque has to do with the heap. sequence_namesake_test.cpp has its members.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <variant>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using DequeTest = UnderStress;
using QuietDequeTest = OnQuietHeap;

// Or a program without RTTI would have to anchor every class that has one as a member.
static_assert(std::is_standard_layout_v<Vector<int>> && std::is_standard_layout_v<Deque<int>> &&
              std::is_standard_layout_v<HashMap<int, int>> && std::is_standard_layout_v<HashSet<int>>);

TEST_F(DequeTest, KeepsAHalfBuiltElementAndIsUnchangedIfItThrows) {
  const Root deque = make<Deque<BuiltInSteps>>();
  for (int value = 0; value < 3; ++value) {
    EXPECT_THROW(deque->emplace_front(-1), std::runtime_error);
    EXPECT_THROW(deque->append_range(std::vector{100, -1}), std::runtime_error);
    deque->emplace_front(2 - value);
  }
  ASSERT_EQ(deque->size(), 3U);
  for (int value = 0; value < 3; ++value) EXPECT_EQ(deque[value].first->value, value);
}

TEST_F(DequeTest, ARangeMayBeItsOwnElements) {
  const Root deque = make<Deque<Field<Item>>>(1, item(5));
  for (int round = 0; round < 5; ++round) {
    deque->insert(deque->end(), deque->begin(), deque->end());
    deque->prepend_range(*deque);
  }
  EXPECT_EQ(values_of(*deque), std::vector(1024, 5));
}

// A variant is traced as its first alternative until another is complete.
TEST_F(DequeTest, IsBuiltInsideAVariant) {
  struct Holder {
    std::variant<int, Deque<BuiltInSteps>, HashSet<Field<String>>> value;
    TENURE_FIELDS(value)
  };
  const Root holder = make<Holder>();
  EXPECT_EQ(holder->value.emplace<1>(3, 7).front().first->value, 7);
  EXPECT_TRUE(holder->value.emplace<2>(std::vector{"one", "two"}).contains("one"));
}

TEST_F(DequeTest, DestroysEachElementOnce) {
  Root deque = make<Deque<Counted>>(1500);
  deque->erase(deque->begin(), deque->begin() + 600);
  deque->pop_back();
  EXPECT_EQ(Counted::alive, 899);
  *deque = std::move(*make<Deque<Counted>>(700));
  EXPECT_EQ(Counted::alive, 700);
  deque = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(DequeTest, RemovedElementsStopOwningAndACycleDies) {
  struct Vertex {
    Counted counted;
    Deque<Field<Vertex>> edges;
    TENURE_FIELDS(edges)
  };
  Root vertex = make<Vertex>();
  vertex->edges = {make<Vertex>(), vertex, make<Vertex>()};
  vertex->edges.pop_front();
  EXPECT_EQ(alive_after(collect), 2);
  vertex->edges.pop_back();
  EXPECT_EQ(alive_after(collect), 1);
  vertex = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(DequeTest, EveryContainerIsEmptyInItsHoldersDestructor) {
  static std::atomic<std::size_t> seen;
  struct Holder {
    ~Holder() {
      seen = vector.size() + deque.size() + set.size();
      for (const int number : vector) seen += number;
      for (const int number : deque) seen += number;
      for (const int number : set) seen += number;
      vector.clear();
      deque.clear();
      set.clear();
    }

    Vector<int> vector{1};
    Deque<int> deque{2};
    HashSet<int> set{3};
    TENURE_FIELDS(vector, deque, set)
  };
  seen = 1;
  make<Holder>();
  alive_after(collect);
  EXPECT_EQ(seen, 0U);
}

TEST_F(QuietDequeTest, AsAQueueInOldKeepsYoungObjectsAliveAndNoMoreMemory) {
  constexpr int length = 1000;
  const Root deque = make<Deque<Field<Item>>>(length, item(-1));
  collect();
  const std::size_t before = stats().used_bytes;
  for (int value = 0; value < 50 * length; ++value) {
    deque->push_back(item(value));
    ASSERT_EQ(deque->front()->value, std::max(value - length, -1));
    deque->pop_front();
    if (value % 4999 == 0) collect_young();
  }
  collect();
  EXPECT_LT(stats().used_bytes, before + 32 * length);
}

TEST_F(QuietDequeTest, IsUnchangedByOutOfMemory) {
  const Root deque = make<Deque<int>>(2, 7);
  EXPECT_THROW(deque->resize(SIZE_MAX), OutOfMemory);
  EXPECT_THROW(deque->insert(deque->begin(), 20'000'000, 1), OutOfMemory);
  EXPECT_EQ(std::vector(deque->begin(), deque->end()), std::vector(2, 7));
}

}  // namespace
}  // namespace tenure::container_tests
