// Objects from a place in the code whose objects last are kept apart from those that die young.
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

struct alignas(64) WideRecord {
  std::array<std::uint64_t, 16> words{};
};

class LastingSites : public HeapTest {
 protected:
  void SetUp() override { start_heap("-Xms32m -Xmn2m"); }

  // Makes garbage, and after each 2 KiB or so an object. Returns the share of the later of those that lie
  // beside the one before.
  template <class Make>
  static double share_side_by_side(int count, Make make_one) {
    int neighbours = 0;
    std::uintptr_t last = 0;
    for (int index = 0; index < count; ++index) {
      for (int garbage = 0; garbage < 20 + index % 11; ++garbage) make_array<char>(64);
      const std::uintptr_t address = ~hide(make_one(index));
      if (address - std::exchange(last, address) <= 512 && index >= count / 2) ++neighbours;
    }
    return neighbours / (count / 2.0);
  }
};

TEST_F(LastingSites, ASiteIsApartForAsLongAsItsObjectsLast) {
  constexpr int count = 20'000;
  std::vector<Root<Array<int>>> kept;
  bool keeps = true;
  const auto make_one = [&](int index) __attribute__((noinline)) {
    const Root array = make_array<int>(50);
    array[49] = index;
    if (keeps) kept.push_back(array);
    return array.get();
  };
  EXPECT_GT(share_side_by_side(count, make_one), 0.75);
  for (int index = 0; index < count; ++index) ASSERT_EQ(kept[index][49], index);

  keeps = false;
  EXPECT_LT(share_side_by_side(count, make_one), 0.1);
}

TEST_F(LastingSites, TheirObjectsAreAsYoungAndAsMortalAsAny) {
  struct Record {
    Record(Counter& deaths, int value) : mortal(deaths), list(make<Node>(value)) {}
    Mortal mortal;
    Field<Node> list;
    WideRecord wide;
    TENURE_FIELDS(mortal, list)
  };
  constexpr int count = 20'000;
  std::vector<Root<Record>> kept;
  const auto make_one = [&](int index) __attribute__((noinline)) {
    return kept.emplace_back(make<Record>(deaths, index)).get();
  };
  EXPECT_GT(share_side_by_side(count, make_one), 0.75);
  for (int index = 0; index < count; ++index) {
    ASSERT_EQ(kept[index]->list->value, index);
    ASSERT_EQ(~hide(kept[index].get()) % 64, 0U);
  }

  collect();
  make<Node>();
  EXPECT_EQ(generation_of(make_one(0)), Generation::eden);
  kept.pop_back();
  EXPECT_EQ(deaths_after_young(), 1);
  kept.clear();
  EXPECT_EQ(deaths_after_full(), count + 1);
}

}  // namespace
}  // namespace tenure::test
