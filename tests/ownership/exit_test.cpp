// What happens to dead objects at a normal exit.
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using Exit = HeapTest;

struct Speaker {
  ~Speaker() { std::fputs(words, stderr); }
  const char* words;
};

// It is first used well into the program.
void use_static() { static const Speaker speaker{"static."}; }

struct UsesStatic {
  UsesStatic() { use_static(); }
  Speaker speaker{"dead "};
};

#define EXPECT_LAST_WORDS(words, ...) \
  EXPECT_EXIT(                        \
      {                               \
        __VA_ARGS__;                  \
        std::exit(0);                 \
      },                              \
      testing::ExitedWithCode(0), "^" words "$")

TEST_F(Exit, DestroysTheDeadBeforeAnyStaticAndLeavesTheLiving) {
  EXPECT_LAST_WORDS("dead static.", const Root living = make<Speaker>("living "); make<Speaker>("dead ");
                    use_static());
}

TEST_F(Exit, DoesSoOnAnotherThreadToo) {
  EXPECT_LAST_WORDS("early dead static.", make<Speaker>("early "); deaths_after_full(); make<UsesStatic>();
                    std::thread([] { std::exit(0); }).join());
}

// That one has a whole Eden to zero.
TEST_F(Exit, DoesSoWithConservativeStacksWhileAThreadOfTenuresIsAtWork) {
  const auto run = [this] {
    const StderrReader no_warning;
    start_heap("-Xmx256m -Xmn64m -XX:+ConservativeStacks -XX:-VerifyHeap -XX:ParallelGCThreads=2");
  };
  EXPECT_LAST_WORDS("dead ", run(); make_garbage(40 * mib); collect_young();
                    on_another_thread([] { make<Speaker>("dead "); }));
}

TEST_F(Exit, FollowsAChainOfUnlistedRoots) {
  struct Link {
    std::vector<Root<void>> next;
  };
  const auto make_chain = [] {
    Root<void> chain = make<Speaker>("end");
    for (int count = 0; count < 3; ++count) chain = make<Link>(std::vector{chain});
  };
  EXPECT_LAST_WORDS("end", make_chain());
}

TEST_F(Exit, RunsNoFinalizerOrCleaner) {
  struct Testator : Finalizable {
    static void finalize() { std::fputs("finalizer ", stderr); }
    Speaker speaker{"destructor"};
  };
  const auto make_dead = [] { Cleaner::create(make<Testator>(), [] { std::fputs("cleaner ", stderr); }); };
  EXPECT_LAST_WORDS("destructor", make_dead());
}

TEST_F(Exit, CallsNoRootCallback) {
  const auto trace = [](Tracer&) { std::fputs("callback", stderr); };
  EXPECT_LAST_WORDS("", const RootSource source("vm", trace); make<Speaker>("dead"));
}

TEST_F(Exit, LeavesTheParentsDeadToTheParent) {
  if (under_thread_sanitizer || under_emulation()) GTEST_SKIP() << "Neither allows threads in the child";
  const auto run_child = [] { ::fork() == 0 ? std::exit(0) : void(::wait(nullptr)); };
  EXPECT_LAST_WORDS("once", make<Speaker>("once"); run_child());
}

}  // namespace
}  // namespace tenure::test
