// Vector and Deque do what std::vector and std::deque do.
#include <compare>
#include <deque>
#include <initializer_list>
#include <iterator>
#include <sstream>
#include <type_traits>
#include <utility>
#include <vector>

#include "containers/namesakes.hpp"

namespace tenure::container_tests {
namespace {

using Values = std::vector<int>;

template <class Kind>
class SequenceNamesake : public UnderStress {
 protected:
  using Sequence = typename Kind::template Of<typename Kind::Pointer>;

  static auto create(auto&&... args) {
    return Kind::template create<Sequence>(std::forward<decltype(args)>(args)...);
  }
  static auto holding(const Values& values) {
    const std::vector<Root<Item>> items = items_of(values);
    return create(items.begin(), items.end());
  }

  static_assert(std::ranges::random_access_range<Sequence> &&
                std::ranges::random_access_range<const Sequence>);
  static_assert(std::is_convertible_v<typename Sequence::iterator, typename Sequence::const_iterator>);
  static_assert(std::is_same_v<typename Sequence::const_pointer, const typename Sequence::value_type*>);
};

using SequenceKinds =
    testing::Types<Standard<std::vector>, Managed<Vector>, Standard<std::deque>, Managed<Deque>>;
TYPED_TEST_SUITE(SequenceNamesake, SequenceKinds, );

TYPED_TEST(SequenceNamesake, IsConstructedAndAssigned) {
  const auto items = this->create(std::initializer_list<Root<Item>>{item(1), item(2)});
  const auto copy = this->create(*items);
  EXPECT_TRUE(*copy == *items);
  EXPECT_EQ(this->create(2U)->at(1), nullptr);
  EXPECT_EQ(values_of(*this->create(2U, item(3))), (Values{3, 3}));
  EXPECT_EQ(values_of(*this->create(std::move(*copy))), (Values{1, 2}));

  *copy = {item(4)};
  swap(*copy, *items);
  EXPECT_EQ(values_of(*items), Values{4});
  items->assign(3, item(5));
  EXPECT_EQ(values_of(*items), (Values{5, 5, 5}));
  items->assign(copy->rbegin(), copy->rend());
  EXPECT_EQ(values_of(*items), (Values{2, 1}));
  items->assign({item(6), item(7)});
  *copy = *items;
  *items = std::move(*copy);
  EXPECT_EQ(values_of(*items), (Values{6, 7}));
}

TYPED_TEST(SequenceNamesake, IsRead) {
  const auto items = this->holding({1, 2, 3});
  const auto& view = *items;
  EXPECT_EQ((Values{view.front()->value, view[1]->value, view.back()->value}), (Values{1, 2, 3}));
  EXPECT_EQ((Values{(*view.crbegin())->value, view.crend()[-1]->value, view.cbegin()[1]->value}),
            (Values{3, 1, 2}));
  EXPECT_EQ(view.cend() - items->begin(), 3);
  EXPECT_TRUE(items->begin() < view.end());
  EXPECT_THROW(static_cast<void>(view.at(3)), std::out_of_range);
  EXPECT_GT(view.max_size(), 1U << 30);
}

TYPED_TEST(SequenceNamesake, Inserts) {
  const auto items = this->holding({1, 2, 3, 4});
  const std::vector<Root<Item>> more = items_of({8, 9});
  const auto index_of = [&](auto position) { return position - items->begin(); };
  EXPECT_EQ(index_of(items->insert(items->cbegin() + 3, item(5))), 3);
  EXPECT_EQ(index_of(items->emplace(items->begin(), items->back())), 0);
  EXPECT_EQ(index_of(items->insert(items->begin() + 1, 2, item(6))), 1);
  EXPECT_EQ(index_of(items->insert(items->begin() + 2, more.begin(), more.end())), 2);
  EXPECT_EQ(index_of(items->insert(items->end() - 1, {item(7), item(0)})), 9);
  EXPECT_EQ(index_of(items->insert(items->begin() + 4, more.end(), more.end())), 4);
  EXPECT_EQ(values_of(*items), (Values{4, 6, 8, 9, 6, 1, 2, 3, 5, 7, 0, 4}));
}

TYPED_TEST(SequenceNamesake, Removes) {
  const auto items = this->holding({0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_EQ((*items->erase(items->cbegin() + 1))->value, 2);
  EXPECT_EQ((*items->erase(items->end() - 3, items->end() - 1))->value, 9);
  EXPECT_EQ(std::erase(*items, Root(items->at(2))), 1U);
  EXPECT_EQ(std::erase_if(*items, [](const auto& element) { return element->value % 5 == 0; }), 2U);
  items->pop_back();
  items->shrink_to_fit();
  EXPECT_EQ(values_of(*items), (Values{2, 4, 6}));
  items->resize(1);
  items->resize(2, item(3));
  EXPECT_EQ(values_of(*items), (Values{2, 3}));
  items->clear();
  EXPECT_TRUE(items->empty() && items->begin() == items->end());
}

TYPED_TEST(SequenceNamesake, IsFilledThroughInserters) {
  const auto items = this->create();
  const std::vector<Root<Item>> roots = items_of({1, 2});
  std::copy(roots.begin(), roots.end(), std::back_inserter(*items));
  std::ranges::transform(Values{3, 4}, std::inserter(*items, items->begin() + 1), item);
  std::ranges::copy(*this->holding({5}), std::back_inserter(*items));
  EXPECT_EQ(values_of(*items), (Values{1, 3, 4, 2, 5}));
}

TYPED_TEST(SequenceNamesake, IsOrderedByItsElements) {
  using Numbers = typename TypeParam::template Of<int>;
  const auto read = [](const char* text) {
    std::istringstream input(text);
    return TypeParam::template create<Numbers>(std::istream_iterator<int>(input),
                                               std::istream_iterator<int>());
  };
  EXPECT_TRUE(*read("1 2") < *read("1 3") && *read("1 2") > *read("1") && *read("") <= *read(""));
  EXPECT_TRUE(*read("2") != *read("1 2"));
  static_assert(std::three_way_comparable<Numbers, std::strong_ordering>);
  static_assert(!std::three_way_comparable<typename TypeParam::template Of<Item>>);
}

template <class Kind>
using DequeNamesake = SequenceNamesake<Kind>;
using DequeKinds = testing::Types<Standard<std::deque>, Managed<Deque>>;
TYPED_TEST_SUITE(DequeNamesake, DequeKinds, );

TYPED_TEST(DequeNamesake, KeepsItsElementsInPlaceAsItsEndsChange) {
  constexpr int many = 300;  // several blocks
  const auto items = this->holding({0});
  const auto& first = items->front();
  const Root other = item(1);
  std::fill_n(std::front_inserter(*items), many, other);
  std::fill_n(std::back_inserter(*items), many, other);
  items->insert(items->begin(), other);
  items->erase(items->begin());
  const auto middle = items->begin() + many;
  for (int removed = 0; removed < many; ++removed) {
    items->pop_front();
    items->pop_back();
  }
  EXPECT_TRUE(middle == items->begin());
  EXPECT_EQ(&*middle, &first);
  EXPECT_EQ(items->emplace_front(item(2))->value, 2);
  EXPECT_EQ(values_of(*items), (Values{2, 0}));
}

}  // namespace
}  // namespace tenure::container_tests
