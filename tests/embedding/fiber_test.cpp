// Fibers, coroutines and longjmp.
#include <sys/mman.h>

#include <array>
#include <coroutine>
#include <csetjmp>
#include <exception>
#include <functional>
#include <list>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "embedding/fiber.hpp"
#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using Fibers = HeapTest;

TEST_F(Fibers, AThousandHoldTheOnlyOwners) {
  start_heap("-XX:StressInterval=1000");
  int intact = 0;
  std::list<Fiber> fibers;
  for (int count = 0; count < 1000; ++count) {
    fibers
        .emplace_back([&](Fiber& self) {
          const Root mortal = make<Mortal>(deaths);
          const Root list = make_list(10);
          const int& second_value = list->next->value;
          self.yield();
          intact += is_intact_list(list.get(), 10) && &second_value == &list->next->value ? 1 : 0;
        })
        .resume();
  }
  collect_and_reuse();
  EXPECT_EQ(deaths_after_full(), 0);
  for (const Fiber& fiber : fibers) fiber.resume();
  EXPECT_EQ(intact, 1000);
  EXPECT_EQ(deaths_after_full(), 1000);
}

// As when the suspend signal parks a thread at the system call in swapcontext.
TEST_F(Fibers, OneThatIsStoppedInMidSwitchKeepsItsRoots) {
  start_heap();
  Fiber([&](Fiber& self) {
    const Root mortal = make<Mortal>(deaths);
    {
      const FiberSwitch leaving;
      context_stall(self.context, [] { collect(); });
    }
    EXPECT_EQ(deaths_after_full(), 0);
  }).resume();
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Fibers, ACollectionOnOneSeesEveryStackBelowIt) {
  start_heap(poisoning);
  const Root on_thread = make_list(10);
  Fiber([](Fiber&) {
    const Root on_outer = make_list(20);
    Fiber([](Fiber&) {
      const Root on_inner = make_list(30);
      collect_and_reuse();
      EXPECT_TRUE(is_intact_list(on_inner.get(), 30));
    }).resume();
    EXPECT_TRUE(is_intact_list(on_outer.get(), 20));
  }).resume();
  EXPECT_EQ(stats().full_collections, 1U);
  EXPECT_TRUE(is_intact_list(on_thread.get(), 10));
}

TEST_F(Fibers, OneMayBlockWhileAnotherThreadCollects) {
  start_heap(poisoning);
  const Root on_thread = make_list(10);
  Fiber([](Fiber&) {
    const Root list = make_list(20);
    on_another_thread(collect_and_reuse);
    EXPECT_TRUE(is_intact_list(list.get(), 20));
  }).resume();
  EXPECT_TRUE(is_intact_list(on_thread.get(), 10));
}

// The body allocates inline on both sides of the switch, where an optimiser might keep the address of the
// first thread's allocation buffer.
TEST_F(Fibers, OneMayResumeOnAnotherThread) {
  start_heap();
  constexpr int length = 20;
  bool has_finished = false;
  const Fiber fiber([&](Fiber& self) {
    const Root mortal = make<Mortal>(deaths);
    const WeakRoot<Mortal> watcher(mortal);
    Root<Node> list;
    for (int value = length - 1; value >= 0; --value) {
      const Root before = make<Node>();
      list = make<Node>(value, list.get());
      EXPECT_LT(hide(before.get()) - hide(list.get()), kib) << "both come from this thread's buffer";
      self.yield();
    }
    EXPECT_TRUE(is_intact_list(list.get(), length));
    EXPECT_EQ(watcher.lock(), mortal);
    has_finished = true;
  });
  for (int turn = 0; turn <= length; ++turn) {
    turn % 2 == 0 ? fiber.resume() : on_another_thread([&] { fiber.resume(); });
    if (turn % 4 == 1) collect_and_reuse();
  }
  EXPECT_TRUE(has_finished);
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Fibers, OneThatIsDroppedWithoutUnwindingStopsOwning) {
  start_heap(poisoning);
  const Root survivor = make_list(3);
  {
    const Fiber fiber([&](Fiber& self) {
      const Root mortal = make<Mortal>(deaths);
      const Pin<Mortal> pinned(make<Mortal>(deaths));
      const WeakRoot<Node> watcher(survivor->next);
      self.yield();
    });
    fiber.resume();
    EXPECT_EQ(deaths_after_full(), 0);
  }
  EXPECT_EQ(deaths_after_full(), 2);
  collect_and_reuse();  // the WeakRoot's memory is unmapped
  EXPECT_TRUE(is_intact_list(survivor.get(), 3));
}

