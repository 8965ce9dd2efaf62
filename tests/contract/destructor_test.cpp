// A destructor runs once, on a cleanup thread, with its Fields already null.
#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Destructors : public HeapTest {
  void SetUp() override { start_heap(); }
};

struct LastWill {
  explicit LastWill(std::function<void(LastWill&)> will) : will(std::move(will)) {}
  ~LastWill() noexcept(false) { will(*this); }

  std::function<void(LastWill&)> will;
  Field<Node> list = make_list(3);
  AtomicField<Node> atomic = make_list(3);
  TENURE_FIELDS(list, atomic)
};

TEST_F(Destructors, RunOnceEach) {
  for (int count = 0; count < 10'000; ++count) make<Mortal>(deaths);
  collect_young();
  collect();
  collect_young();
  EXPECT_EQ(deaths_after_full(), 10'000);
  end_heap();
  EXPECT_EQ(deaths, 10'000);
}

struct Hollow {
  virtual ~Hollow() = default;
  Field<Hollow> next;
  TENURE_FIELDS(next)
};

struct Tallied : Hollow {
  explicit Tallied(std::atomic<int>& count) : count(count) {}
  ~Tallied() override { ++count; }
  std::atomic<int>& count;
};

TEST_F(Destructors, AnEmptyOneCostsNoSecondCollection) {
#ifndef __OPTIMIZE__
  GTEST_SKIP() << "Only the optimiser leaves a function empty";
#endif
  if (under_a_sanitizer) GTEST_SKIP() << "The sanitizer adds code to every function";
  for (int count = 0; count < 10'000; ++count) make<Hollow>();
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

TEST_F(Destructors, OneThatOverridesAnEmptyOneRuns) {
  std::atomic<int> count = 0;
  for (int round = 0; round < 1000; ++round) make<Hollow>()->next = make<Tallied>(count);
  collect();
  await_cleanup();
  EXPECT_EQ(count, 1000);
}

TEST_F(Destructors, AnEmptyOneStillKeepsItsObjectInPlace) {
  make<Hollow>();
  const Root hollow = make<Hollow>();
  const std::string address = testing::PrintToString(hollow.get());
  collect_young();
  collect();
  EXPECT_EQ(testing::PrintToString(hollow.get()), address);
}

TEST_F(Destructors, SeeTheirFieldsNull) {
  const Root survivor = make<Node>();
  make<LastWill>([&](LastWill& self) {
    EXPECT_EQ(self.list, nullptr);
    EXPECT_EQ(self.atomic.load(), nullptr);
    ++deaths;
  })->list = survivor;
  EXPECT_EQ(deaths_after_young(), 1);
}

TEST_F(Destructors, OfTheWholeObjectRunThoughOnlyABaseWasOwned) {
  struct Base {
    int value = 0;
  };
  struct Derived : Mortal, Base {
    using Mortal::Mortal;
  };
  Root<Base> owner = make<Derived>(deaths);
  EXPECT_EQ(deaths_after_full(), 0);
  owner = nullptr;
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Destructors, RunForObjectsOfEverySize) {
  struct Element {
    ~Element() { *deaths += 1; }
    Counter* deaths = nullptr;
  };
  int elements = 0;
  for (const int length : {1, 1000, 10'000, 200'000}) {
    const Root array = make_array<Element>(length);
    for (Element& element : *array) element.deaths = &deaths;
    elements += length;
  }
  EXPECT_EQ(deaths_after_full(), elements);
  collect_young();
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

// On the allocating thread, or inside a pause, the destructor would wait for the lock for ever.
TEST_F(Destructors, NeverRunOnAThreadThatAllocatesOrInsideAPause) {
  std::mutex mutex;
  std::thread::id destroyer;
  {
    const std::lock_guard lock(mutex);
    make<LastWill>([&](LastWill&) {
      const std::lock_guard same_lock(mutex);
      destroyer = std::this_thread::get_id();
    });
    while (stats().young_collections < 3) make_garbage(mib);
    collect();
  }
  await_cleanup();
  EXPECT_NE(destroyer, std::thread::id());
  EXPECT_NE(destroyer, std::this_thread::get_id());
}

TEST_F(Destructors, MayAllocateAndCollect) {
  Root<Node> bequest;
  make<LastWill>([&](LastWill& self) {
    self.list = make_list(10);
    collect_and_reuse();
    bequest = self.list;
    make<Mortal>(deaths);
  });
  deaths_after_full();
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_TRUE(is_intact_list(bequest.get(), 10));
}

TEST_F(Destructors, MayAwaitOtherCleanup) {
  make<LastWill>([&](LastWill&) {
    make<Mortal>(deaths);
    EXPECT_EQ(deaths_after_full(), 1);
    ++deaths;
  });
  EXPECT_EQ(deaths_after_full(), 2);
}

TEST_F(Destructors, ReleaseTheRootsThatTheirMembersHold) {
  make<LastWill>([mortal = std::make_shared<Root<Mortal>>(make<Mortal>(deaths))](LastWill&) {});
  EXPECT_EQ(deaths_after_full(), 0);
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Destructors, AnExceptionIsPrintedAndLaterWorkGoesOn) {
  const StderrReader errors;
  make<LastWill>([](LastWill&) { throw std::runtime_error("contested"); });
  collect();
  make<Mortal>(deaths);
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_THAT(errors.wait_for_line(), AllOf(HasSubstr("LastWill"), HasSubstr("contested")));
}

TEST_F(Destructors, AStuckOneIsNamedAndTheRestGoOn) {
  const StderrReader errors;
  Gate release;
  Gate later_one_ran;
  make<LastWill>([&](LastWill&) {
    release.wait();
    ++deaths;
  });
  collect();
  make<LastWill>([&](LastWill&) { later_one_ran.open(); });
  collect();
  later_one_ran.wait();
  EXPECT_THAT(errors.wait_for_line(), AllOf(HasSubstr("destructor of"), HasSubstr("LastWill")));

  release.open();
  await_cleanup();
  EXPECT_EQ(deaths, 1);
}

TEST_F(Destructors, AllocationWaitsForThemRatherThanRunOut) {
  struct Bulky : Mortal {
    using Mortal::Mortal;
    std::array<char, 3 * mib> bytes;
  };
  for (int count = 0; count < 50; ++count) make<Bulky>(deaths);
  EXPECT_EQ(deaths_after_full(), 50);
}

// Thousands of objects that die in one collection.
class ManyDestructors : public Destructors {
 protected:
  static constexpr int count = 5000;
  static constexpr int middle = 2345;

  struct Member {
    Member(ManyDestructors& test, int index) : test(&test), index(index) {}
    ~Member() noexcept(false) {
      ++test->runs[index];
      test->will(++test->begun);
      ++test->deaths;
    }

    ManyDestructors* test;
    int index;
  };

  void TearDown() override { end_heap(); }

  // Each destructor calls `each` with its turn, from 1 to `count`.
  void doom_all(std::function<void(int)> each) {
    will = std::move(each);
    on_another_thread([&] {
      std::vector<Root<Member>> members(count);
      for (int index = 0; index < count; ++index) members[index] = make<Member>(*this, index);
    });
    collect();
  }

  void doom_all_and_at(int chosen, const std::function<void()>& act) {
    doom_all([=](int turn) {
      if (turn == chosen) act();
    });
  }

  void expect_each_to_run_once() {
    await_cleanup();
    EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), count);
  }

  std::function<void(int)> will;
  std::array<Counter, count> runs{};
  Counter begun = 0;
  Gate reached;
  Gate release;
};

TEST_F(ManyDestructors, AStuckOneIsNamedAndTheRestGoOn) {
  const StderrReader errors;
  doom_all([&](int turn) {
    if (turn == middle) release.wait();
    if (turn == count) reached.open();
  });
  reached.wait();
  EXPECT_THAT(errors.wait_for_line(), AllOf(HasSubstr("destructor of"), HasSubstr("Member")));
  collect_and_reuse();

  release.open();
  expect_each_to_run_once();
  EXPECT_EQ(deaths, count);
}

TEST_F(ManyDestructors, AnyOfThemMayAwaitTheRest) {
  for (const int chosen : {1, middle, count - 1, count}) {
    begun = deaths = 0;
    std::ranges::fill(runs, 0);
    doom_all_and_at(chosen, [&] {
      await_cleanup();
      EXPECT_EQ(deaths, count - 1);
    });
    expect_each_to_run_once();
    EXPECT_EQ(deaths, count);
  }
}

TEST_F(ManyDestructors, SeveralMayAwaitAtOnce) {
  doom_all([&](int turn) {
    if (turn % 500 != 0) return;
    await_cleanup();
    EXPECT_EQ(begun, count);
  });
  expect_each_to_run_once();
  EXPECT_EQ(deaths, count);
}

TEST_F(ManyDestructors, CollectionsMeanwhileFreeTheFinishedAndAddMore) {
  Counter later_deaths = 0;
  doom_all([&](int turn) {
    if (turn % 1000 != 1) return;
    on_another_thread([&] {
      for (int index = 0; index < 1000; ++index) make<Mortal>(later_deaths);
    });
    collect_and_reuse();
  });
  expect_each_to_run_once();
  EXPECT_EQ(deaths_after_full(), count);
  EXPECT_EQ(later_deaths, count);
}

TEST_F(ManyDestructors, AnExceptionSkipsNoOther) {
  const StderrReader errors;
  doom_all_and_at(middle, [] { throw std::runtime_error("contested"); });
  expect_each_to_run_once();
  EXPECT_THAT(errors.wait_for_line(), AllOf(HasSubstr("Member"), HasSubstr("contested")));
}

TEST_F(ManyDestructors, ThoseNotBegunAtAForkRunInTheChildToo) {
  doom_all_and_at(middle, [&] {
    reached.open();
    release.wait();
  });
  reached.wait();
  expect_success_after_fork([&] {
    expect_each_to_run_once();
    EXPECT_EQ(deaths, count - 1);
  });
  release.open();
  expect_each_to_run_once();
}

}  // namespace
}  // namespace tenure::test
