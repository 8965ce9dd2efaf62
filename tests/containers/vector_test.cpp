#include <algorithm>
#include <cstdint>
#include <memory>
#include <ranges>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include <gmock/gmock.h>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using testing::ElementsAre;

using VectorTest = UnderStress;
using QuietVectorTest = OnQuietHeap;
using Items = Vector<Field<Item>>;

struct Node {
  Counted counted;
  Vector<Field<Node>> children;
  TENURE_FIELDS(children)
};

struct Tree {
  int value = 0;
  Vector<Tree> branches{};
  TENURE_FIELDS(branches)
};

static_assert(std::ranges::contiguous_range<Items> && std::ranges::sized_range<const Items>);
static_assert(std::is_trivially_destructible_v<Vector<std::string>> &&
              std::is_trivially_destructible_v<Tree>);
static_assert(!std::is_convertible_v<Items&, Items>, "`auto copy = items` must not compile");

TEST_F(VectorTest, StartsEmpty) {
  const Root vector = make<Vector<int>>();
  vector->clear();
  EXPECT_TRUE(vector->empty());
  EXPECT_EQ(vector->begin(), vector->end());
  EXPECT_EQ(vector->capacity(), 0U);
  EXPECT_THROW(vector->at(0), std::out_of_range);
}

TEST_F(VectorTest, TakesEveryKindOfPointer) {
  const Root vector = make<Items>();
  const Root one = item(1);
  const Root holder = make<Weighted>(item(2));
  vector->push_back(one);
  vector->push_back(one.get());
  vector->push_back(holder->item);
  vector->push_back(std::move(holder->item));
  EXPECT_THAT(values_of(*vector), ElementsAre(1, 1, 2, 2));
  EXPECT_EQ(holder->item, nullptr);
  vector->push_back(nullptr);
  EXPECT_EQ(vector[4], nullptr);
}

TEST_F(VectorTest, HasTheConstructorsOfStdVector) {
  struct Holder {
    Vector<int> numbers{1, 2, 3};
    Items items{item(4), item(5)};
    TENURE_FIELDS(numbers, items)
  };
  const Root holder = make<Holder>();
  EXPECT_THAT(holder->numbers, ElementsAre(1, 2, 3));
  EXPECT_THAT(values_of(holder->items), ElementsAre(4, 5));
  EXPECT_THAT(*make<Vector<int>>(2), ElementsAre(0, 0));
  EXPECT_THAT(*make<Vector<int>>(2, 7), ElementsAre(7, 7));
  EXPECT_THAT(values_of(*make<Items>(std::vector{item(1), item(2)})), ElementsAre(1, 2));
}

TEST_F(VectorTest, CopiesMovesAndSwaps) {
  const Root original = make<Items>(2, item(1));
  const Root copy = make<Items>(*original);
  EXPECT_TRUE(*copy == *original);
  copy->push_back(item(2));
  EXPECT_FALSE(*copy == *original);

  const Root moved = make<Items>(std::move(*copy));
  EXPECT_TRUE(copy->empty());
  std::swap(*moved, *original);
  EXPECT_THAT(values_of(*original), ElementsAre(1, 1, 2));
  swap(*moved, *copy);
  EXPECT_THAT(values_of(*copy), ElementsAre(1, 1));
}

TEST_F(VectorTest, ArgumentsMayBeItsOwnElements) {
  const Root items = make<Items>(1, item(5));
  const Root strings = make<Vector<std::string>>(1, long_text(5));
  for (int round = 0; round < 10; ++round) {
    items->push_back(items[0]);
    strings->insert(strings->begin(), strings->back());
  }
  items->append(*items);
  items->insert(items->begin() + 1, items->begin(), items->end());
  strings->resize(44, strings[0]);
  EXPECT_EQ(values_of(*items), std::vector(44, 5));
  EXPECT_THAT(*strings, testing::ElementsAreArray(std::vector(44, long_text(5))));
}

TEST_F(VectorTest, IsAssignedFromWhatItOwns) {
  const Root tree = make<Tree>();
  tree->branches.emplace_back(1).branches.emplace_back(2).branches.emplace_back(3);
  tree->branches = tree->branches[0].branches;
  EXPECT_EQ(tree->branches.at(0).value, 2);
  tree->branches = std::move(tree->branches[0].branches);
  EXPECT_EQ(tree->branches.at(0).value, 3);
}

TEST_F(VectorTest, ReservesAndShrinks) {
  const Root vector = make<Items>(1, item(1));
  vector->reserve(10);
  const Field<Item>* const first = vector->data();
  vector->resize(10, item(2));
  EXPECT_EQ(vector->data(), first);
  vector->resize(2);
  vector->shrink_to_fit();
  EXPECT_EQ(vector->capacity(), 2U);
  EXPECT_THAT(values_of(*vector), ElementsAre(1, 2));
}

TEST_F(VectorTest, ValueInitialisesWhereElementsWereRemoved) {
  const Root vector = make<Vector<int>>(3, 9);
  vector->resize(1);
  vector->resize(3);
  EXPECT_THAT(*vector, ElementsAre(9, 0, 0));
}

TEST_F(VectorTest, KeepsTheFieldsOfAHalfBuiltElement) {
  const Root vector = make<Vector<BuiltInSteps>>();
  for (int value = 0; value < 10; ++value) vector->emplace_back(value);
  for (int value = 0; value < 10; ++value) {
    EXPECT_EQ(vector[value].first->value, value);
    EXPECT_EQ(vector[value].second->value, value + 1);
  }
}