TEST_F(Fibers, RootsOnASuspendedOneReadNullAfterTheHeapEnds) {
  start_heap();
  bool is_null = false;
  const Fiber fiber([&](Fiber& self) {
    const Root mortal = make<Mortal>(deaths);
    self.yield();
    is_null = !mortal;
  });
  fiber.resume();
  end_heap();
  EXPECT_EQ(deaths, 1);
  fiber.resume();
  EXPECT_TRUE(is_null);
}

TEST_F(Fibers, AnUnregisteredStackIsAClearError) {
  start_heap();
  Fiber fiber([](Fiber&) { make<Node>(); });
  fiber.registration.reset();
  EXPECT_DEATH(fiber.resume(), "unknown stack.*tenure::FiberStack");
}

TEST_F(Fibers, AnUnannouncedSwitchIsAClearError) {
  start_heap();
  const Fiber fiber([](Fiber&) { collect(); });
  EXPECT_DEATH(context_enter(fiber.context), "unannounced.*tenure::FiberSwitch");
}

TEST_F(Fibers, OneThatIsLeftUnannouncedIsNamedAndItsRootsStillOwn) {
  if (under_address_sanitizer) GTEST_SKIP() << "Only the announcement tells where the fiber's fake stack is";
  start_heap(poisoning);
  bool is_intact = false;
  const Fiber fiber([&](Fiber& self) {
    const Root list = make_list(10);
    context_leave(self.context);
    is_intact = is_intact_list(list.get(), 10);
  });
  fiber.resume();
  testing::internal::CaptureStderr();
  collect_and_reuse();
  const std::string warnings = testing::internal::GetCapturedStderr();
  EXPECT_TRUE(warnings.find("was left unannounced") != std::string::npos) << warnings;
  EXPECT_EQ(warnings.find('\n'), warnings.size() - 1);
  fiber.resume();
  EXPECT_TRUE(is_intact);
}

TEST_F(Fibers, OneThatHasEndedIsNotScannedBelowWhereItRan) {
  start_heap("-XX:+ConservativeStacks");
  const Fiber fiber([](Fiber&) { make_list(10); });
  fiber.resume();
  void* const depths =
      reinterpret_cast<void*>(detail::align_up(detail::address_of(context_stack(fiber.context)), 64 * kib));
  ASSERT_EQ(::mprotect(depths, 4 * kib, PROT_NONE), 0);
  collect_and_reuse();
  EXPECT_EQ(::mprotect(depths, 4 * kib, PROT_READ | PROT_WRITE), 0);
}

// By then AddressSanitizer has unmapped its fake stack.
TEST_F(Fibers, OneThatAnnouncedItsLastSwitchCanStillBeScanned) {
  start_heap();
  alignas(FiberSwitch) std::array<std::byte, sizeof(FiberSwitch)> never_resumed{};
  const Fiber fiber([&](Fiber&) {
    make<Mortal>(deaths);
    new (never_resumed.data()) FiberSwitch;
  });
  fiber.resume();
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Fibers, OneThatADestructorRunsIsScannedFromWhereItStands) {
  struct Host {
    ~Host() {
      Fiber([](Fiber&) {
        const Root list = make_list(10);
        collect_and_reuse();
        EXPECT_TRUE(is_intact_list(list.get(), 10));
      }).resume();
    }
  };
  start_heap(poisoning);
  make<Host>();
  testing::internal::CaptureStderr();
  collect();
  await_cleanup();
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("unannounced"), std::string::npos);
  EXPECT_EQ(stats().full_collections, 2U);
}

TEST_F(Fibers, EmptyAndOverlappingStacksAreRefused) {
  const Fiber fiber([](Fiber&) {});
  EXPECT_THROW(FiberStack(nullptr, kib), std::invalid_argument);
  EXPECT_THROW(FiberStack(context_stack(fiber.context), kib), std::invalid_argument);
}

// Runs up to its first co_await at once.
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };

  std::coroutine_handle<> handle;
};

Task hold_objects(Root<Node> argument, Counter& deaths, int& intact) {
  const Root mortal = make<Mortal>(deaths);
  const Root list = make_list(10);
  const Pin<Node> pinned(make<Node>(7));
  const int& value = pinned->value;
  co_await std::suspend_always();
  intact += is_intact_list(argument.get(), 3) && is_intact_list(list.get(), 10) && value == 7 ? 1 : 0;
}

using Coroutines = HeapTest;

