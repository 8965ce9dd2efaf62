#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using WeakMapTest = UnderStress;
using QuietWeakMapTest = OnQuietHeap;

using Pairs = std::vector<std::pair<int, int>>;
constexpr int null = -1;

// Keys compare by value, and all even ones collide, as do all odd ones. Both calls collect under stress.
struct Parity {
  std::size_t operator()(const Item& key) const { return item(key.value)->value % 2; }
};
struct SameValue {
  bool operator()(const Item& left, const Item& right) const {
    return item(left.value)->value == right.value;
  }
};

using Map = WeakMap<Item, Item>;
using MapByValue = WeakMap<Item, Item, Parity, SameValue>;

static_assert(std::ranges::input_range<Map> && std::is_trivially_destructible_v<Map>);

Pairs contents(const auto& map) {
  Pairs pairs;
  for (const auto& [key, value] : *map)
    pairs.emplace_back(key ? key->value : null, value ? value->value : null);
  return pairs;
}

// Maps each number below `count` to ten times itself, and returns the keys.
std::vector<Root<Item>> fill(const auto& map, int count) {
  std::vector<Root<Item>> keys;
  for (int number = 0; number < count; ++number) map->put(keys.emplace_back(item(number)), item(10 * number));
  return keys;
}

TEST_F(WeakMapTest, StartsEmptyAndWithoutCapacity) {
  const Root map = make<Map>();
  const Root key = item(1);
  map->clear();
  map->reserve(0);
  EXPECT_TRUE(map->empty());
  EXPECT_FALSE(map->get(key));
  EXPECT_EQ(map->erase(key), 0U);
  EXPECT_TRUE(map->begin() == map->end());
  map->put(key, item(2));
  EXPECT_EQ(contents(map), (Pairs{{1, 2}}));
}

TEST_F(WeakMapTest, KeysCompareByIdentityHoweverTheyMove) {
  const Root map = make<Map>();
  const std::vector keys = fill(map, 30);
  collect();
  for (const Root<Item>& key : keys) EXPECT_EQ(map->get(key)->value, 10 * key->value);
  EXPECT_FALSE(map->contains(item(0)));
}

TEST_F(WeakMapTest, GivenAHashKeysCompareByContent) {
  const Root map = make<WeakMap<String, Item, std::hash<String>>>();
  const Root key = make_string("key");
  map->put(key, item(1));
  EXPECT_EQ(map->get(make_string("key"))->value, 1);
  EXPECT_FALSE(map->contains(make_string("other")));
}

TEST_F(WeakMapTest, NullKeyNeverDiesAndNullIsAValue) {
  const Root map = make<MapByValue>();
  map->put(nullptr, item(7));
  const std::vector keys = fill(map, 20);  // which outgrows the entries that it started in
  map->put(keys[0], nullptr);
  collect();
  EXPECT_EQ(map->size(), 21U);
  EXPECT_EQ(map->get(nullptr)->value, 7);
  EXPECT_TRUE(map->contains(keys[0]));
  EXPECT_EQ(contents(map)[0], std::pair(null, 7));
  EXPECT_EQ(contents(map)[1], std::pair(0, null));
  EXPECT_EQ(map->erase(nullptr), 1U);
  EXPECT_FALSE(map->contains(nullptr));
}

TEST_F(WeakMapTest, EntryLivesAsLongAsTheFirstOfEqualKeys) {
  const Root map = make<MapByValue>();
  Root first = item(1);
  const Root equal = item(1);
  map->put(first, item(10));
  map->put(equal, item(11));
  EXPECT_EQ(contents(map), (Pairs{{1, 11}}));
  first = nullptr;
  collect();
  EXPECT_TRUE(map->empty());
  EXPECT_FALSE(map->contains(equal));
}

// The map is not touched, and no cleanup is awaited.
TEST_F(QuietWeakMapTest, ValueDiesInTheSameCollectionAsItsKey) {
  for (const auto collection : {collect_young, collect}) {
    const Root map = make<Map>();
    std::vector keys = fill(map, 2);
    const WeakRoot value = map->get(keys[1]);
    collection();
    EXPECT_FALSE(value.expired());
    keys.pop_back();
    collection();
    EXPECT_TRUE(value.expired());
    EXPECT_EQ(map->size(), 1U);
  }
}

TEST_F(WeakMapTest, ValueThatPointsAtItsKeyDoesNotKeepIt) {
  const Root map = make<WeakMap<Item, Weighted>>();
  Root key = item(1);
  map->put(key, make<Weighted>(key));
  collect();
  EXPECT_EQ(map->size(), 1U);
  key = nullptr;
  collect();
  EXPECT_EQ(map->size(), 0U);
}

TEST_F(QuietWeakMapTest, ChainOfEntriesLivesAndDiesWhole) {
  const Root map = make<Map>();
  Root head = item(0);
  for (int link = 1; link <= 1000; ++link) {
    const Root key = item(link);
    map->put(key, head);
    head = key;
  }
  collect();
  EXPECT_EQ(map->size(), 1000U);
  head = nullptr;
  collect();
  EXPECT_EQ(map->size(), 0U);
}

