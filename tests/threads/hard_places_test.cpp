// Threads that a collection finds where their owners are hard to see.
#include <ucontext.h>

#include <array>
#include <atomic>
#include <csignal>
#include <optional>
#include <thread>
#include <utility>

#include "os/sanitizers.hpp"
#include "threads/bystander.hpp"

namespace tenure::test {
namespace {

using HardPlaces = BystanderTest;

struct SlowToCopy {
  SlowToCopy() = default;
  SlowToCopy(const SlowToCopy& /*other*/) { copier->block(); }

  static inline Bystander* copier = nullptr;
};

struct Entry {
  Field<Node> node;
  SlowToCopy rest;
  TENURE_FIELDS(node)
};

// The padding keeps other objects off its card.
struct Slot {
  std::array<char, 1024> before{};
  std::optional<Entry> entry;
  std::array<char, 1024> after{};
  TENURE_FIELDS(entry)
};

TEST_F(HardPlaces, BlockedWhileAnOptionalDoesNotYetAdmitToItsField) {
  const Root slot = make<Slot>();
  collect();
  Root source = make<Entry>();
  source->node = make<Node>();
  const WeakRoot<Node> watched = source->node;
  {
    const Bystander bystander([&](Bystander& self) {
      SlowToCopy::copier = &self;
      slot->entry.emplace(*source);
    });
    collect_young();
    collect_young();
  }
  source = nullptr;
  collect_young();
  EXPECT_FALSE(watched.expired());
}

TEST_F(HardPlaces, LongBlockedWithANullRootThatAnotherThreadSets) {
  Root<Node>* lent = nullptr;
  const Bystander bystander([&](Bystander& self) {
    Root<Node> empty;
    lent = &empty;
    self.block();
  });
  for (int round = 0; round < 3; ++round) collect_young();
  *lent = make<Node>();
  const WeakRoot<Node> watched = *lent;
  collect();
  EXPECT_FALSE(watched.expired());
}

Bystander* sleeper = nullptr;

[[gnu::noinline]] void own_and_switch(WeakRoot<Node>& watched, ucontext_t& back, const ucontext_t& to) {
  const Root owner = make<Node>();
  watched = owner;
  ::swapcontext(&back, &to);
}

TEST_F(HardPlaces, BlockedOnAStackThatIsAnArrayAboveItsRoots) {
  if (os::has_address_sanitizer() || under_thread_sanitizer) GTEST_SKIP() << "the switch is not announced";
  WeakRoot<Node> watched;
  const Bystander bystander([&](Bystander& self) {
    sleeper = &self;
    std::array<char, 64 * kib> stack{};
    ucontext_t back{};
    ucontext_t coroutine{};
    ::getcontext(&coroutine);
    coroutine.uc_stack = {stack.data(), 0, stack.size()};
    coroutine.uc_link = &back;
    ::makecontext(&coroutine, [] { sleeper->block(); }, 0);
    own_and_switch(watched, back, coroutine);
  });
  collect();
  collect();
  EXPECT_FALSE(watched.expired());
}

[[gnu::noinline]] void spin_with_a_moved_field(Node& holder, Bystander& self) {
  Field<Node> moved(std::move(holder.next));
  self.spin();
  holder.next = std::move(moved);
}

TEST_F(HardPlaces, MaskedWithAMovedFieldFarBelowItsLastRoot) {
  const Root holder = make<Node>();
  holder->next = make<Node>();
  const WeakRoot<Node> watched = holder->next;
  const Bystander bystander([&](Bystander& self) {
    mask_every_signal();
    void* const gap = __builtin_alloca(128 * kib);
    asm volatile("" : : "r"(gap) : "memory");
    spin_with_a_moved_field(*holder, self);
    asm volatile("" : : "r"(gap) : "memory");
  });
  collect();
  EXPECT_FALSE(watched.expired());
}

TEST_F(HardPlaces, BlockedOverTheFrameOfAnEarlierSuspendSignal) {
  Root owner = make<Node>();
  const WeakRoot<Node> watched = owner;
  std::atomic<bool> is_spinning = false;
  std::atomic<bool> has_collected = false;
  const std::jthread collector([&] {
    EXPECT_TRUE(eventually([&] { return is_spinning.load(); }));
    collect();
    has_collected = true;
  });
  const Bystander bystander([&](Bystander& self) {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    [[maybe_unused]] const Node* const volatile borrowed = owner.get();
    for (is_spinning = true; !has_collected;) continue;
    void* const unwritten = __builtin_alloca(32 * kib);
    asm volatile("" : : "r"(unwritten) : "memory");
    self.block();
  });
  owner = nullptr;
  collect();
  EXPECT_TRUE(watched.expired());
}

struct Counted {
  std::size_t depth = 0;
  std::array<Field<Node>, 4> items;

  void trace(Tracer& tracer) {
    for (std::size_t index = 0; index < depth; ++index) tracer(items.data()[index]);
  }
};

struct CountedAndMore {
  Counted counted;
  Field<Node> last;
  TENURE_FIELDS(counted, last)
};

// As when a variant's new value has been written, but not yet its index.
TEST_F(HardPlaces, SpinningWhileAHookWouldTakeOtherBitsForItsCount) {
  const Root holder = make<CountedAndMore>();
  holder->last = make<Node>();
  const WeakRoot<Node> watched = holder->last;
  const Bystander bystander([&](Bystander& self) {
    holder->counted.depth = std::size_t{1} << 62;
    self.spin();
    holder->counted.depth = 0;
  });
  collect_young();
  collect();
  EXPECT_FALSE(watched.expired());
}

}  // namespace
}  // namespace tenure::test
