#include <functional>
#include <memory>
#include <string>
#include <type_traits>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using FunctionTest = UnderStress;

struct Button {
  int press(int times) { return presses += times; }

  Function<int(int)> on_click;
  int presses = 0;
  Counted counted{};
  TENURE_FIELDS(on_click)
};

int twice(int number) { return 2 * number; }

static_assert(std::is_trivially_destructible_v<Function<void()>>);
static_assert(!std::is_constructible_v<Function<void()>, int>);

TEST_F(FunctionTest, ThrowsWhenEmpty) {
  const Root function = make<Function<int(int)>>();
  EXPECT_THROW((*function)(1), std::bad_function_call);
  *function = twice;
  EXPECT_TRUE(*function);
  *function = nullptr;
  EXPECT_TRUE(*function == nullptr);
  *function = static_cast<int (*)(int)>(nullptr);
  EXPECT_FALSE(*function);
}

TEST_F(FunctionTest, TakesPlainCallables) {
  EXPECT_EQ((*make<Function<int(int)>>(twice))(2), 4);
  EXPECT_EQ((*make<Function<std::string()>>([text = long_text(1)] { return text; }))(), long_text(1));
  EXPECT_EQ((*make<Function<int()>>([owned = std::make_unique<int>(3)] { return *owned; }))(), 3);
}

TEST_F(FunctionTest, ForwardsArgumentsAndResults) {
  const Root function = make<Function<int&(int&, std::unique_ptr<int>)>>(
      [](int& total, std::unique_ptr<int> amount) -> int& { return total += *amount; });
  int total = 1;
  EXPECT_EQ(&(*function)(total, std::make_unique<int>(2)), &total);

  const Root discarding = make<Function<void()>>([&] { return ++total; });
  (*discarding)();
  EXPECT_EQ(total, 4);
}

TEST_F(FunctionTest, OwnsWhatIsBound) {
  const auto digits = [](const Root<Item>& first, const Root<Item>& second, const Item* third, int fourth) {
    return first->value * 1000 + second->value * 100 + third->value * 10 + fourth;
  };
  const Root function =
      make<Function<int()>>(closure(digits, item(1), make<Weighted>(item(2))->item, item(3).get(), 4));
  collect();
  EXPECT_EQ((*function)(), 1234);
}

TEST_F(FunctionTest, PassesABoundObjectInTheFormAskedFor) {
  const Root five = item(5);
  const Root function = make<Function<int()>>();
  const auto call_with = [&](auto callable, auto... bound) {
    *function = closure(callable, bound...);
    return (*function)();
  };
  EXPECT_EQ(call_with([](Root<const Item> bound) { return bound->value; }, five), 5);
  EXPECT_EQ(call_with([](auto bound) { return bound.get()->value; }, five), 5);
  EXPECT_EQ(call_with([](Item& left, const Item* right) { return left.value + right->value; }, five, five),
            10);
  EXPECT_EQ(call_with([](const Root<Item>& bound) { return bound->value; }, five.get()), 5);
  EXPECT_EQ(call_with(&Item::value, five), 5);
}

TEST_F(FunctionTest, BindsObjectsOutsideTheHeapByAddress) {
  Item local{1};
  const Root function = make<Function<void()>>(closure([](Item* bound) { ++bound->value; }, &local));
  collect();
  (*function)();
  EXPECT_EQ(local.value, 2);
}

TEST_F(FunctionTest, ACycleThroughItDies) {
  Root by_root = make<Button>();
  by_root->on_click = closure(&Button::press, by_root);
  Root by_pointer = make<Button>(closure(twice));
  by_pointer->on_click = closure(&Button::press, by_pointer.get());
  EXPECT_EQ(alive_after(collect), 2);
  EXPECT_EQ(by_root->on_click(2) + by_pointer->on_click(3), 5);
  by_root = by_pointer = nullptr;
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(FunctionTest, SurvivesReassignmentDuringItsOwnCall) {
  const Root button = make<Button>();
  button->on_click = closure(
      [text = long_text(1), counted = Counted()](Button& self, const Item& bound, int) {
        self.on_click = twice;
        EXPECT_EQ(alive_after(collect), 2);
        EXPECT_EQ(text, long_text(1));
        return bound.value;
      },
      button, item(7));
  EXPECT_EQ(button->on_click(1), 7);
  EXPECT_EQ(button->on_click(1), 2);
  EXPECT_EQ(alive_after(collect), 1);
}

TEST_F(FunctionTest, CopiesShareTheCallable) {
  const Root functions = make<Vector<Function<int()>>>();
  functions->push_back([calls = 0]() mutable { return ++calls; });
  for (int copies = 0; copies < 5; ++copies) functions->push_back(functions[0]);
  for (int calls = 0; const auto& function : *functions) EXPECT_EQ(function(), ++calls);
}

TEST_F(FunctionTest, AClosureServesSeveralFunctions) {
  const auto read = closure(&Item::value, item(3));
  const Root first = make<Function<int()>>(read);
  const Root second = make<Function<long()>>(read);
  EXPECT_EQ((*first)() + (*second)(), 6);
}

TEST(FunctionDeathTest, CapturingARootStopsTheProgram) {
  EXPECT_DEATH(
      {
        const Heap heap;
        make<Function<int()>>([captured = item(1)] { return captured->value; });
      },
      "Root");
}

}  // namespace
}  // namespace tenure::container_tests
