// Every ordinary type is allocated inline, by bumping one pointer.
#include <algorithm>
#include <cstdint>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

struct Tagged {
  long tag = 1;
};
struct Weighed {
  long weight = 2;
};
struct TaggedAndWeighed : Tagged, Weighed {};

struct alignas(64) CacheLine {
  long first = 3;
};

class InlineAllocation : public HeapTest {
 protected:
  void SetUp() override { start_heap(); }

  // Once the library has met the type, a T lies in the thread's buffer between its plain neighbours.
  template <class T, class... Args>
  static void expect_inline(Args&... args) {
    make<Node>();
    for (int count = 0; count < 2; ++count) make<T>(args...);
    EXPECT_NE(detail::class_info<T>.inline_header, 0U) << "or each instance would call the library";
    for (int count = 0; count < 50; ++count) {
      const std::uintptr_t before = ~hide(make<Node>().get());
      const std::uintptr_t object = ~hide(make<T>(args...).get());
      ASSERT_EQ(object, detail::align_up(before + sizeof(Node) + detail::header_size, alignof(T)));
      ASSERT_EQ(tenure_this_thread.top, object + sizeof(T));
      ASSERT_LT(tenure_this_thread.top, tenure_this_thread.limit);
    }
  }
};

TEST_F(InlineAllocation, TakesATypeWithADestructor) {
  expect_inline<Mortal>(deaths);
  EXPECT_EQ(deaths_after_young(), 52);
}

TEST_F(InlineAllocation, TakesATypeWithASecondBase) {
  expect_inline<TaggedAndWeighed>();
  const Root box = make<Box<Weighed>>(make<TaggedAndWeighed>());
  collect_and_reuse();
  EXPECT_EQ(static_cast<TaggedAndWeighed*>(box->content.get())->tag, 1);
}

TEST_F(InlineAllocation, CountsAnchoredObjectsInLongStridesThoughNoneHasADestructor) {
  int most_left = 0;
  for (int count = 0; count < 10000; ++count) {
    make<CacheLine>();
    most_left = std::max(most_left, tenure_this_thread.anchors_left);
  }
  EXPECT_GT(most_left, 0) << "or each would call the library";
}

TEST_F(InlineAllocation, TakesAWidelyAlignedType) {
  expect_inline<CacheLine>();
  const Root box = make<Box<CacheLine>>(make<CacheLine>());
  collect_and_reuse();
  EXPECT_EQ(box->content->first, 3);
}

}  // namespace
}  // namespace tenure::test
