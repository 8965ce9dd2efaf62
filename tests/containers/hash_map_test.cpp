#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <variant>

#include <gmock/gmock.h>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::Pair;
using testing::UnorderedElementsAre;

using HashMapTest = UnderStress;
using QuietHashMapTest = OnQuietHeap;

struct Trie {
  int value = 0;
  HashMap<char, Trie> next;
  TENURE_FIELDS(next)
};

struct Json {
  using List = Vector<Json>;
  using Object = HashMap<Field<String>, Json>;

  std::variant<Field<Item>, List, Object> value;
  TENURE_FIELDS(value)
};

static_assert(std::ranges::sized_range<const HashMap<int, int>>);
static_assert(std::is_trivially_destructible_v<HashMap<std::string, std::string>>);

TEST_F(HashMapTest, StartsEmpty) {
  const Root map = make<HashMap<long, int>>();
  map->clear();
  EXPECT_TRUE(map->empty());
  EXPECT_EQ(map->find(0), map->end());
  EXPECT_EQ(map->erase(0), 0U);
  EXPECT_THROW(map->at(0), std::out_of_range);
}

TEST_F(HashMapTest, OnlyInsertOrAssignOverwrites) {
  const Root map = make<HashMap<int, int>>();
  EXPECT_TRUE(map->try_emplace(1, 10).second);
  EXPECT_FALSE(map->try_emplace(1, 11).second);
  EXPECT_TRUE(map->insert_or_assign(2, 20).second);
  EXPECT_FALSE(map->insert_or_assign(2, 21).second);
  map->insert_range({{2, 22}, {3, 30}});
  ++(*map)[4];
  EXPECT_THAT(std::span(*map), ElementsAre(Pair(1, 10), Pair(2, 21), Pair(3, 30), Pair(4, 1)));
}

TEST_F(HashMapTest, FieldKeysCompareByIdentityWhileTheyMove) {
  const Root keys = make<Vector<Field<Item>>>();
  const Root map = make<HashMap<Field<Item>, int>>();
  for (int index = 0; index < 30; ++index) {
    keys->push_back(item(0));
    (*map)[keys->back()] = index;
  }
  (*map)[nullptr] = -1;
  collect();
  for (int index = 0; index < 30; ++index) EXPECT_EQ(map->at(keys[index]), index);
  EXPECT_EQ(map->at(Root<const Item>(keys[1])), 1);
  EXPECT_EQ(map->erase(keys[2].get()), 1U);
  EXPECT_EQ(map->at(nullptr), -1);
  EXPECT_FALSE(map->contains(item(0)));
}

TEST_F(HashMapTest, FindsAKeyThroughAPointerToADerivedClass) {
  struct Derived : Counted, Weighted, Item {};
  const Root key = make<Derived>();
  const Root map = make<HashMap<Field<Item>, int>>();
  (*map)[key] = 1;
  EXPECT_TRUE(map->contains(key.get()));
  EXPECT_TRUE(map->contains(Root<Item>(key)));
}

TEST_F(HashMapTest, StringKeysCompareByContent) {
  const Root map = make<HashMap<Field<String>, Field<Item>>>();
  map->try_emplace(make_string("one"), item(1));
  (*map)["two"] = item(2);
  map->try_emplace(nullptr, item(0));
  map->insert_or_assign("one"s, item(11));
  EXPECT_EQ(map->size(), 3U);
  EXPECT_EQ(map->at("one"sv)->value, 11);
  EXPECT_EQ(map->at(make_string("two"))->value, 2);
  EXPECT_EQ(map->at(*make_string("two"))->value, 2);
  EXPECT_EQ(map->at(nullptr)->value, 0);
  EXPECT_FALSE(map->contains(""));
}

TEST_F(HashMapTest, TakesTextInABracedList) {
  struct Holder {
    HashMap<Field<String>, Field<Item>> items{{"one", item(1)}, {make_string("two"), item(2)}};
    HashSet<Field<String>> words{"one", "two"s, nullptr};
    TENURE_FIELDS(items, words)
  };
  const Root holder = make<Holder>();
  holder->items.insert({"three", item(3)});
  EXPECT_EQ(holder->items.at("two")->value + holder->items.at("three")->value, 5);
  EXPECT_FALSE(holder->words.emplace("two").second);
  EXPECT_TRUE(holder->words.contains(nullptr));
  EXPECT_EQ(holder->words.size(), 3U);
}

