// A type may point into itself, without saying so and whether or not it has a destructor.
#include <array>
#include <string_view>
#include <type_traits>

#include "addresses/fixture.hpp"

namespace tenure::test {
namespace {

using SelfPointing = AddressTest;

struct SmallBuffer {
  void append(char letter) { *end++ = letter; }
  std::string_view text() const { return {letters.data(), end}; }

  std::array<char, 8> letters{};
  char* end = letters.data();
};
static_assert(std::is_trivially_destructible_v<SmallBuffer>);

TEST_F(SelfPointing, AnObjectMayFromItsConstructorOn) {
  const Root box = make<Box<SmallBuffer>>();
  build_and_collect([&] {
    box->content = make<SmallBuffer>();
    box->content->append('o');
  });
  box->content->append('k');
  EXPECT_EQ(box->content->text(), "ok");
}

TEST_F(SelfPointing, AnObjectMayBeginLater) {
  struct Choice {
    int left = 1;
    int right = 2;
    int* chosen = nullptr;
  };
  const Root box = make<Box<Choice>>();
  build_and_collect([&] {
    box->content = make<Choice>();
    box->content->chosen = &box->content->right;
  });
  EXPECT_EQ(box->content->chosen, &box->content->right);
}

TEST_F(SelfPointing, TheElementsOfArraysAndVectorsMay) {
  const Root array = make<Box<Array<SmallBuffer>>>();
  const Root vector = make<Box<Vector<SmallBuffer>>>();
  build_and_collect([&] {
    array->content = make_array<SmallBuffer>(5);
    vector->content = make<Vector<SmallBuffer>>(5);
  });
  for (const SmallBuffer& buffer : *array->content) EXPECT_EQ(buffer.end, buffer.letters.data());
  for (const SmallBuffer& buffer : *vector->content) EXPECT_EQ(buffer.end, buffer.letters.data());
}

}  // namespace
}  // namespace tenure::test
