// What a blocked thread merely points at does not live on: the first collection finds it dead.
#include <atomic>
#include <csignal>
#include <variant>

#include "threads/bystander.hpp"
#include "threads/look_alike.hpp"

namespace tenure::test {
namespace {

class ExactBesideABlockedThread : public BystanderTest, public testing::WithParamInterface<bool> {
 protected:
  void expect_death_beside(const Bystander::Work& work) {
    const Bystander bystander(work);
    ASSERT_FALSE(dropped.expired());
    GetParam() ? collect() : collect_young();
    EXPECT_TRUE(dropped.expired());
    EXPECT_TRUE(bystander.has_its_objects());
  }

  // Leaves the object's address and its Field's bits on the stack.
  void drop_and_block(Bystander& self) {
    Root owner = make<Node>();
    dropped = owner;
    [[maybe_unused]] const Node* const volatile address = owner.get();
    [[maybe_unused]] const volatile FieldSizedNumber bits = number_like(owner.get());
    owner = nullptr;
    self.block();
  }

  WeakRoot<Node> dropped;
};

INSTANTIATE_TEST_SUITE_P(In, ExactBesideABlockedThread, testing::Bool(),
                         [](const auto& info) { return info.param ? "Full" : "Young"; });

TEST_P(ExactBesideABlockedThread, WithStaleWordsOnItsStack) {
  expect_death_beside([&](Bystander& self) { drop_and_block(self); });
}

TEST_P(ExactBesideABlockedThread, WithSignalsMasked) {
  expect_death_beside([&](Bystander& self) {
    mask_every_signal();
    drop_and_block(self);
  });
}

// The frame of a handler that has returned stays in the unwritten part of a later buffer.
TEST_P(ExactBesideABlockedThread, ThatOnceHandledASignal) {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESETHAND;
  ASSERT_EQ(::sigaction(SIGUSR2, &action, nullptr), 0);
  expect_death_beside([&](Bystander& self) {
    ::raise(SIGUSR2);
    void* const buffer = __builtin_alloca(32 * kib);
    asm volatile("" : : "r"(buffer) : "memory");
    drop_and_block(self);
  });
}

TEST_P(ExactBesideABlockedThread, WithAStaleValueInAVariant) {
  struct Holder {
    std::variant<FieldSizedNumber, Field<Node>> value;
    TENURE_FIELDS(value)
  };
  expect_death_beside([&](Bystander& self) {
    const Root holder = make<Holder>();
    const Field<Node>& field = holder->value.emplace<Field<Node>>(make<Node>());
    dropped = field;
    holder->value = number_like(field.get());
    self.block();
  });
}

// What an earlier collection learnt of the thread's stack no longer holds.
TEST_P(ExactBesideABlockedThread, ThatHasRunSinceTheLastCollection) {
  Semaphore may_drop;
  std::atomic<pid_t> has_dropped = 0;
  const Bystander bystander([&](Bystander& self) {
    Root owner = make<Node>();
    dropped = owner;
    self.announce_blocking();
    may_drop.wait();
    owner = nullptr;
    has_dropped = ::gettid();
    self.block();
  });
  collect_young();
  EXPECT_FALSE(dropped.expired());
  may_drop.post();
  ASSERT_TRUE(eventually([&] { return has_dropped != 0 && is_asleep(has_dropped); }));
  GetParam() ? collect() : collect_young();
  EXPECT_TRUE(dropped.expired());
}

}  // namespace
}  // namespace tenure::test