TEST_F(HashMapTest, IsIndexedThroughItsRoot) {
  const Root map = make<HashMap<Field<String>, int>>();
  ++map["visits"];
  EXPECT_EQ(map->at("visits"), 1);
}

TEST_F(HashMapTest, ASetBuildsAKeyWithFieldsInTheHeap) {
  const auto hash = [](const Weighted& key) -> std::size_t { return item(key.weight)->value; };
  const auto equal = [](const Weighted& left, const Weighted& right) { return left.weight == right.weight; };
  const Root set = make<HashSet<Weighted, decltype(hash), decltype(equal)>>(hash, equal);
  for (int value = 0; value < 10; ++value) EXPECT_EQ(set->emplace(item(value), value % 5).second, value < 5);
  for (const Weighted& key : *set) EXPECT_EQ(key.item->value, key.weight);
}

TEST_F(HashMapTest, ANodeDestroysItsEntry) {
  const Root map = make<HashMap<int, Counted>>();
  map->try_emplace(1);
  {
    const auto node = map->extract(1);
    EXPECT_EQ(alive_after(collect), 1);
  }
  EXPECT_EQ(Counted::alive, 0);
}

TEST_F(HashMapTest, StdStringKeysAreFoundByAnyText) {
  const Root map = make<HashMap<std::string, std::unique_ptr<int>>>();
  for (int number = 0; number < 10; ++number)
    map->try_emplace(long_text(number), std::make_unique<int>(number));
  (*map)["view"sv] = std::make_unique<int>(10);
  EXPECT_EQ(*map->at(long_text(3).c_str()), 3);
  EXPECT_EQ(*map->at(*make_string("view")), 10);
}

TEST_F(HashMapTest, HashAndEqualityMayAllocate) {
  const auto hash = [](const Item* key) -> std::size_t { return item(key->value % 3)->value; };
  const auto equal = [](const Root<Item>& left, const Root<Item>& right) {
    return item(left->value)->value == right->value;
  };
  const Root map = make<HashMap<Field<Item>, int, decltype(hash), decltype(equal)>>(hash, equal);
  for (int value = 0; value < 12; ++value) (*map)[item(value)] = value;
  EXPECT_EQ(map->erase(item(4)), 1U);
  for (int value = 0; value < 12; ++value) EXPECT_EQ(map->contains(item(value)), value != 4);
}

TEST_F(HashMapTest, ConstructsValuesInPlace) {
  const Root aggregates = make<HashMap<int, Weighted>>();
  const Root built = make<HashMap<Field<String>, BuiltInSteps>>();
  aggregates->try_emplace(0, item(5), 0);
  for (int key = 1; key < 10; ++key) {
    aggregates->try_emplace(key, aggregates->at(0).item, key);
    EXPECT_THROW(built->try_emplace(std::to_string(key), -1), std::runtime_error);
    EXPECT_TRUE(built->try_emplace(std::to_string(key), key).second);
  }
  for (const auto& [key, value] : *aggregates) {
    EXPECT_EQ(value.item->value, 5);
    EXPECT_EQ(value.weight, key);
  }
  for (const auto& [key, value] : *built) EXPECT_EQ(*key, std::to_string(value.first->value));
}

TEST_F(HashMapTest, ErasesWhileIterating) {
  const Root map = make<HashMap<int, int>>();
  for (int key = 0; key < 10; ++key) (*map)[key] = key * key;
  EXPECT_EQ(erase_if(*map, [](const auto& entry) { return entry.first % 4 != 0; }), 7U);
  map->erase(std::as_const(*map).find(4));
  EXPECT_THAT(*map, UnorderedElementsAre(Pair(0, 0), Pair(8, 64)));
}

TEST_F(HashMapTest, CopiesMovesAndSwaps) {
  using Map = HashMap<int, Field<Item>>;
  const Root original = make<Map>();
  original->insert_range({{1, item(1)}, {2, item(2)}});
  const Root copy = make<Map>(*original);
  EXPECT_TRUE(*copy == *original);
  (*copy)[2] = item(3);
  EXPECT_FALSE(*copy == *original);

  const Root moved = make<Map>(std::move(*copy));
  EXPECT_FALSE(copy->contains(1));
  swap(*moved, *original);
  EXPECT_EQ(original->at(2)->value, 3);
  EXPECT_EQ(moved->at(2)->value, 2);
}

TEST_F(HashMapTest, IsAssignedFromWhatItOwns) {
  const Root trie = make<Trie>();
  trie->next['a'].next['b'].next['c'].value = 1;
  trie->next = trie->next['a'].next;
  trie->next = std::move(trie->next.at('b').next);
  EXPECT_EQ(trie->next.size(), 1U);
  EXPECT_EQ(trie->next.at('c').value, 1);
}

