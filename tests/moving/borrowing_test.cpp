// An object that a stack or a Pin points into stays where it is, and that does not show.
#include <coroutine>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using Longs = Array<long>;

class Borrowing : public HeapTest {
 protected:
  void SetUp() override { start_heap(poisoning); }

  // The numbers 1 to 100, above garbage so that a full collection would move them too. They do not start a
  // region, since a collection can leave the address of one on the stack.
  static Root<Box<Longs>> boxed_numbers() {
    Root box = make<Box<Longs>>();
    on_another_thread([&] {
      make_garbage(70 * kib);
      box->content = make_array<long>(100);
      std::iota(box->content->begin(), box->content->end(), 1);
    });
    return box;
  }

  static std::uintptr_t hidden_address_in(const Box<Longs>& box) {
    std::uintptr_t address = 0;
    on_another_thread([&] { address = hide(box.content.get()); });
    return address;
  }
};

// Without this, the tests below would prove nothing.
TEST_F(Borrowing, AnObjectThatNothingPointsIntoMoves) {
  for (const auto collection : {collect_young, collect}) {
    const Root box = boxed_numbers();
    const std::uintptr_t before = hidden_address_in(*box);
    collection();
    EXPECT_NE(hidden_address_in(*box), before);
  }
}

TEST_F(Borrowing, AReferenceToAnElementStaysValid) {
  const Root box = boxed_numbers();
  long& element = box->content[57];
  collect_and_reuse();
  EXPECT_EQ(element, 58);
  element = -1;
  EXPECT_EQ(box->content[57], -1);
}

TEST_F(Borrowing, AnEndPointerStaysValid) {
  const Root box = boxed_numbers();
  long* volatile end = nullptr;
  on_another_thread([&] { end = box->content->end(); });
  collect_and_reuse();
  EXPECT_EQ(end[-1], 100);
  EXPECT_EQ(end, box->content->end());
}

TEST_F(Borrowing, ARangeLoopMayCollect) {
  const Root box = boxed_numbers();
  long sum = 0;
  for (const long number : *box->content) {
    number % 10 == 0 ? collect() : collect_young();
    sum += number;
  }
  EXPECT_EQ(sum, 5050);
}

TEST_F(Borrowing, ThisStaysValid) {
  struct Tally {
    [[gnu::noinline]] void count_twice() {
      ++count;
      collect_and_reuse();
      ++count;
    }
    int count = 0;
  };
  const Root box = make<Box<Tally>>();
  on_another_thread([&] { box->content = make<Tally>(); });
  box->content->count_twice();
  EXPECT_EQ(box->content->count, 2);
}

TEST_F(Borrowing, TheLeftSideOfAnAssignmentSurvivesAllocatingTheRight) {
  const Root box = make<Box<Node>>();
  on_another_thread([&] { box->content = make<Node>(0); });
  Field<Node>& next = box->content->next;
  next = (collect_and_reuse(), make<Node>(1));
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(box->content.get(), 2));
}

TEST_F(Borrowing, ABufferStaysValidWhileTheKernelReadsIntoIt) {
  const Root box = make<Box<Array<char>>>();
  on_another_thread([&] { box->content = make_array<char>(5); });
  const Pipe pipe;
  Gate about_to_read;
  std::thread reader([&] {
    char* const buffer = box->content->data();
    about_to_read.open();
    EXPECT_EQ(::read(pipe.read_end(), buffer, 5), 5);
  });
  about_to_read.wait();
  collect_and_reuse();
  pipe.write("hello");
  reader.join();
  EXPECT_EQ(std::string_view(box->content->data(), 5), "hello");
}

TEST_F(Borrowing, APinKeepsAnAddressValidInNativeMemory) {
  const Root box = boxed_numbers();
  const auto pin = std::make_unique<Pin<Longs>>();
  const auto address = std::make_unique<long*>();
  on_another_thread([&] {
    *pin = Pin(box->content);
    *address = &(*pin)[9];
  });
  box->content = nullptr;
  collect_and_reuse();
  collect_and_reuse();
  EXPECT_EQ(**address, 10);
  EXPECT_EQ(*address, &(*pin)[9]);
}

TEST_F(Borrowing, AnObjectMovesAgainOnceItsLastPinIsGone) {
  const Root box = boxed_numbers();
  std::vector<Pin<Longs>> pins;
  on_another_thread([&] { pins.assign(2, Pin(box->content)); });
  const std::uintptr_t before = hidden_address_in(*box);
  on_another_thread([&] { pins.pop_back(); });
  on_another_thread(collect_young);
  EXPECT_EQ(hidden_address_in(*box), before);
  on_another_thread([&] { pins.pop_back(); });
  collect_young();
  EXPECT_NE(hidden_address_in(*box), before);
}

struct Coroutine {
  struct promise_type {
    Coroutine get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };

  std::coroutine_handle<> handle;
};

Coroutine sum_after_suspending(Root<Longs> numbers, Root<Node> list, long& sum) {
  const Pin pin(numbers);
  const long* const first = pin->data();
  co_await std::suspend_always{};
  sum = std::accumulate(first, first + 100, 0L) + list->next->value;
}

TEST_F(Borrowing, ASuspendedCoroutineKeepsItsRootsAndItsPinnedAddresses) {
  long sum = 0;
  Coroutine coroutine;
  on_another_thread([&] { coroutine = sum_after_suspending(boxed_numbers()->content, make_list(2), sum); });
  collect_and_reuse();
  coroutine.handle.resume();
  EXPECT_EQ(sum, 5051);
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

}  // namespace
}  // namespace tenure::test
