#include <algorithm>
#include <functional>
#include <ranges>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using namespace std::literals;

using StringTest = UnderStress;

static_assert(std::ranges::contiguous_range<const String>);

TEST_F(StringTest, IsTerminatedAtEveryLength) {
  for (const std::size_t size : {0, 1, 7, 8, 9, 15, 16, 4079, 4080, 100'000}) {
    const std::string text(size, 'x');
    const Root string = make_string(text);
    collect_young();
    EXPECT_EQ(string->size(), size);
    EXPECT_EQ(string->empty(), size == 0);
    EXPECT_EQ(string->c_str(), text);
  }
}

using LargeStringTest = test::HeapTest;

TEST_F(LargeStringTest, IsTerminatedInMemoryThatWasUsedBeforeAndLeavesItToBeZeroed) {
  start_heap("-Xms32m -Xmx32m");
  for (const std::size_t size : {20'000, 100'000, 2'000'000}) {
    make_string(std::string(size + 64, 'x'));
    collect();
    const std::string text(size, 'y');
    EXPECT_EQ(make_string(text)->c_str(), text);
    collect();
    const Root zeroes = make_array<char>(size);
    EXPECT_EQ(std::ranges::count(*zeroes, 0), size);
  }
}

// Another thread may dump the heap before the text is in place.
TEST_F(LargeStringTest, StartsWithNoBytesOfAFreedObject) {
  start_heap("-Xms32m -Xmx32m");
  using Layout = detail::Sequence<String, char>;
  for (const std::size_t size : {20'000, 100'000, 2'000'000}) {
    make_string(std::string(size + 64, 'x'));
    collect();
    const Root<String> string(Layout::allocate(size));
    EXPECT_EQ(std::count(string->data(), string->data() + size, 0), size);
  }
}

TEST_F(StringTest, MayContainNuls) {
  const Root string = make_string("a\0b"sv);
  EXPECT_EQ(std::string(string->begin(), string->end()), "a\0b"s);
  EXPECT_EQ(string[2], 'b');
}

TEST_F(StringTest, IsMadeByMakeToo) {
  EXPECT_EQ(*make<String>("text"), "text");
  EXPECT_EQ(*make<const String>("text"s), "text");
  EXPECT_EQ(*make<String>(), "");
}

TEST_F(StringTest, ComparesByContent) {
  const Root apple = make_string("apple");
  EXPECT_EQ(*apple, *make_string("apple"));
  EXPECT_NE(apple, make_string("apple"));
  EXPECT_EQ("apple"s, *apple);
  EXPECT_NE(*apple, "apples"sv);
  EXPECT_LT(*apple, *make_string("banana"));
  EXPECT_GT("banana", *apple);
}

TEST_F(StringTest, ConcatenatesAnyText) {
  const Root words = make_array<Field<String>>({make_string("b"), make_string("c")});
  EXPECT_EQ(*make_string("a", words[0], words[1].get(), "d"s, "e"sv, *words[0]), "abcdeb");
  EXPECT_EQ(*("a" + words[0] + *words[1] + "d"s), "abcd");
}

void expect_members_of_a_string(const auto& text) {
  EXPECT_EQ((std::string{text.front(), text.at(1), text.back(), *text.rbegin(), text.cend()[-2]}), "baaan");
  EXPECT_EQ((std::vector{text.length(), text.find("an"), text.find('a', 2), text.find("nxx", 3, 1),
                         text.rfind("an"s), text.find_first_of("xn"sv), text.find_last_of('b'),
                         text.find_first_not_of("ab"), text.find_last_not_of("a"), text.find("x")}),
            (std::vector<std::size_t>{6, 1, 3, 4, 3, 2, 0, 2, 4, text.npos}));
  EXPECT_TRUE(text.starts_with("ban") && text.ends_with('a') && !text.ends_with("ban"sv));
  EXPECT_TRUE(text.compare("cherry") < 0 && text.compare(1, 3, "ana") == 0);
  std::string copied = "....";
  EXPECT_EQ(text.copy(copied.data(), 9, 4), 2U);
  EXPECT_EQ(copied, "na..");
  EXPECT_THROW(static_cast<void>(text.at(6)), std::out_of_range);
  EXPECT_THROW(static_cast<void>(text.substr(7)), std::out_of_range);
}

TEST_F(StringTest, HasTheMembersOfAConstStdString) {
  const Root banana = make_string("banana");
  expect_members_of_a_string("banana"s);
  expect_members_of_a_string(*banana);
  const Root part = banana->substr(2, 3);
  EXPECT_EQ(*(part + '!'), "nan!");
  EXPECT_TRUE(banana->contains(part) && banana->find(part) == 2 && banana->compare(*part) < 0);
}

TEST_F(StringTest, AViewOnTheStackStaysValid) {
  const Root strings = make_array<Field<String>>({make_string("some text")});
  const std::string_view view = strings[0]->view().substr(5);
  collect();
  EXPECT_EQ(*make_string(view, view), "texttext");
}

TEST_F(StringTest, HashesAndPrintsAsItsView) {
  const Root string = make_string("text");
  EXPECT_EQ(std::hash<String>()(*string), std::hash<std::string_view>()("text"));
  std::ostringstream out;
  out << *string;
  EXPECT_EQ(out.str(), "text");
}

}  // namespace
}  // namespace tenure::container_tests