// A variant is traced as its first alternative until the copy of another is complete.
TEST_F(HashMapTest, IsCopiedInsideAVariant) {
  Root original = make<Json>();
  original->value.emplace<Json::Object>()["list"].value.emplace<Json::List>().emplace_back(item(7));
  const Root copy = make<Json>(*original);
  original = nullptr;
  collect();
  const Json& list = std::get<Json::Object>(copy->value).at("list");
  EXPECT_EQ(std::get<Field<Item>>(std::get<Json::List>(list.value).at(0).value)->value, 7);
}

TEST_F(HashMapTest, RemovedEntriesStopOwning) {
  const Root map = make<HashMap<Field<Counted>, Field<Counted>>>();
  for (int made = 0; made < 3; ++made) map->try_emplace(make<Counted>(), make<Counted>());
  EXPECT_EQ(alive_after(collect), 6);
  map->erase(map->begin()->first);
  EXPECT_EQ(alive_after(collect), 4);
  map->clear();
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(HashMapTest, ACycleThroughItDies) {
  struct Vertex {
    Counted counted;
    HashMap<Field<Vertex>, Field<Vertex>> edges;
    TENURE_FIELDS(edges)
  };
  Root vertex = make<Vertex>();
  vertex->edges[vertex] = vertex;
  EXPECT_EQ(alive_after(collect), 1);
  vertex = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(QuietHashMapTest, UnderAMebibyteDiesYoung) {
  Root map = make<HashMap<int, Field<Counted>>>();
  for (int key = 0; key < 20'000; ++key) (*map)[key] = nullptr;
  (*map)[0] = make<Counted>();
  map = nullptr;
  EXPECT_EQ(alive_after(collect_young), 0);
  EXPECT_EQ(stats().full_collections, 0U);
}

TEST_F(QuietHashMapTest, InOldKeepsYoungObjectsAlive) {
  const Root map = make<HashMap<int, Field<Item>>>();
  for (int key = 0; key < 100'000; ++key) (*map)[key] = nullptr;
  collect();
  for (int key = 0; key < 110'000; key += 499) map->insert_or_assign(key, item(key));
  for (int key = 1; key < 5'000; key += 499) map->erase(key);
  collect_young();
  collect_young();
  for (int key = 0; key < 110'000; key += 499) ASSERT_EQ(map->at(key)->value, key);
}

TEST_F(QuietHashMapTest, IsUnchangedByOutOfMemory) {
  const Root map = make<HashMap<std::size_t, std::size_t>>();
  std::size_t added = 0;
  EXPECT_THROW(for (;; ++added) map->try_emplace(added, added), OutOfMemory);
  EXPECT_THROW(map->reserve(SIZE_MAX), std::length_error);
  EXPECT_EQ(map->size(), added);
  EXPECT_FALSE(map->contains(added));
  for (std::size_t key = 0; key < added; key += 101) ASSERT_EQ(map->at(key), key);
}

template <class Hash>
void compare_with_std_unordered_map() {
  const Heap heap(Options::parse("-Xmx16m -XX:+VerifyHeap -XX:StressInterval=13"));
  Dice dice;
  const Root map = make<HashMap<int, Field<Item>, Hash>>();
  std::unordered_map<int, int> model;
  for (int step = 0; step < 6000; ++step) {
    const int key = dice.below(step / 20 + 1);
    switch (dice.below(3)) {
      case 0:
        ASSERT_EQ(map->try_emplace(key, item(step)).second, model.try_emplace(key, step).second);
        break;
      case 1:
        ASSERT_EQ(map->insert_or_assign(key, item(step)).second, model.insert_or_assign(key, step).second);
        break;
      default:
        ASSERT_EQ(map->erase(key), model.erase(key));
    }
    ASSERT_EQ(map->size(), model.size());
    if (step % 50 != 0) continue;
    for (const auto& [present, value] : model) ASSERT_EQ(map->at(present)->value, value);
  }
}

TEST(RandomHashMapTest, WithTheDefaultHash) { compare_with_std_unordered_map<std::hash<int>>(); }

TEST(RandomHashMapTest, WithLongRunsOfCollisions) {
  struct PoorHash {
    std::size_t operator()(int key) const { return key % 9; }
  };
  compare_with_std_unordered_map<PoorHash>();
}

}  // namespace
}  // namespace tenure::container_tests
