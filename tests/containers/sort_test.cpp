// The standard algorithms move elements into temporaries outside the heap, which must own meanwhile,
// and keep raw iterators, which must stay valid.
#include <algorithm>
#include <stdexcept>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using SortTest = UnderStress;

constexpr int count = 40;  // enough for std::sort to partition before it inserts

std::vector<int> multiples_of(int stride) {
  std::vector<int> values;
  for (int index = 0; index < count; ++index) values.push_back(index * stride % count);
  return values;
}

std::vector<int> ascending() { return multiples_of(1); }
std::vector<int> scrambled() { return multiples_of(17); }

bool allocating_less(const Field<Item>& left, const Field<Item>& right) {
  const Root copy = item(left->value);
  return copy->value < right->value;
}

void expect_sorts_fields(auto& items) {
  std::ranges::sort(items, allocating_less);
  EXPECT_EQ(values_of(items), ascending());
}

void expect_sorts_structs(auto& structs) {
  for (int index = 0; const int value : scrambled()) {
    structs[index].item = item(value);
    structs[index++].weight = value;
  }
  std::ranges::sort(structs, allocating_less, &Weighted::item);
  for (const int index : ascending()) {
    EXPECT_EQ(structs[index].item->value, index);
    EXPECT_EQ(structs[index].weight, index);
  }
}

TEST_F(SortTest, ArrayOfFields) { expect_sorts_fields(*make_array<Field<Item>>(items_of(scrambled()))); }

TEST_F(SortTest, VectorOfFields) { expect_sorts_fields(*make<Vector<Field<Item>>>(items_of(scrambled()))); }

TEST_F(SortTest, ArrayOfStructs) { expect_sorts_structs(*make_array<Weighted>(count)); }

TEST_F(SortTest, VectorOfStructs) { expect_sorts_structs(*make<Vector<Weighted>>(count)); }

TEST_F(SortTest, VectorOfVectors) {
  using Row = Vector<Field<Item>>;
  const Root rows = make<Vector<Row>>();
  for (const int value : scrambled()) rows->emplace_back(2, item(value));
  std::ranges::sort(*rows,
                    [](const Row& left, const Row& right) { return allocating_less(left[0], right[0]); });
  for (const int index : ascending()) EXPECT_EQ(values_of(rows[index]), std::vector(2, index));
}

TEST_F(SortTest, StableSortKeepsEqualElementsInOrder) {
  const auto last_digit = [](const Field<Item>& field) { return item(field->value % 10)->value; };
  const Root items = make<Vector<Field<Item>>>(items_of(scrambled()));
  tenure::stable_sort(*items, {}, last_digit);
  std::vector<int> expected;
  for (int digit = 0; digit < 10; ++digit)
    std::ranges::copy_if(scrambled(), std::back_inserter(expected),
                         [&](int value) { return value % 10 == digit; });
  EXPECT_EQ(values_of(*items), expected);
}

TEST_F(SortTest, StablePartitionKeepsBothPartsInOrder) {
  const auto is_small = [](int value) { return item(value)->value < 15; };
  const Root structs = make_array<Weighted>(count);
  const std::vector<int> values = scrambled();
  for (const int index : ascending()) structs[index].item = item(structs[index].weight = values[index]);
  EXPECT_EQ(tenure::stable_partition(*structs, is_small, &Weighted::weight), 15U);
  std::vector<int> expected;
  std::ranges::copy_if(values, std::back_inserter(expected), is_small);
  std::ranges::remove_copy_if(values, std::back_inserter(expected), is_small);
  for (const int index : ascending()) EXPECT_EQ(structs[index].item->value, expected[index]);
}

TEST_F(SortTest, StableSortOfStructsInADeque) {
  const Root structs = make<Deque<Weighted>>();
  for (const int value : scrambled()) structs->emplace_front(item(value), value % 2);
  std::ranges::stable_sort(*structs, allocating_less, &Weighted::item);
  std::ranges::stable_sort(*structs, {}, &Weighted::weight);
  for (const int index : ascending())
    EXPECT_EQ(structs[index].item->value, 2 * index % count + 2 * index / count);
}

TEST_F(SortTest, AStableAlgorithmThatThrowsLeavesNoOwnerBehind) {
  Root vector = make<Vector<Field<Counted>>>();
  for (int made = 0; made < count; ++made) vector->push_back(make<Counted>());
  int calls = 0;
  const auto every_other = [&](const Field<Counted>&) {
    if (++calls == count / 2) throw std::runtime_error("half way");
    return calls % 2 == 0;
  };
  EXPECT_THROW(std::stable_partition(vector->begin(), vector->end(), every_other), std::runtime_error);
  EXPECT_EQ(alive_after(collect), count - std::count(vector->begin(), vector->end(), nullptr));
  vector = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST(SortInAFullHeap, AStableAlgorithmWorksInPlace) {
  const Heap heap(Options::parse("-Xmx4m"));
  constexpr int many = 1 << 15;
  const Root vector = make<Vector<Field<Item>>>(many, item(0));
  vector->front() = item(1);
  std::vector<Root<Array<char>>> ballast;
  EXPECT_THROW(for (;;) ballast.push_back(make_array<char>(many)), OutOfMemory);
  std::stable_partition(vector->begin(), vector->end(), [](const auto& field) { return field->value == 0; });
  EXPECT_EQ(vector->back()->value, 1);
}

TEST_F(SortTest, LeavesNoOwnerBehind) {
  Root vector = make<Vector<Field<Counted>>>();
  for (int made = 0; made < count; ++made) vector->push_back(make<Counted>());
  std::ranges::sort(*vector, {}, std::hash<Field<Counted>>());
  EXPECT_EQ(alive_after(collect), count);
  vector = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

}  // namespace
}  // namespace tenure::container_tests