TEST_F(QuietWeakMapTest, OldMapCountsEachYoungDeathOnce) {
  const Root map = make<Map>();
  map->reserve(100'000);
  collect();
  std::vector keys = fill(map, 5000);
  std::erase_if(keys, [](const Root<Item>& key) { return key->value % 5 != 0; });
  collect_young();
  EXPECT_EQ(map->size(), 1000U);
  for (const Root<Item>& key : keys) ASSERT_EQ(map->get(key)->value, 10 * key->value);
}

TEST_F(WeakMapTest, ErasingOrClearingLetsGoOfValues) {
  const Root map = make<Map>();
  const std::vector keys = fill(map, 2);
  const WeakRoot erased = map->get(keys[0]);
  const WeakRoot cleared = map->get(keys[1]);
  EXPECT_EQ(map->erase(keys[0]), 1U);
  collect();
  EXPECT_TRUE(erased.expired());
  EXPECT_EQ(contents(map), (Pairs{{1, 10}}));
  map->clear();
  collect();
  EXPECT_TRUE(cleared.expired());
  EXPECT_FALSE(map->contains(keys[1]));
}

TEST_F(WeakMapTest, MemberDiesWithItsHolderThoughTheKeyLives) {
  struct Holder {
    WeakMap<Item, Holder> map;
    TENURE_FIELDS(map)
  };
  const Root key = item(1);
  Root holder = make<Holder>();
  holder->map.put(key, holder);
  const WeakRoot watch = holder;
  collect();
  EXPECT_TRUE(holder->map.get(key) == holder);
  holder = nullptr;
  collect();
  EXPECT_TRUE(watch.expired());
}

TEST_F(WeakMapTest, MovingLeavesTheSourceEmpty) {
  const Root source = make<Map>();
  const std::vector keys = fill(source, 2);
  const Root target = make<Map>(std::move(*source));
  EXPECT_EQ(contents(target), (Pairs{{0, 0}, {1, 10}}));
  EXPECT_FALSE(source->contains(keys[0]));
  EXPECT_TRUE(source->empty());
}

TEST_F(WeakMapTest, IterationHoldsItsKeyAndSkipsThoseThatDie) {
  const Root map = make<MapByValue>();
  std::vector keys = fill(map, 6);
  auto entry = map->begin();
  keys[0] = keys[1] = keys[3] = keys[5] = nullptr;
  collect();
  EXPECT_EQ(contents(map), (Pairs{{0, 0}, {2, 20}, {4, 40}}));

  EXPECT_EQ((++entry)->first->value, 2);
  entry = map->erase(entry);
  keys[4] = nullptr;
  collect();
  EXPECT_EQ(contents(map), (Pairs{{4, 40}}));
  EXPECT_EQ(entry->second->value, 40);
  EXPECT_TRUE(++entry == map->end());
}

TEST_F(WeakMapTest, AddingOrErasingDuringIterationFailsFast) {
  const Root map = make<Map>();
  const std::vector keys = fill(map, 3);
  auto entry = map->begin();
  map->put(keys[1], item(11));
  EXPECT_EQ((++entry)->second->value, 11);

  map->erase(keys[2]);
  EXPECT_THROW(++entry, std::logic_error);
  EXPECT_THROW(map->erase(entry), std::logic_error);
  entry = map->begin();
  map->put(keys[2], nullptr);
  EXPECT_THROW(++entry, std::logic_error);
  entry = map->begin();
  map->reserve(100);
  EXPECT_THROW(++entry, std::logic_error);
  entry = map->begin();
  map->clear();
  EXPECT_THROW(++entry, std::logic_error);
}

// Keys die inside hashes, equalities and rebuilds.
TEST_F(WeakMapTest, AgreesWithAModelWhileCollidingKeysDie) {
  struct Modelled {
    Root<Item> key;
    int value = 0;
  };
  Dice dice;
  const Root map = make<MapByValue>();
  std::vector<Modelled> model(16);
  for (int step = 0; step < 150; ++step) {
    auto& [key, value] = model[dice.below(model.size())];
    if (!key || dice.below(3) == 0) {
      if (!key) {
        key = item(step);  // never equal to a dropped key, whose entry may not have died yet
        map->put(key, nullptr);
      }
      value = step;
      map->put(item(key->value), item(value));
      continue;
    }
    ASSERT_EQ(map->get(item(key->value))->value, value);
    if (dice.below(2) == 0) {
      ASSERT_EQ(map->erase(item(key->value)), 1U);
    }
    key = nullptr;
    if (dice.below(4) == 0) {
      collect();
      const auto live =
          std::ranges::count_if(model, [](const Modelled& entry) { return entry.key != nullptr; });
      ASSERT_EQ(map->size(), static_cast<std::size_t>(live));
    }
  }
}

TEST_F(QuietWeakMapTest, OutOfMemoryLeavesTheContents) {
  const Root map = make<Map>();
  const std::vector keys = fill(map, 2);
  EXPECT_THROW(map->reserve(100'000'000), OutOfMemory);
  EXPECT_EQ(map->get(keys[1])->value, 10);
  EXPECT_EQ(map->size(), 2U);
}

// One Eden holds more of these keys than the whole heap could hold entries for.
TEST(SmallHeapWeakMapTest, ChurnOfKeysNeedsNoFullCollection) {
  const Heap heap(Options::parse("-Xms8m -Xmx8m"));
  const Root map = make<Map>();
  const std::vector keys = fill(map, 10);
  for (int step = 0; step < 500'000; ++step) map->put(item(step), keys[0]);
  EXPECT_EQ(stats().full_collections, 0U);
  collect();
  EXPECT_EQ(map->size(), keys.size());
}

TEST_F(QuietWeakMapTest, SpaceOfDeadEntriesIsGivenBack) {
  const Root map = make<Map>();
  fill(map, 20'000);
  collect();
  const std::size_t with_dead_entries = stats().used_bytes;
  const Root key = item(0);
  for (int step = 0; step < 20'000; ++step) {
    map->put(key, key);
    map->erase(key);
  }
  collect();
  EXPECT_LT(stats().used_bytes, with_dead_entries / 10);
}

}  // namespace
}  // namespace tenure::container_tests
