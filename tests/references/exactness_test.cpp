// Only Roots own, so whatever an optimiser leaves in registers and on the stack keeps nothing alive.
// This file is also built at -O3.
#include <utility>

#include <gtest/gtest.h>
#include <tenure/tenure.hpp>

namespace tenure {
namespace {

struct Counted {
  int value;
};

// Each of these uses an object, lets go of its last Root in a different way, and returns a reference to it.

Root<WeakReference<Counted>> by_assigning_null(void (*collection)()) {
  Root object = make<Counted>(1);
  Root weak = make<WeakReference<Counted>>(object);
  object->value += weak->get()->value;
  object = nullptr;
  collection();
  return weak;
}

Root<WeakReference<Counted>> by_leaving_a_scope(void (*collection)()) {
  Root<WeakReference<Counted>> weak;
  {
    Root object = make<Counted>(1);
    const Root moved = std::move(object);
    weak = make<WeakReference<Counted>>(moved);
  }
  collection();
  return weak;
}

Root<WeakReference<Counted>> with_its_address_still_on_the_stack(void (*collection)()) {
  Root object = make<Counted>(1);
  Root weak = make<WeakReference<Counted>>(object);
  const Counted* volatile borrowed = object.get();
  object.reset();
  collection();
  EXPECT_NE(borrowed, nullptr);
  return weak;
}

void expect_cleared_every_time(void (*collection)()) {
  const Heap heap(Options::parse("-Xmx8m"));
  for (const auto drop_and_collect :
       {by_assigning_null, by_leaving_a_scope, with_its_address_still_on_the_stack}) {
    int cleared = 0;
    for (int round = 0; round < 1000; ++round) cleared += drop_and_collect(collection)->get() ? 0 : 1;
    EXPECT_EQ(cleared, 1000);
  }
}

TEST(Exactness, AYoungCollectionClearsAThousandTimesOutOfAThousand) {
  expect_cleared_every_time(collect_young);
}

TEST(Exactness, AFullCollectionClearsAThousandTimesOutOfAThousand) { expect_cleared_every_time(collect); }

// ref/ReachabilityFenceTest. Unlike in Java, the object cannot die early without the fence either.
TEST(Exactness, ARootOwnsPastItsLastUse) {
  const Heap heap(Options::parse("-Xmx8m"));
  const Root fenced = make<Counted>(1);
  const Root unfenced = make<Counted>(2);
  const WeakRoot to_fenced = fenced;
  const WeakRoot to_unfenced = unfenced;
  collect_young();
  collect();
  EXPECT_FALSE(to_fenced.expired());
  EXPECT_FALSE(to_unfenced.expired());
  reachability_fence(fenced);
}

}  // namespace
}  // namespace tenure