TEST_F(Coroutines, AThousandSuspendedOnesHoldTheOnlyOwners) {
  start_heap("-XX:StressInterval=1000");
  int intact = 0;
  std::vector<Task> tasks(1000);
  on_another_thread([&] {
    for (Task& task : tasks) task = hold_objects(make_list(3), deaths, intact);
  });
  collect_and_reuse();
  EXPECT_EQ(deaths_after_full(), 0);
  for (const Task& task : tasks) task.handle.resume();
  EXPECT_EQ(intact, 1000);
  EXPECT_EQ(deaths_after_full(), 1000);
}

TEST_F(Coroutines, DestroyingASuspendedOneDropsItsOwners) {
  start_heap();
  int intact = 0;
  hold_objects(make_list(3), deaths, intact).handle.destroy();
  EXPECT_EQ(deaths_after_full(), 1);
}

std::jmp_buf handler;

[[gnu::noinline]] void jump_past_roots(int depth, Counter& deaths) {
  const Root mortal = make<Mortal>(deaths);
  const Root list = make_list(3);
  const Pin<Node> pinned(make<Node>());
  const WeakRoot watcher(list->next);
  if (depth == 0) std::longjmp(handler, 1);
  if (depth > 0) jump_past_roots(depth - 1, deaths);
}

[[gnu::noinline]] void catch_jump(Counter& deaths) {
  if (setjmp(handler) == 0) jump_past_roots(10, deaths);
}

// Collects while the skipped frames hold other data: addresses that a forgotten Root would have updated.
// AddressSanitizer would put the array elsewhere.
[[gnu::noinline, gnu::no_sanitize_address]] bool reuses_stack_unharmed(std::uintptr_t pattern) {
  std::array<volatile std::uintptr_t, 4096> words;
  for (volatile std::uintptr_t& word : words) word = pattern;
  collect_and_reuse();
  bool is_unharmed = true;
  for (const volatile std::uintptr_t& word : words) is_unharmed &= word == pattern;
  return is_unharmed;
}

using Longjmp = HeapTest;

TEST_F(Longjmp, PastRootsCorruptsNothing) {
  start_heap("-XX:StressInterval=500");
  const Root survivor = make_list(3);
  for (int round = 1; round <= 3; ++round) {
    catch_jump(deaths);
    collect_and_reuse();  // with the skipped Roots still in memory
    EXPECT_TRUE(reuses_stack_unharmed(~hide(make<Node>().get())));
    EXPECT_TRUE(is_intact_list(survivor.get(), 3));
  }
}

struct Unfinished {
  Unfinished(Box<Unfinished>& box, void (*leave)()) : list(make_list(3)) {
    box.content = this;
    leave();
  }

  Field<Node> list;
  int number = 7;
  void trace(Tracer& tracer) const { tracer(list); }
};

TEST_F(Longjmp, AnObjectWhoseConstructorNeverReturnedHasNullFieldsRatherThanDanglingOnes) {
  start_heap(poisoning);
  const std::array<void (*)(), 2> ways_to_leave{[] { std::longjmp(handler, 1); },
                                                [] { throw std::runtime_error("halfway"); }};
  for (const auto collection : {collect_young, collect}) {
    for (const auto leave : ways_to_leave) {
      const Root box = make<Box<Unfinished>>();
      on_another_thread([&] {
        make<Node>();  // a stale pointer to the start of a region pins what comes first
        if (setjmp(handler) == 0) {
          EXPECT_THROW(make<Unfinished>(*box, leave), std::runtime_error);
        }
      });
      collection();
      EXPECT_EQ(box->content->list, nullptr);
      EXPECT_EQ(box->content->number, 7);
      collect_and_reuse();
    }
  }
}

TEST_F(Longjmp, AnObjectWhoseConstructorNeverReturnedIsNotDestroyed) {
  struct Jumper : Mortal {
    Jumper(Counter& deaths, bool jumps) : Mortal(deaths) {
      if (jumps) std::longjmp(handler, 1);
    }
  };
  start_heap();
  on_another_thread([&] {
    make<Jumper>(deaths, false);  // a type's first instance is watched anyway
    if (setjmp(handler) == 0) make<Jumper>(deaths, true);
  });
  end_heap();
  EXPECT_EQ(deaths, 1);
}

TEST_F(Longjmp, SkippedRootsStopOwningOnceTheirFramesAreReused) {
  start_heap();
  catch_jump(deaths);
  EXPECT_TRUE(reuses_stack_unharmed(0));
  EXPECT_EQ(deaths_after_full(), 11);
}

}  // namespace
}  // namespace tenure::test
