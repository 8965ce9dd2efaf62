#include <atomic>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "inspect/app.hpp"
#include "support/heap_fixture.hpp"
#include "support/process.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

using app::Dialog;
using app::form;
using app::Screen;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Watching : public HeapTest {
 protected:
  void start(const std::string& flags = "") {
    start_heap(flags);
    form = make<app::Form>();
  }

  void leak_screen(const std::string& name) {
    const Root screen = make<Screen>();
    form->listeners.push_back(screen);
    watcher->watch(screen, name);
  }

  static std::vector<std::string> names_of(const std::vector<Leak>& leaks) {
    std::vector<std::string> names;
    for (const Leak& leak : leaks) names.push_back(leak.name);
    return names;
  }

  std::vector<std::string> reported_after(void (*collection)()) {
    collection();
    await_cleanup();
    return names_of(reported);
  }

  std::vector<Leak> reported;
  std::optional<LeakWatcher> watcher{std::in_place, [this](const Leak& leak) { reported.push_back(leak); }};
};

TEST_F(Watching, ReportsOnceWhatOutlivesAFullCollection) {
  start();
  watcher->watch(make<Screen>(), "closed properly");
  leak_screen("settings");
  EXPECT_THAT(reported_after(collect_young), IsEmpty());
  ASSERT_THAT(reported_after(collect), ElementsAre("settings"));
  EXPECT_EQ(reported[0].path,
            "app::Screen is strongly reachable:\n"
            "  the global Root app::form\n"
            "  -> app::Form.listeners[0]\n"
            "  -> app::Screen\n");
  EXPECT_THAT(reported_after(collect), ElementsAre("settings"));
}

TEST_F(Watching, KeepsNothingAlive) {
  start();
  watcher->watch(make<Mortal>(deaths), "mortal");
  EXPECT_EQ(deaths_after_young(), 1);
  EXPECT_THAT(reported_after(collect), IsEmpty());
}

TEST_F(Watching, ASoftlyReachableObjectIsNoLeakUntilItIsHeldStrongly) {
  start();
  const Root cache = make<SoftReference<Screen>>(make<Screen>());
  watcher->watch(cache->get(), "cached");
  EXPECT_THAT(reported_after(collect), IsEmpty());
  form->screen = cache->get();
  EXPECT_THAT(reported_after(collect), ElementsAre("cached"));
}

TEST_F(Watching, WhatAwaitsItsFinalizerIsNoLeak) {
  struct Finalized : Finalizable {
    void finalize() {}
  };
  start();
  watcher->watch(make<Finalized>(), "finalized");
  EXPECT_THAT(reported_after(collect), IsEmpty());
}

TEST_F(Watching, WhatADeadOwnerStillHoldsIsNoLeakButACycleIs) {
  start();
  {
    const Root parent = make<Dialog>();
    parent->children.push_back(make<Dialog>());
    watcher->watch(parent->children[0], "child");
    const Root cyclic = make<Dialog>();
    cyclic->on_close = [cyclic] {};
    watcher->watch(cyclic, "cyclic");
  }
  ASSERT_THAT(reported_after(collect), ElementsAre("cyclic"));
  EXPECT_THAT(reported[0].path, HasSubstr("owned by app::Dialog"));
}

// Holds up the cleanup thread, inside the program's code.
struct Holdup {
  void hold() {
    begun.open();
    released.wait();
  }

  Gate begun, released;
};

TEST_F(Watching, WhatAnOwnerInItsFinalizerHoldsIsNoLeak) {
  struct Slow : Finalizable {
    explicit Slow(Holdup& holdup) : holdup(&holdup) {}
    void finalize() { holdup->hold(); }
    Holdup* holdup;
    std::vector<Root<Screen>> screens{make<Screen>()};
  };
  start();
  Holdup holdup;
  watcher->watch(make<Slow>(holdup)->screens[0], "about to go");
  collect();
  holdup.begun.wait();
  EXPECT_THAT(names_of(watcher->check()), IsEmpty());
  holdup.released.open();
  await_cleanup();
}

TEST_F(Watching, WhatARunningDestructorStillOwnsIsNoLeak) {
  struct Slow {
    explicit Slow(Holdup& holdup) : holdup(&holdup) {}
    ~Slow() { holdup->hold(); }
    Holdup* holdup;
    std::vector<Root<Screen>> screens{make<Screen>()};
  };
  start();
  Holdup holdup;
  watcher->watch(make<Slow>(holdup)->screens[0], "about to go");
  collect();
  holdup.begun.wait();
  EXPECT_THAT(names_of(watcher->check()), IsEmpty());
  holdup.released.open();
  await_cleanup();
}

