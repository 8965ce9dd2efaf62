// HashMap and HashSet do what std::unordered_map and std::unordered_set do.
#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "containers/namesakes.hpp"

namespace tenure::container_tests {
namespace {

// Entry number n has the key n.
template <class Kind>
struct AsMap : Kind {
  using Table = typename Kind::template Of<std::string, typename Kind::Pointer>;
  static std::pair<std::string, Root<Item>> entry(int number) {
    return {std::to_string(number), item(number)};
  }
  static int number_of(const auto& entry) { return entry.second->value; }
};

template <class Kind>
struct AsSet : Kind {
  using Table = typename Kind::template Of<std::string>;
  static std::string entry(int number) { return std::to_string(number); }
  static int number_of(const std::string& entry) { return std::stoi(entry); }
};

template <class Kind>
class HashNamesake : public UnderStress {
 protected:
  using Table = typename Kind::Table;

  static auto create(auto&&... args) {
    return Kind::template create<Table>(std::forward<decltype(args)>(args)...);
  }

  static auto holding(std::initializer_list<int> numbers) {
    std::vector<decltype(Kind::entry(0))> entries;
    for (const int number : numbers) entries.push_back(Kind::entry(number));
    return create(entries.begin(), entries.end());
  }

  // As a string of digits, in order.
  static std::string contents(const Table& table) {
    std::string digits;
    for (auto entry = table.cbegin(); entry != table.cend(); ++entry)
      digits += std::to_string(Kind::number_of(*entry));
    std::ranges::sort(digits);
    return digits;
  }
};

using MapKinds = testing::Types<AsMap<Standard<std::unordered_map>>, AsMap<Managed<HashMap>>>;
using HashKinds = testing::Types<AsMap<Standard<std::unordered_map>>, AsMap<Managed<HashMap>>,
                                 AsSet<Standard<std::unordered_set>>, AsSet<Managed<HashSet>>>;
TYPED_TEST_SUITE(HashNamesake, HashKinds, );

TYPED_TEST(HashNamesake, IsConstructedAndAssigned) {
  const auto table = this->holding({1, 2, 1});
  const auto copy = this->create(*table);
  EXPECT_TRUE(*copy == *table);
  EXPECT_EQ(this->contents(*this->create(std::move(*copy))), "12");
  *copy = {TypeParam::entry(3), TypeParam::entry(4)};
  EXPECT_TRUE(*copy != *table);
  swap(*copy, *table);
  EXPECT_EQ(this->contents(*table), "34");
  *table = *copy;
  EXPECT_EQ(this->contents(*table), "12");
  EXPECT_GE(this->create(100U, table->hash_function(), table->key_eq())->bucket_count(), 100U);
}

TYPED_TEST(HashNamesake, Inserts) {
  const auto entry = TypeParam::entry;
  const auto table = this->create();
  const auto other = this->holding({5, 6, 1});
  EXPECT_TRUE(table->insert(entry(1)).second && !table->insert(entry(1)).second);
  EXPECT_TRUE(table->emplace(entry(2)).second && !table->emplace(entry(2)).second);
  EXPECT_EQ(TypeParam::number_of(*table->insert(table->end(), entry(3))), 3);
  EXPECT_EQ(TypeParam::number_of(*table->emplace_hint(table->cbegin(), entry(4))), 4);
  table->insert(other->cbegin(), other->cend());
  table->insert({entry(7), entry(1)});
  std::ranges::transform(std::vector{8, 8, 9}, std::inserter(*table, table->end()), entry);
  EXPECT_EQ(this->contents(*table), "123456789");
}

TYPED_TEST(HashNamesake, Finds) {
  const auto table = this->holding({1, 2, 3});
  const auto [first, last] = std::as_const(*table).equal_range("2");
  EXPECT_TRUE(first == table->find("2") && last == std::next(first));
  EXPECT_TRUE(table->equal_range("4") == std::pair(table->end(), table->end()));
  EXPECT_TRUE(table->count("1") == 1 && table->count("4") == 0 && table->contains("3"));
}

TYPED_TEST(HashNamesake, Removes) {
  const auto table = this->holding({1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_EQ(table->erase("1") + table->erase("1"), 1U);
  table->erase(table->find("2"));
  EXPECT_EQ(std::erase_if(*table, [](const auto& entry) { return TypeParam::number_of(entry) == 5; }), 1U);
  EXPECT_EQ(this->contents(*table), "34678");

  const auto kept = this->create(std::next(table->begin(), 3), table->end());
  kept->insert(*table->begin());
  const auto next = table->erase(std::next(table->cbegin()), std::next(table->cbegin(), 3));
  EXPECT_EQ(std::distance(next, table->end()), 2);
  EXPECT_TRUE(*table == *kept);
  table->clear();
  EXPECT_TRUE(table->empty());
}

TYPED_TEST(HashNamesake, PassesNodes) {
  const auto table = this->holding({1, 2});
  const auto other = this->holding({2, 3, 4, 5});
  EXPECT_TRUE(other->extract("9").empty());
  EXPECT_FALSE(table->insert(other->extract("9")).inserted);
  EXPECT_TRUE(table->insert(other->extract(other->find("3"))).inserted);
  auto [position, inserted, node] = table->insert(other->extract("2"));
  EXPECT_TRUE(position == table->find("2") && !inserted && node);
  other->insert(other->end(), std::move(node));
  table->merge(*other);
  EXPECT_EQ(this->contents(*table) + " " + this->contents(*other), "12345 2");
}

TYPED_TEST(HashNamesake, HasBuckets) {
  const auto table = this->holding({1, 2, 3});
  table->max_load_factor(0.75F);
  table->rehash(50);
  EXPECT_TRUE(table->bucket_count() >= 50 && table->bucket_count() <= table->max_bucket_count());
  EXPECT_TRUE(table->load_factor() > 0 && table->load_factor() <= table->max_load_factor());
  std::size_t entries = 0;
  for (std::size_t bucket = 0; bucket < table->bucket_count(); ++bucket)
    entries += table->bucket_size(bucket);
  EXPECT_EQ(entries, 3U);
  const std::size_t bucket = table->bucket("2");
  EXPECT_EQ(std::count(table->cbegin(bucket), table->cend(bucket), *table->find("2")), 1);
}

template <class Kind>
using MapNamesake = HashNamesake<Kind>;
TYPED_TEST_SUITE(MapNamesake, MapKinds, );

TYPED_TEST(MapNamesake, BuildsEntriesFromTheirParts) {
  const auto map = this->create();
  map->insert({"1", item(1)});
  map->emplace("2", item(2));
  map->emplace(std::piecewise_construct, std::forward_as_tuple(1U, '3'), std::forward_as_tuple(item(3)));
  map->try_emplace(map->end(), "4", item(4));
  map->insert_or_assign(map->begin(), "1", item(5));
  (*map)["6"] = item(6);
  auto node = map->extract("2");
  node.key() = "7";
  node.mapped() = item(7);
  map->insert(std::move(node));
  EXPECT_EQ(this->contents(*map), "34567");
  EXPECT_EQ(map->at("3")->value + map->at("7")->value, 10);
}

}  // namespace
}  // namespace tenure::container_tests
