// The algorithms that change a range do the same to Fields as to Roots, while each comparison collects.
#include <algorithm>
#include <iterator>
#include <map>
#include <queue>
#include <random>
#include <stack>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

class AlgorithmTest : public UnderStress {
 protected:
  static constexpr int length = 36;  // enough for the sorts to divide it

  // A value's tens are its key, so that an unstable result shows.
  static int key_of(const Root<Item>& pointer) { return item(pointer->value / 10)->value; }
  static bool less(const Root<Item>& left, const Root<Item>& right) { return key_of(left) < key_of(right); }
  static bool equal(const Root<Item>& left, const Root<Item>& right) { return key_of(left) == key_of(right); }
  static bool is_odd(const Root<Item>& pointer) { return key_of(pointer) % 2 != 0; }

  static std::vector<int> shuffled_values() {
    std::vector<int> values;
    for (int index = 0; index < length; ++index) values.push_back(index * 37 % 100);
    return values;
  }

  // Only the containers own the items. `run(items, output)` may add to the second.
  static void expect_same(auto run) {
    const std::vector<int> values = shuffled_values();
    std::vector<Root<Item>> roots = items_of(values);
    std::vector<Root<Item>> output_roots;
    const Root fields = make<Vector<Field<Item>>>(items_of(values));
    const Root output_fields = make<Vector<Field<Item>>>();
    run(roots, output_roots);
    run(*fields, *output_fields);
    EXPECT_EQ(values_of(*fields), values_of(roots));
    EXPECT_EQ(values_of(*output_fields), values_of(output_roots));
  }
};

TEST_F(AlgorithmTest, StableOnes) {
  std::multimap<int, int> by_key;  // keeps equal keys in order of insertion
  for (const int value : shuffled_values()) by_key.emplace(value / 10, value);
  std::vector<int> expected;
  for (const auto& [key, value] : by_key) expected.push_back(value);

  const Root items = make<Vector<Field<Item>>>(items_of(shuffled_values()));
  const auto middle = std::stable_partition(items->begin(), items->end(), is_odd);
  EXPECT_EQ(std::partition_point(items->begin(), items->end(), is_odd), middle);
  std::stable_sort(items->begin(), middle, less);
  std::ranges::stable_sort(middle, items->end(), less);
  const Root merged = make<Vector<Field<Item>>>();
  std::merge(items->begin(), middle, middle, items->end(), std::back_inserter(*merged), less);
  std::inplace_merge(items->begin(), middle, items->end(), less);
  EXPECT_EQ(values_of(*items), expected);
  EXPECT_EQ(values_of(*merged), expected);
}

TEST_F(AlgorithmTest, HeapsAndPartialSorts) {
  expect_same([](auto& items, auto& output) {
    std::make_heap(items.begin(), items.end() - 1, less);
    std::push_heap(items.begin(), items.end(), less);
    std::pop_heap(items.begin(), items.end(), less);
    std::sort_heap(items.begin(), items.end() - 1, less);
    output.assign(items.rbegin(), items.rend());
    std::nth_element(output.begin(), output.begin() + 9, output.end(), less);
    std::partial_sort(output.begin(), output.begin() + 5, output.end(), less);
  });
}

TEST_F(AlgorithmTest, Permutations) {
  expect_same([](auto& items, auto& output) {
    std::rotate(items.begin(), items.begin() + 7, items.end());
    std::reverse(items.begin() + 3, items.end());
    std::swap_ranges(items.begin(), items.begin() + 5, items.end() - 5);
    std::next_permutation(items.begin(), items.end(), less);
    std::shuffle(items.begin(), items.end(), std::minstd_rand());
    std::partition(items.begin(), items.end(), is_odd);
    std::rotate_copy(items.begin(), items.begin() + 2, items.end(), std::back_inserter(output));
  });
}

TEST_F(AlgorithmTest, RemovalAndReplacement) {
  expect_same([](auto& items, auto& output) {
    std::sort(items.begin(), items.end(), less);
    std::unique_copy(items.begin(), items.end(), std::back_inserter(output), equal);
    items.erase(std::unique(items.begin(), items.end(), equal), items.end());
    items.erase(std::remove_if(items.begin(), items.end(), is_odd), items.end());
    items.erase(std::shift_left(items.begin(), items.end(), 1), items.end());
    std::replace_if(output.begin(), output.end(), is_odd, item(1));
    std::generate_n(output.begin(), 2, [] { return item(2); });
  });
}

TEST_F(AlgorithmTest, SearchesForARootOrARawPointer) {
  expect_same([](auto& items, auto& output) {
    const Root wanted = items[3];
    output.push_back(std::ranges::find(items, wanted)[1]);
    output.push_back(std::ranges::find(items, wanted.get())[2]);
    std::ranges::sort(items, less);
    output.push_back(*std::ranges::lower_bound(items, wanted, less));
    output.push_back(*std::ranges::max_element(items, less));
  });
}

TEST_F(AlgorithmTest, TheContainerAdaptorsAreTraced) {
  struct Holder {
    std::stack<Field<Item>, Vector<Field<Item>>> stack;
    std::queue<Field<Item>, Deque<Field<Item>>> queue;
    std::priority_queue<Field<Item>, Vector<Field<Item>>, decltype(&less)> heap{less};
    TENURE_FIELDS(stack, queue, heap)
  };
  const Root holder = make<Holder>();
  for (const int value : {20, 30, 10}) {
    holder->stack.push(item(value));
    holder->queue.push(item(value));
    holder->heap.push(item(value));
  }
  holder->stack.pop();
  holder->queue.pop();
  holder->heap.pop();
  collect();
  EXPECT_EQ(
      values_of(std::vector<Root<Item>>{holder->stack.top(), holder->queue.front(), holder->heap.top()}),
      (std::vector{30, 30, 20}));

  const Root copy = make<Holder>(*holder);
  EXPECT_TRUE(copy->stack == holder->stack && copy->queue == holder->queue);
  copy->heap.emplace(item(40));
  swap(copy->heap, holder->heap);
  EXPECT_EQ(holder->heap.top()->value, 40);
}

}  // namespace
}  // namespace tenure::container_tests