TEST_F(Watching, WhatAnOwnerThatAwaitsItsFinalizerHoldsIsNoLeak) {
  struct Owner : Finalizable {
    void finalize() {}
    std::vector<Root<Screen>> screens{make<Screen>()};
  };
  start();
  watcher->watch(make<Owner>()->screens[0], "about to go");
  EXPECT_THAT(names_of(watcher->check()), IsEmpty());
}

TEST_F(Watching, ADeadOwnerHidesNoLeakBehindALocalRoot) {
  start();
  const Root local = make<app::Link>();
  local->screen = make<Screen>();
  watcher->watch(local->screen, "leaked");
  make<Dialog>()->on_close = [local] {};
  EXPECT_THAT(names_of(watcher->check()), ElementsAre("leaked"));
}

TEST_F(Watching, CheckReturnsWhatLeaksNowInTheOrderOfWatching) {
  start("-XX:+DisableExplicitGC");
  leak_screen("first");
  leak_screen("second");
  EXPECT_THAT(names_of(watcher->check()), ElementsAre("first", "second"));
  form->listeners.pop_back();
  EXPECT_THAT(names_of(watcher->check()), ElementsAre("first"));
  await_cleanup();
  EXPECT_THAT(reported, IsEmpty());
}

TEST_F(Watching, EachOfManyLeaksHasItsOwnPath) {
  start("-XX:StressInterval=500");
  constexpr std::size_t count = 5000;
  for (std::size_t index = 0; index < count; ++index) leak_screen(std::to_string(index));
  ASSERT_EQ(reported_after(collect).size(), count);
  for (const Leak& leak : reported) ASSERT_THAT(leak.path, HasSubstr("listeners[" + leak.name + "]\n"));
}

TEST_F(Watching, WatchersAreIndependentAndMayOutliveTheHeap) {
  start();
  leak_screen("mine");
  LeakWatcher other;
  EXPECT_THAT(other.check(), IsEmpty());
  await_cleanup();
  EXPECT_THAT(names_of(reported), ElementsAre("mine"));
  end_heap();
  EXPECT_THAT(watcher->check(), IsEmpty());
}

TEST_F(Watching, ADestroyedWatcherReportsNothing) {
  start();
  leak_screen("settings");
  watcher.reset();
  EXPECT_THAT(reported_after(collect), IsEmpty());
}

TEST_F(Watching, ReportsToStderrByDefault) {
  start();
  watcher.emplace();
  leak_screen("a\nname");
  const StderrReader errors;
  reported_after(collect);
  EXPECT_EQ(errors.wait_for_line(), "tenure: 'a\\x0aname' has leaked. app::Screen is strongly reachable:");
}

TEST_F(Watching, RefusesWhatIsNotInTheHeap) {
  start();
  const int local = 0;
  EXPECT_THROW(watcher->watch(&local, "local"), std::invalid_argument);
  EXPECT_THROW(watcher->watch(nullptr, "null"), std::invalid_argument);
}

TEST_F(Watching, EveryInspectionWorksWhileOtherThreadsAllocate) {
  start("-Xmn1m");
  leak_screen("settings");
  const TemporaryDirectory directory;
  std::atomic<bool> is_done = false;
  const auto churn = [&] {
    while (!is_done) {
      const Root dialog = make<Dialog>();
      dialog->children.push_back(make<Dialog>());
      const Root list = make_list(1000);
      EXPECT_THAT(why_alive(list->next), HasSubstr("a Root on the caller's stack"));
      EXPECT_TRUE(is_intact_list(list.get(), 1000));
    }
  };
  const std::array threads{std::jthread(churn), std::jthread(churn)};
  for (int round = 0; round < 10; ++round) {
    EXPECT_THAT(why_alive(form->listeners[0]), HasSubstr("app::Form.listeners[0]"));
    EXPECT_THAT(names_of(watcher->check()), ElementsAre("settings"));
    EXPECT_NO_THROW(dump_heap(directory.path("busy.hprof")));
  }
  is_done = true;
}

}  // namespace
}  // namespace tenure::test
