#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>
#include <vector>

#include "containers/fixtures.hpp"

namespace tenure::container_tests {
namespace {

using ThreadLocalTest = UnderStress;
using QuietThreadLocalTest = OnQuietHeap;

using Local = ThreadLocal<Item>;

// Initial values count up from 1.
Root<Local> counting_local(std::atomic<int>& calls) {
  return make<Local>([&calls] { return item(++calls); });
}

// Runs `body`, and then does nothing for as long as it exists.
class IdleThread {
 public:
  explicit IdleThread(auto body)
      : thread_([this, body] {
          body();
          ran_.count_down();
          const BlockingScope blocking;
          dismissed_.wait();
        }) {
    const BlockingScope blocking;
    ran_.wait();
  }
  ~IdleThread() { dismissed_.count_down(); }

 private:
  std::latch ran_{1};
  std::latch dismissed_{1};
  std::jthread thread_;
};

TEST_F(ThreadLocalTest, EachThreadHasItsOwnValue) {
  const Root local = make<Local>();
  local->remove();
  EXPECT_FALSE(local->get());
  local->set(item(1));
  std::jthread([&] {
    EXPECT_FALSE(local->get());
    local->set(item(2));
    EXPECT_EQ(local->get()->value, 2);
  }).join();
  EXPECT_EQ(local->get()->value, 1);
}

TEST_F(ThreadLocalTest, EachThreadInitializesOnce) {
  std::atomic<int> calls = 0;
  std::atomic<int> sum = 0;
  const Root local = counting_local(calls);
  std::vector<std::jthread> threads;
  for (int count = 0; count < 8; ++count) {
    threads.emplace_back([&] {
      const Root first = local->get();
      EXPECT_TRUE(local->get() == first);
      sum += first->value;
    });
  }
  threads.clear();
  EXPECT_EQ(calls, 8);
  EXPECT_EQ(sum, 8 * 9 / 2);
}

TEST_F(ThreadLocalTest, StoredNullIsAValue) {
  int calls = 0;
  const Root local = make<Local>([&] { return ++calls == 1 ? nullptr : item(calls); });
  EXPECT_FALSE(local->get());
  EXPECT_FALSE(local->get());
  local->remove();
  local->set(nullptr);
  EXPECT_FALSE(local->get());
  EXPECT_EQ(calls, 1);
}

TEST_F(ThreadLocalTest, InitializerThatThrewIsCalledAgain) {
  int calls = 0;
  const Root local =
      make<Local>([&] { return ++calls == 1 ? throw std::runtime_error("once") : item(calls); });
  EXPECT_THROW(local->get(), std::runtime_error);
  EXPECT_EQ(local->get()->value, 2);
}

TEST_F(ThreadLocalTest, RemoveAffectsOnlyTheCallingThread) {
  std::atomic<int> calls = 0;
  const Root local = counting_local(calls);
  const WeakRoot value = local->get();
  std::jthread([&] { local->remove(); }).join();
  collect();
  EXPECT_FALSE(value.expired());

  local->remove();
  collect();
  EXPECT_TRUE(value.expired());
  EXPECT_EQ(local->get()->value, 2);
  local->set(item(7));
  EXPECT_EQ(local->get()->value, 7);
}

// ThreadLocal/InitialValue
TEST_F(ThreadLocalTest, InitializerMaySetAnotherOnAFreshThread) {
  const Root other = make<Local>();
  const auto initialize = [](Local& bound) {
    bound.set(item(1));
    return item(2);
  };
  const Root local = make<Local>(closure(initialize, other));
  std::jthread([&] {
    EXPECT_EQ(local->get()->value, 2);
    EXPECT_EQ(other->get()->value, 1);
  }).join();
}

// ThreadLocal/ImmutableLocal
TEST_F(ThreadLocalTest, SubclassMayWithdrawSet) {
  struct Immutable : Local {
    Immutable() : Local([] { return item(1); }) {}
    void set(const Root<Item>&) = delete;
  };
  const Root local = make<Immutable>();
  const Root first = local->get();
  EXPECT_EQ(first->value, 1);
  EXPECT_TRUE(local->get() == first);
}

TEST_F(QuietThreadLocalTest, ValueDiesWithItsKeyWhileItsThreadIsIdle) {
  for (const auto collection : {collect_young, collect}) {
    Root local = make<Local>();
    WeakRoot<Item> value;
    const IdleThread thread([&] {
      local->set(item(1));
      value = local->get();
    });
    collection();
    EXPECT_FALSE(value.expired());
    local = nullptr;
    collection();
    EXPECT_TRUE(value.expired());
  }
}

TEST_F(ThreadLocalTest, NeitherValueNorInitializerKeepsTheKeyByPointingAtIt) {
  struct Session {
    Field<ThreadLocal<Session>> current;
    TENURE_FIELDS(current)
  };
  Root session = make<Session>();
  session->current = make<ThreadLocal<Session>>(closure([](Root<Session> bound) { return bound; }, session));
  EXPECT_TRUE(session->current->get() == session);
  const WeakRoot watch = session;
  session = nullptr;
  collect();
  EXPECT_TRUE(watch.expired());
}

TEST_F(ThreadLocalTest, ValueDiesWithItsThread) {
  const Root local = make<ThreadLocal<Counted>>();
  {
    const IdleThread thread([&] { local->set(make<Counted>()); });
    EXPECT_EQ(alive_after(collect), 1);
  }
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(ThreadLocalTest, WorksInTheDestructorOfAnEarlierThreadLocal) {
  struct Farewell {
    ~Farewell() {
      *found_value = static_cast<bool>(local->get());
      local->set(make<Counted>());
    }
    Root<ThreadLocal<Counted>> local;
    bool* found_value;
  };
  const Root local = make<ThreadLocal<Counted>>();
  bool found_value = false;
  std::jthread([&] {
    thread_local const Farewell farewell{local, &found_value};
    local->set(make<Counted>());
  }).join();
  EXPECT_TRUE(found_value);
  EXPECT_EQ(alive_after(collect), 0);
}

TEST_F(ThreadLocalTest, ChildInheritsTheValuesFromWhenItsBodyWasWrapped) {
  const Root inheritable = make<InheritableThreadLocal<Item>>();
  const Root unset = make<InheritableThreadLocal<Item>>([] { return item(5); });
  const Root ordinary = make<Local>();
  inheritable->set(item(1));
  ordinary->set(item(2));
  auto body = inherit_thread_locals([&](int argument) {
    EXPECT_EQ(inheritable->get()->value, 1);
    EXPECT_EQ(unset->get()->value, 5);
    EXPECT_FALSE(ordinary->get());
    inheritable->set(item(argument));
  });
  inheritable->set(item(3));
  std::jthread(body, 4).join();
  EXPECT_EQ(inheritable->get()->value, 3);
  std::jthread([&] { EXPECT_FALSE(inheritable->get()); }).join();
}

// ThreadLocal/ReplaceStaleEntry
TEST_F(ThreadLocalTest, ValuesStayRightWhileDeadEntriesAreReused) {
  std::vector<Root<Local>> kept;
  for (int step = 0; step < 90; ++step) {
    const Root local = make<Local>();
    local->set(item(step));
    if (step % 3 == 0) kept.push_back(local);
  }
  for (int index = 0; index < 30; ++index) EXPECT_EQ(kept[index]->get()->value, 3 * index);
}

// ThreadLocal/MemoryLeak
TEST(SmallHeapThreadLocalTest, AMillionShortLivedKeysFit) {
  const Heap heap(Options::parse("-Xmx8m"));
  for (int step = 0; step < 1'050'000; ++step) make<Local>()->set(item(step));
  collect();
  EXPECT_LT(stats().used_bytes, 2U << 20);
}

TEST(SmallHeapThreadLocalTest, ThreadOutlivesAHeap) {
  for (int round = 0; round < 2; ++round) {
    const Heap heap(Options::parse("-Xmx8m -XX:+VerifyHeap"));
    const Root local = make<Local>();
    EXPECT_FALSE(local->get());
    local->set(item(round));
    collect();
    EXPECT_EQ(local->get()->value, round);
  }
}

}  // namespace
}  // namespace tenure::container_tests