TEST_F(VectorTest, IsUnchangedIfAConstructorThrows) {
  const Root vector = make<Vector<BuiltInSteps>>();
  for (int size = 0; size < 6; ++size) {  // with room to spare, and without
    EXPECT_THROW(vector->append(std::vector{100, -1}), std::runtime_error);
    ASSERT_EQ(vector->size(), static_cast<std::size_t>(size));
    vector->emplace_back(size);
  }
  for (int value = 0; value < 6; ++value) EXPECT_EQ(vector[value].first->value, value);
}

TEST_F(VectorTest, CallsHooksOnlyForElementsThatExist) {
  static std::atomic<int> strays;
  struct Hooked {
    void trace(Tracer& tracer) {
      if (!exists) ++strays;
      tracer(item);
    }
    Field<Item> item;
    bool exists = true;
  };
  const Root vector = make<Vector<Hooked>>();
  for (int value = 0; value < 9; ++value) vector->emplace_back(item(value));
  vector->pop_back();
  collect();
  EXPECT_EQ(vector->back().item->value, 7);
  EXPECT_EQ(strays, 0);
}

TEST_F(VectorTest, HoldsVariants) {
  const Root vector = make<Vector<std::variant<long, Field<Item>, std::string>>>();
  vector->push_back(item(1));
  vector->push_back(2L);
  vector->insert(vector->begin(), long_text(3));
  vector[2].emplace<Field<Item>>(item(4));
  collect();
  EXPECT_EQ(std::get<std::string>(vector[0]), long_text(3));
  EXPECT_EQ(std::get<Field<Item>>(vector[1])->value, 1);
  EXPECT_EQ(std::get<Field<Item>>(vector[2])->value, 4);
}

TEST_F(VectorTest, HoldsMoveOnlyElements) {
  const Root vector = make<Vector<std::unique_ptr<Item>>>();
  for (int value = 0; value < 5; ++value)
    vector->insert(vector->begin(), std::make_unique<Item>(Item{value}));
  EXPECT_THAT(values_of(*vector), ElementsAre(4, 3, 2, 1, 0));
}

TEST_F(VectorTest, DestroysEachElementOnce) {
  Root vector = make<Vector<Counted>>(3);
  vector->resize(9);
  EXPECT_EQ(Counted::alive, 9);
  vector->erase(vector->begin(), vector->begin() + 2);
  vector->pop_back();
  EXPECT_EQ(Counted::alive, 6);
  EXPECT_EQ(alive_after(collect), 6);
  vector = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(VectorTest, RemovedElementsStopOwning) {
  const Root vector = make<Vector<Field<Counted>>>();
  for (int made = 0; made < 5; ++made) vector->push_back(make<Counted>());
  vector->pop_back();
  EXPECT_EQ(alive_after(collect), 4);
  vector->erase(vector->begin());
  EXPECT_EQ(alive_after(collect), 3);
  EXPECT_EQ(erase_if(*vector, [middle = Root(vector[1])](const auto& element) { return element == middle; }),
            1U);
  EXPECT_EQ(alive_after(collect), 2);
  vector->clear();
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(VectorTest, ACycleThroughItDies) {
  Root parent = make<Node>();
  parent->children.push_back(make<Node>());
  parent->children[0]->children.push_back(parent);
  EXPECT_EQ(alive_after(collect), 2);
  parent = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(QuietVectorTest, AStoreAbandonedInOldOwnsNothing) {
  const Root vector = make<Vector<Field<Counted>>>(200'000);
  collect();
  vector[0] = make<Counted>();
  *vector = {nullptr};
  EXPECT_EQ(alive_after(collect_young), 0);
}

TEST_F(QuietVectorTest, InOldKeepsYoungObjectsAlive) {
  const Root fields = make<Items>(200'000);
  const Root structs = make<Vector<Weighted>>(200'000);
  structs->reserve(201'000);
  collect();
  for (int index = 0; index < 200'000; index += 997) {
    fields[index] = item(index);
    structs->emplace_back(item(index), index);
  }
  collect_young();
  collect_young();
  for (std::size_t index = 200'000; index < structs->size(); ++index) {
    const Weighted& added = structs[index];
    ASSERT_EQ(added.item->value, added.weight);
    ASSERT_EQ(fields[added.weight]->value, added.weight);
  }
}

TEST_F(QuietVectorTest, IsUnchangedByOutOfMemory) {
  const Root vector = make<Items>(2, item(1));
  EXPECT_THROW(vector->reserve(100'000'000), OutOfMemory);
  EXPECT_THROW(vector->resize(SIZE_MAX), OutOfMemory);
  EXPECT_THAT(values_of(*vector), ElementsAre(1, 1));

  const Root numbers = make<Vector<std::size_t>>();
  std::size_t added = 0;
  EXPECT_THROW(for (;; ++added) numbers->push_back(added), OutOfMemory);
  ASSERT_EQ(numbers->size(), added);
  for (std::size_t index = 0; index < added; ++index) ASSERT_EQ(numbers[index], index);
}

TEST(VectorDeathTest, OnTheStackStopsTheProgram) {
  EXPECT_DEATH(
      {
        const Heap heap;
        const Vector<int> numbers;
      },
      "Field");
}

TEST(VectorDeathTest, AnUnlistedFieldOfAnElementIsReported) {
  struct Forgetful {
    Field<Item> listed;
    Field<Item> forgotten;
    TENURE_FIELDS(listed)
  };
  EXPECT_DEATH(
      {
        const Heap heap(Options::parse("-XX:+VerifyHeap"));
        const Root vector = make<Vector<Forgetful>>();
        vector->emplace_back(item(1), item(2));
        collect();
      },
      "Forgetful.*TENURE_FIELDS");
}

}  // namespace
}  // namespace tenure::container_tests
