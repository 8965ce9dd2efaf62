// Roots, Fields and Pins compare, hash and print as shared_ptr does, and can be shared as it can.
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <thread>
#include <unordered_set>
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

class Pointers : public HeapTest {
  void SetUp() override { start_heap(poisoning); }
};

#ifndef TENURE_MOVING
TEST_F(Pointers, AreOrderedByAddress) {
  const Root list = make_list(2);
  const Root<const Node> second = list->next;
  const bool is_ascending = std::less<const Node*>()(list.get(), second.get());
  EXPECT_EQ(list < second, is_ascending);
  EXPECT_EQ(list->next > list, is_ascending);
  EXPECT_EQ(list.get() < list->next, is_ascending);
  EXPECT_TRUE(second <= list->next && second >= list->next);
}

TEST_F(Pointers, AreKeysOfOrderedContainers) {
  const Root list = make_list(50);
  std::map<Root<Node>, int, std::less<>> values;
  for (Root node = list; node; node = node->next) values[node] = node->value;
  collect_and_reuse();
  for (Node* node = list.get(); node != nullptr; node = node->next.get())
    EXPECT_EQ(values.find(node)->second, node->value);
}
#endif

TEST_F(Pointers, PinsAreOrderedAndHashedInEveryProgram) {
  std::set<Pin<Node>> ordered;
  for (int value = 0; value < 50; ++value) ordered.emplace(make<Node>(value));
  const std::unordered_set<Pin<Node>> hashed(ordered.begin(), ordered.end());
  collect_and_reuse();
  EXPECT_EQ(hashed.size(), 50U);
  for (const Pin<Node>& pin : hashed) EXPECT_TRUE(ordered.contains(pin) && hashed.contains(pin));
}

TEST_F(Pointers, NullComesFirst) {
  const Root node = make<Node>();
  EXPECT_TRUE(nullptr < node && node->next <= nullptr);
}

TEST_F(Pointers, PrintTheirAddress) {
  const Root letter = make<Box<char>>(make<char>('x'));
  std::ostringstream printed;
  std::ostringstream expected;
  printed << letter << letter->content << Root<const Node>();
  expected << letter.get() << static_cast<void*>(letter->content.get()) << static_cast<void*>(nullptr);
  EXPECT_EQ(printed.str(), expected.str());
}

void expect_atomic_members(auto& shared) {
  using Pointer = typename std::remove_reference_t<decltype(shared)>::value_type;
  EXPECT_EQ(shared.load(), nullptr);
  shared = make<Node>(1);
  collect_and_reuse();
  Pointer expected;
  EXPECT_FALSE(shared.compare_exchange_weak(expected, make<Node>(2)));
  EXPECT_EQ(expected->value, 1);
  EXPECT_TRUE(shared.compare_exchange_strong(expected, make<Node>(3), std::memory_order_acq_rel,
                                             std::memory_order_acquire));
  collect_and_reuse();
  EXPECT_EQ(shared.exchange(make<Node>(4))->value, 3);

  const Pointer old = shared;
  const std::jthread waker([&] {
    collect();
    shared.store(make<Node>(5), std::memory_order_release);
    shared.notify_all();
  });
  shared.wait(old);
  EXPECT_EQ(shared.load()->value, 5);
  shared = nullptr;
  EXPECT_EQ(shared.load(), nullptr);
}

constinit std::atomic<Root<Node>> global_stack;

TEST_F(Pointers, AnAtomicRootHasTheMembersOfAnAtomicSharedPtr) {
  std::atomic<Root<Node>> local;
  expect_atomic_members(local);
  expect_atomic_members(*std::make_unique<std::atomic<Root<Node>>>());
}

TEST_F(Pointers, AnAtomicFieldHasThemToo) {
  const Root field = make<AtomicField<Node>>();
  expect_atomic_members(*field);
}

TEST_F(Pointers, AnAtomicRootOwnsOnlyWhatItHolds) {
  std::atomic<Root<Mortal>> shared(make<Mortal>(deaths));
  EXPECT_EQ(deaths_after_full(), 0);
  shared = make<Mortal>(deaths);
  EXPECT_EQ(deaths_after_full(), 1);
}

// The threads race for the global's first store too.
TEST_F(Pointers, ThreadsShareAnAtomicRootUnderCollection) {
  constexpr int pushes = 2000;
  std::atomic<Root<Node>> local_stack;
  const auto push_all = [&] {
    for (int value = 0; value < pushes; ++value) {
      for (std::atomic<Root<Node>>* stack : {&global_stack, &local_stack}) {
        const Root node = make<Node>(value);
        Root<Node> top = *stack;
        do {
          node->next = top;
        } while (!stack->compare_exchange_weak(top, node));
      }
      if (value % 200 == 0) collect_young();
    }
  };
  std::array threads{std::thread(push_all), std::thread(push_all), std::thread(push_all)};
  for (std::thread& thread : threads) thread.join();
  for (std::atomic<Root<Node>>* stack : {&global_stack, &local_stack}) {
    int sum = 0;
    for (Root node = stack->exchange(nullptr); node; node = node->next) sum += node->value;
    EXPECT_EQ(sum, 3 * pushes * (pushes - 1) / 2);
  }
}

}  // namespace
}  // namespace tenure::test
