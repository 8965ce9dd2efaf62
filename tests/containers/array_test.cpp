#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using testing::Each;
using testing::ElementsAre;

using ArrayTest = UnderStress;
using LargeArrayTest = OnQuietHeap;

static_assert(std::ranges::contiguous_range<Array<Field<Item>>>);

TEST_F(ArrayTest, StartsValueInitialised) {
  struct Defaulted {
    int value = 7;
  };
  EXPECT_THAT(*make_array<double>(3), ElementsAre(0, 0, 0));
  EXPECT_EQ(make_array<Field<Item>>(3)[2], nullptr);
  EXPECT_EQ(make_array<Defaulted>(3)[2].value, 7);
  EXPECT_TRUE(make_array<int>(0)->empty());
}

TEST_F(ArrayTest, IsMadeFromALengthOrARange) {
  EXPECT_EQ(make<Array<int>>(5)->size(), 5U);
  EXPECT_THAT(*make<Array<int>>(std::vector{1, 2}), ElementsAre(1, 2));
  EXPECT_THAT(*make_array<int>({1, 2, 3}), ElementsAre(1, 2, 3));
  EXPECT_THAT(values_of(*make_array<Field<Item>>({item(1), item(2)})), ElementsAre(1, 2));
  EXPECT_THAT(values_of(*make_array<Field<Item>>(items_of({0, 1, 2}))), ElementsAre(0, 1, 2));
}

TEST_F(ArrayTest, HasTheMembersOfStdArray) {
  const Root array = make_array<int>({1, 2, 3});
  EXPECT_THAT(std::vector(array->crbegin(), array->crend()), ElementsAre(3, 2, 1));
  EXPECT_EQ(array->front() + array->back(), 4);
  EXPECT_TRUE(*array == *make_array<int>(*array) && *array < *make_array<int>({1, 3}));
}

TEST_F(ArrayTest, CopiesOverlappingRangesBothWays) {
  const Root array = make_array<Field<Item>>({item(0), item(1), item(2), item(3)});
  array->copy_from(*array, 0, 1, 3);
  EXPECT_THAT(values_of(*array), ElementsAre(0, 0, 1, 2));
  array->copy_from(*array, 2, 1, 2);
  EXPECT_THAT(values_of(*array), ElementsAre(0, 1, 2, 2));
}

TEST_F(ArrayTest, ChecksBoundsBeforeCopying) {
  const Root array = make_array<int>(2);
  EXPECT_THROW(array->at(2), std::out_of_range);
  EXPECT_THROW(array->copy_from({1, 2}, 1), std::out_of_range);
  EXPECT_THROW(array->copy_from(*array, SIZE_MAX, 0, 2), std::out_of_range);
  EXPECT_THAT(*array, Each(0));
}

TEST_F(ArrayTest, DestroysItsElementsWhenItDies) {
  Root array = make_array<Counted>(3);
  EXPECT_EQ(alive_after(collect), 3);
  array = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(ArrayTest, KeepsItsElementsAligned) {
  struct alignas(64) Line {
    char first;
  };
  const Root array = make_array<Line>(2);
  collect();
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(array->data()) % 64, 0U);
}

TEST_F(LargeArrayTest, InOldKeepsYoungObjectsAlive) {
  const Root array = make_array<Weighted>(200'000);
  collect();
  ASSERT_EQ(generation_of(array.get()), Generation::old);
  for (int index = 0; index < 200'000; index += 997) array[index].item = item(index);
  collect_young();
  collect_young();
  for (int index = 0; index < 200'000; index += 997) ASSERT_EQ(array[index].item->value, index);
}

}  // namespace
}  // namespace tenure::container_tests
