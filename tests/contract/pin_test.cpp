// A Pin owns, and costs its object and the heap nothing, whether or not other objects move.
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

using Pinning = HeapTest;

TEST_F(Pinning, APinOwns) {
  start_heap();
  std::vector<Pin<Mortal>> pins(1);
  pins[0] = Pin(make<Mortal>(deaths));
  Pin local(make<Mortal>(deaths));
  EXPECT_EQ(deaths_after_young(), 0);
  EXPECT_EQ(deaths_after_full(), 0);
  pins[0].reset();
  local.reset();
  EXPECT_EQ(deaths_after_full(), 2);
}

TEST_F(Pinning, APinnedObjectAgesAndIsPromotedOnSchedule) {
  start_heap("-XX:MaxTenuringThreshold=3");
  const Root on_stack = make<Node>();
  const std::vector pins{Pin(make<Node>())};
  const Root unpinned = make<Box<Node>>();
  on_another_thread([&] { unpinned->content = make<Node>(); });

  const auto expect_all = [&](Generation generation, unsigned age) {
    on_another_thread([&] {
      for (const Node* const node : {on_stack.get(), pins[0].get(), unpinned->content.get()}) {
        EXPECT_EQ(generation_of(node), generation);
        EXPECT_EQ(age_of(node), age);
      }
    });
  };
  expect_all(Generation::eden, 0);
  for (unsigned age = 1; age <= 3; ++age) {
    collect_young();
    expect_all(Generation::survivor, age);
  }
  collect_young();
  expect_all(Generation::old, 3);
  EXPECT_EQ(stats().spaces.survivor.used, 0U);
}

TEST_F(Pinning, AnObjectPromotedInPlaceKeepsItsYoungChildren) {
  start_heap(poisoning + " -XX:MaxTenuringThreshold=1");
  const Root head = make<Node>(0);
  collect_young();
  collect_young();
  ASSERT_EQ(generation_of(head.get()), Generation::old);
  on_another_thread([&] { head->next = make<Node>(1); });
  collect_young();
  collect_young();
  EXPECT_TRUE(is_intact_list(head.get(), 2));
}

// If each pin kept its region of 32 KiB, these would need over 300 MiB.
constexpr int pin_count = 10'000;

void expect_pins_intact(const std::vector<Pin<Node>>& pins, const std::vector<std::uintptr_t>& addresses) {
  for (int index = 0; index < pin_count; ++index) {
    ASSERT_EQ(hide(pins[index].get()), addresses[index]);
    ASSERT_EQ(pins[index]->value, index);
  }
}

// With this goal only the pins could shrink Eden, however slow the machine.
TEST_F(Pinning, TenThousandPinsAmongGarbageFitInASmallHeap) {
  start_heap("-Xmx8m -XX:-VerifyHeap -XX:MaxGCPauseMillis=1000");
  std::vector<Pin<Node>> pins;
  std::vector<std::uintptr_t> addresses;
  for (int index = 0; index < pin_count; ++index) {
    pins.emplace_back(make<Node>(index));
    addresses.push_back(hide(pins.back().get()));
    make_garbage(32 * kib);
  }
  collect_and_reuse();
  expect_pins_intact(pins, addresses);
  EXPECT_LT(stats().young_collections, 400U) << "Eden of 2 MiB should take 320 MiB in about 160 fills";
  EXPECT_EQ(bytes_of(make_blocks(4 * mib).get()), 4 * mib);
}

TEST_F(Pinning, TenThousandPinsAmongSurvivorsFitInASmallHeap) {
  start_heap("-Xmx16m -XX:-VerifyHeap");
  std::vector<Pin<Node>> pins;
  std::vector<std::uintptr_t> addresses;
  std::vector<Root<Block>> recent(100);
  for (int index = 0; index < pin_count; ++index) {
    pins.emplace_back(make<Node>(index));
    addresses.push_back(hide(pins.back().get()));
    recent[index % recent.size()] = make_blocks(32 * kib);
  }
  collect_and_reuse();
  expect_pins_intact(pins, addresses);
  for (const Root<Block>& blocks : recent) ASSERT_EQ(bytes_of(blocks.get()), 32 * kib);
}

}  // namespace
}  // namespace tenure::test
