#include <pthread.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "embedding/fiber.hpp"
#include "inspect/app.hpp"
#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace app {

struct Hooked {
  void trace(tenure::Tracer& tracer) { tracer(screen); }
  long tag = 0;
  Field<Screen> screen;
};

struct Asking {
  Asking(const tenure::Root<Screen>& given, std::string& answer) : screen(given) {
    answer = tenure::why_alive(given);
  }
  Field<Screen> screen;
  TENURE_FIELDS(screen)
};

static std::array<tenure::Root<Screen>, 3> unexported;

}  // namespace app

namespace tenure::test {
namespace {

using app::Dialog;
using app::form;
using app::Link;
using app::links;
using app::Screen;
using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string cycle_advice = "A Root in memory that a managed object owns is still a root";

class WhyAlive : public HeapTest {
 protected:
  void SetUp() override {
    start_heap();
    form = make<app::Form>();
  }

  static std::string path_through(const std::string& step) {
    return "app::Screen is strongly reachable:\n  the global Root app::form\n  -> " + step +
           "\n  -> app::Screen\n";
  }
};

void push_links(int count) {
  while (count-- > 0) links = make<Link>(links);
}

TEST_F(WhyAlive, NamesTheRootEachFieldAndTheObject) {
  const Root screen = make<Screen>();
  links = make<Link>(nullptr, screen);
  push_links(1);
  const std::string expected =
      "app::Screen is strongly reachable:\n"
      "  the global Root app::links\n"
      "  -> app::Link.next\n"
      "  -> app::Link.screen\n"
      "  -> app::Screen\n";
  EXPECT_EQ(why_alive(screen), expected);
  EXPECT_EQ(why_alive(&screen->redraws), expected);
  EXPECT_EQ(stats().young_collections + stats().full_collections, 0U);
  collect_and_reuse();
  EXPECT_EQ(why_alive(links->next->screen), expected);
}

TEST_F(WhyAlive, TakesTheShortestStrongPath) {
  const Root screen = make<Screen>();
  links = make<Link>(nullptr, screen);
  push_links(5);
  form->next = make<Link>(nullptr, screen);
  form->last_shown = screen;
  EXPECT_EQ(why_alive(screen), path_through("app::Form.next\n  -> app::Link.screen"));
}

TEST_F(WhyAlive, SpellsEachMemberAsTheSourceDoes) {
  const Root screen = make<Screen>();
  const auto expect_step = [&](const std::string& step) {
    EXPECT_EQ(why_alive(screen), path_through(step));
    form = make<app::Form>();
  };
  form->screen = screen;
  expect_step("app::Form.screen");
  form->rows[2].label = screen;
  expect_step("app::Form.rows[2].label");
  form->pair.second = screen;
  expect_step("app::Form.pair.second");
  form->maybe.emplace(screen);
  expect_step("app::Form.maybe");
  form->listeners.resize(3);
  form->listeners.push_back(screen);
  expect_step("app::Form.listeners[3]");
  form->table.resize(2);
  form->table[1].icon = screen;
  expect_step("app::Form.table[1].icon");
  form->by_id[7] = screen;
  expect_step("app::Form.by_id[0].second");
  form->on_click = closure(&Screen::redraw, screen);
  expect_step("app::Form.on_click.bound[0]");
  form->array = make_array<Field<Screen>>(100'000);
  form->array[99'999] = screen;
  expect_step("app::Form.array[99999]");
}

TEST_F(WhyAlive, GivesTheOffsetOfAFieldThatOnlyAHookKnows) {
  const Root hooked = make<app::Hooked>(0L, make<Screen>());
  EXPECT_THAT(why_alive(hooked->screen), HasSubstr("-> app::Hooked+8\n"));
}

TEST_F(WhyAlive, NamesAStaticAndAPlaceInsideIt) {
  app::unexported[2] = make<Screen>();
  EXPECT_THAT(why_alive(app::unexported[2]), HasSubstr("  the global Root app::unexported+32\n"));
}

TEST_F(WhyAlive, NamesTheKindOfRoot) {
  const Root screen = make<Screen>();
  EXPECT_THAT(why_alive(screen), HasSubstr("  a Root on the caller's stack\n"));
  {
    const auto native = std::make_unique<Root<Screen>>(screen);
    EXPECT_THAT(why_alive(screen),
                AllOf(HasSubstr("  a Root in native memory at 0x"), Not(HasSubstr(cycle_advice))));
  }
  {
    const auto pin = std::make_unique<Pin<Screen>>(screen);
    EXPECT_THAT(why_alive(screen), HasSubstr("  a Pin in native memory at 0x"));
  }
  {
    Screen* slot = screen.get();
    const RootSource source("VM \x1b stack", [&](Tracer& tracer) { tracer.strong(slot); });
    EXPECT_THAT(why_alive(screen), HasSubstr("  the RootSource 'VM \\x1b stack'\n"));
  }
  std::string answer;
  make<app::Asking>(screen, answer);
  EXPECT_THAT(answer, HasSubstr("  the running constructor or destructor of app::Asking\n"));
}

TEST_F(WhyAlive, NamesTheThreadWhoseStackHoldsIt) {
  const Root screen = make<Screen>();
  Gate holds;
  Gate may_end;
  std::thread worker([&] {
    ::pthread_setname_np(::pthread_self(), "worker");
    const Root<Screen> copy = screen.get();
    holds.open();
    may_end.wait();
  });
  holds.wait();
  EXPECT_THAT(why_alive(screen), ContainsRegex("  a Root on the stack of thread [0-9]+ \\(worker\\)\n"));
  may_end.open();
  worker.join();
}

TEST_F(WhyAlive, NamesASuspendedFiber) {
  const Root screen = make<Screen>();
  Fiber fiber([&](const Fiber& self) {
    const Root<Screen> copy = screen.get();
    self.yield();
  });
  fiber.resume();
  EXPECT_THAT(why_alive(screen), HasSubstr("  a Root on the stack of the fiber at 0x"));
  fiber.resume();
}

TEST_F(WhyAlive, ReachesAWeakMapsValueFromItsKey) {
  const Root screen = make<Screen>();
  form->notes = make<WeakMap<Link, Screen>>();
  push_links(1);
  form->notes->put(links, screen);
  EXPECT_EQ(why_alive(screen),
            "app::Screen is strongly reachable:\n"
            "  the global Root app::links\n"
            "  -> app::Link, as a key in app::Form.notes\n"
            "  -> app::Screen\n");
  links = nullptr;
  EXPECT_THAT(why_alive(screen), HasSubstr("the caller's stack"));
}

TEST_F(WhyAlive, ReachesAThreadsValueFromItsThreadLocal) {
  const auto local = std::make_unique<Root<ThreadLocal<Screen>>>(make<ThreadLocal<Screen>>());
  (*local)->set(make<Screen>());
  EXPECT_THAT(why_alive((*local)->get()), HasSubstr("ThreadLocal<app::Screen>, as a thread's value of it\n"));
}

TEST_F(WhyAlive, SaysWhatIsLeftWhenNothingHoldsItStrongly) {
  Root screen = make<Screen>();
  const Screen* const borrowed = screen.get();
  Root soft = make<SoftReference<Screen>>(screen);
  form->last_shown = screen;
  screen = nullptr;
  EXPECT_THAT(why_alive(borrowed), AllOf(StartsWith("app::Screen is only softly reachable:\n"),
                                         HasSubstr("SoftReference<app::Screen>.referent (not strong)\n")));
  soft->clear();
  EXPECT_THAT(why_alive(borrowed), AllOf(StartsWith("app::Screen is only weakly reachable:\n"),
                                         HasSubstr("-> app::Form.last_shown (not strong)\n")));
  form->last_shown.reset();
  EXPECT_EQ(why_alive(borrowed), "app::Screen is unreachable.\n");
}

TEST_F(WhyAlive, PointsOutARootInAVectorThatTheObjectOwns) {
  const Root dialog = make<Dialog>();
  for (int count = 0; count < 100; ++count) dialog->children.push_back(make<Dialog>());
  dialog->children.push_back(dialog);
  EXPECT_THAT(why_alive(dialog), AllOf(HasSubstr(", owned by app::Dialog+0\n"), HasSubstr(cycle_advice),
                                       HasSubstr("write Vector<Field<T>> for std::vector<Root<T>>")));
}

TEST_F(WhyAlive, PointsOutARootThatAMemberFunctionCaptured) {
  const Root dialog = make<Dialog>();
  dialog->on_close = [dialog] { dialog->children.clear(); };
  EXPECT_THAT(why_alive(dialog), AllOf(HasSubstr(", owned by app::Dialog+24\n"), HasSubstr(cycle_advice)));
}

TEST_F(WhyAlive, FollowsAnOwnedRootFromItsOwner) {
  const auto parent = std::make_unique<Root<Dialog>>(make<Dialog>());
  (*parent)->children.push_back(make<Dialog>());
  EXPECT_THAT(why_alive((*parent)->children[0]),
              ContainsRegex("  a Root in native memory at 0x[0-9a-f]+\n"
                            "  -> a Root in native memory at 0x[0-9a-f]+, owned by app::Dialog\\+0\n"
                            "  -> app::Dialog\n" +
                            cycle_advice));
}

TEST_F(WhyAlive, ARootJustPastAVectorIsNotTheOwners) {
  struct LikeAVector {
    Root<Screen>*begin, *end, *limit;
    std::string gives_it_a_destructor;
  };
  std::vector<Root<Screen>> roots{make<Screen>(), make<Screen>()};
  const Root owner = make<LikeAVector>(roots.data(), &roots[1], &roots[1], "");
  EXPECT_THAT(why_alive(roots[0]), HasSubstr("owned by"));
  EXPECT_THAT(why_alive(roots[1]), Not(HasSubstr("owned by")));
}

TEST_F(WhyAlive, StillWarnsWhereTheOwnerIsOutOfSight) {
  const Root dialog = make<Dialog>();
  for (int id = 0; id < 100; ++id) dialog->by_id[id] = nullptr;
  dialog->by_id[3] = dialog;
  EXPECT_THAT(why_alive(dialog), HasSubstr("a cycle through it never dies"));
}

TEST_F(WhyAlive, ShowsBothEndsOfALongPath) {
  const Root screen = make<Screen>();
  links = make<Link>(nullptr, screen);
  push_links(200'000);
  const std::string path = why_alive(screen);
  EXPECT_THAT(path, AllOf(HasSubstr("app::links\n"), HasSubstr("  -> ... 199963 more steps ...\n"),
                          EndsWith("  -> app::Link.screen\n  -> app::Screen\n")));
  EXPECT_EQ(std::ranges::count(path, '\n'), 42);
}

TEST_F(WhyAlive, RefusesWhatIsNotInTheHeap) {
  const int local = 0;
  EXPECT_EQ(why_alive(nullptr), "The pointer is null.\n");
  EXPECT_THROW((void)why_alive(&local), std::invalid_argument);
  end_heap();
  EXPECT_THROW((void)why_alive(&local), std::invalid_argument);
}

}  // namespace
}  // namespace tenure::test
