// The depths of a stack, and fibers that have not run, which young collections skip.
#include <array>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "embedding/fiber.hpp"
#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

// Calls `work` far enough down for the caller's frame to be skipped.
[[gnu::noinline]] void far_below(const std::function<void()>& work, int frames = 64) {
  std::array<volatile char, 4 * kib> padding{};
  frames == 0 ? work() : far_below(work, frames - 1);
  padding[0] = padding[1];
}

// Allocates in the slow path, where a thread narrows the part of its stack that counts as changed.
void settle_down() {
  for (int count = 0; count < 2; ++count) {
    make_garbage(64 * kib);
    collect_young();
  }
}

class RestingStack : public HeapTest {
 protected:
  void start_marking_heap() {
    start_heap("-XX:InitiatingHeapOccupancyPercent=0 -XX:MaxGCPauseMillis=0.05 -XX:ParallelGCThreads=1");
  }

  // So that one has begun and ended since the call.
  static void run_two_concurrent_collections() {
    for (const std::size_t before = stats().concurrent_collections;
         stats().concurrent_collections < before + 2;)
      collect_while_idle(std::chrono::milliseconds(10));
    await_cleanup();
  }
};

TEST_F(RestingStack, ARootFarAboveThatIsSetOrMadeKeepsItsYoungObject) {
  start_heap();
  Root<Mortal> set;
  std::optional<Root<Mortal>> made;
  far_below([&] {
    settle_down();
    set = make<Mortal>(deaths);
    made.emplace(make<Mortal>(deaths));
    for (int round = 0; round < 3; ++round) EXPECT_EQ(deaths_after_young(), 0);
    set = nullptr;
    EXPECT_EQ(deaths_after_young(), 1);
  });
}

TEST_F(RestingStack, ARootThatIsSetAfterALongReturnKeepsItsYoungObject) {
  start_heap();
  Root<Mortal> root;
  far_below(settle_down);
  root = make<Mortal>(deaths);
  far_below([&] {
    settle_down();
    EXPECT_EQ(deaths_after_young(), 0);
  });
}

TEST_F(RestingStack, AWeakRootFarAboveIsCleared) {
  start_marking_heap();
  Root old = make<Node>();
  const WeakRoot<Node> to_old = old;
  WeakRoot<Node> to_young;
  collect();
  far_below([&] {
    settle_down();
    to_young = make<Node>();
    collect_young();
    EXPECT_TRUE(to_young.expired());
    old = nullptr;
    run_two_concurrent_collections();
    EXPECT_TRUE(to_old.expired());
  });
}

TEST_F(RestingStack, AnObjectWhoseConstructorIsFarAboveStaysWhole) {
  struct Slow {
    explicit Slow(Counter& deaths) : first(make<Mortal>(deaths)) {
      collect();
      far_below(settle_down);
      second = make<Mortal>(deaths);
      far_below(settle_down);
    }
    ~Slow() { first = nullptr; }

    Field<Mortal> first;
    Field<Mortal> second;
    TENURE_FIELDS(first, second)
  };
  start_heap();
  const Root slow = make<Slow>(deaths);
  EXPECT_TRUE(slow->first && slow->second);
  EXPECT_EQ(deaths_after_full(), 0);
}

TEST_F(RestingStack, AConcurrentCollectionSeesEveryFiberAndEveryDepth) {
  start_marking_heap();
  constexpr int count = 200;
  const Root far_above = make<Mortal>(deaths);
  std::vector<Root<Mortal>*> on_fibers;
  std::list<Fiber> fibers;
  for (int index = 0; index < count; ++index) {
    fibers
        .emplace_back([&](Fiber& self) {
          Root mortal = make<Mortal>(deaths);
          on_fibers.push_back(&mortal);
          self.yield();
        })
        .resume();
  }
  collect();
  far_below([&] {
    settle_down();
    // Each object hops to a fiber that the marking may have seen already.
    for (const std::size_t before = stats().concurrent_collections;
         stats().concurrent_collections < before + 2;) {
      for (std::size_t index = 0; index < count; index += 50)
        std::swap(*on_fibers[index], *on_fibers[index + 1]);
      collect_while_idle(std::chrono::microseconds(200));
    }
    run_two_concurrent_collections();
  });
  EXPECT_EQ(deaths, 0);
  for (const Fiber& fiber : fibers) fiber.resume();
  EXPECT_EQ(deaths_after_full(), count);
}

TEST_F(RestingStack, ARootOnASuspendedFiberThatIsSetFromOutsideKeepsItsYoungObject) {
  start_heap();
  Root<Mortal>* on_fiber = nullptr;
  const Fiber fiber([&](Fiber& self) {
    Root<Mortal> mortal;
    on_fiber = &mortal;
    self.yield();
  });
  fiber.resume();
  settle_down();
  *on_fiber = make<Mortal>(deaths);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(deaths_after_young(), 0);
  fiber.resume();
  EXPECT_EQ(deaths_after_young(), 1);
}

}  // namespace
}  // namespace tenure::test
