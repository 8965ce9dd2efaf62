// What a program sees under ThreadSanitizer: its own races are reported, and nothing else is.
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#include <gtest/gtest.h>
#include <tenure/tenure.hpp>

namespace tenure::test {
namespace {

struct Account {
  Field<Account> next;
  long balance = 0;
  TENURE_FIELDS(next)
};

// Orders two threads in time, but not in the detector's eyes.
class Cue {
 public:
  void give() { is_given_.store(true, std::memory_order_relaxed); }
  void await() const {
    while (!is_given_.load(std::memory_order_relaxed)) std::this_thread::yield();
  }

 private:
  std::atomic<bool> is_given_ = false;
};

// Attaching and detaching synchronise, so both threads stay attached throughout.
template <class Access>
void race(Access access) {
  Cue attached;
  Cue first_done;
  std::thread other([&] {
    attach_thread();
    attached.give();
    first_done.await();
    access();
  });
  attached.await();
  access();
  first_done.give();
  other.join();
  ::_exit(0);
}

class Races : public testing::Test {
 protected:
  Races() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  template <class Access>
  static void expect_reported(Access access) {
    constexpr int detectors_exit_status = 66;
    EXPECT_EXIT(race(access), testing::ExitedWithCode(detectors_exit_status),
                "ThreadSanitizer: data race.*race_test.cpp");
  }

  // Only a Field owns the account, so in a moving program it moves.
  Account& account() const { return *holder->next; }

  Heap heap{Options::parse("-Xmx32m -Xmn256k -XX:ParallelGCThreads=4 -XX:+VerifyHeap")};
  Root<Account> holder = make<Account>(make<Account>().get());
};

TEST_F(Races, OnAMemberAreReported) {
  expect_reported([&] { ++account().balance; });
}

TEST_F(Races, OnAFieldAreReported) {
  expect_reported([&] { account().next = holder; });
}

TEST_F(Races, OnARootAreReported) {
  Root<Account> shared;
  expect_reported([&] { shared = holder; });
}

TEST_F(Races, OnAnObjectThatHasBeenThroughCollectionsAreReported) {
  std::thread([&] { holder->next = make<Account>(); }).join();
  collect_young();
  collect();
  expect_reported([&] { ++account().balance; });
}

TEST_F(Races, AreNotReportedUnderALockThatIsHeldAcrossCollections) {
  constexpr long deposits = 100;
  std::mutex mutex;
  const auto deposit = [&] {
    for (long count = 0; count < deposits; ++count) {
      const std::lock_guard lock(mutex);
      holder->next = make<Account>(nullptr, account().balance + 1);
      count % 10 == 0 ? collect() : collect_young();
    }
  };
  std::thread other(deposit);
  deposit();
  other.join();
  EXPECT_EQ(account().balance, 2 * deposits);
}

TEST_F(Races, AreNotReportedWhenOneThreadGetsMemoryThatAnotherUsed) {
  const auto churn = [] {
    for (int count = 0; count < 100'000; ++count) ++make<Account>()->balance;
  };
  std::thread other(churn);
  churn();
  other.join();
  EXPECT_GT(stats().young_collections, 2U);
}

struct ClosedAccount {
  ~ClosedAccount() { *last_balance = balance; }

  std::atomic<long>* last_balance;
  long balance = 0;
};

// Such a thread does nothing for the collection that the detector could see.
TEST_F(Races, AreNotReportedWhenAThreadDropsAnObjectAndThenSleepsOrComputes) {
  for (const bool sleeps : {true, false}) {
    std::atomic<long> last_balance = 0;
    Cue has_dropped;
    std::atomic<bool> is_done = false;
    std::thread other([&] {
      make<ClosedAccount>(&last_balance)->balance = 7;
      ++make<Account>()->balance;
      has_dropped.give();
      while (!is_done.load(std::memory_order_relaxed)) {
        if (sleeps) ::usleep(1000);
      }
    });
    has_dropped.await();
    for (int round = 0; round < 3; ++round) {
      collect();
      for (int count = 0; count < 10'000; ++count) ++make<Account>()->balance;
    }
    await_cleanup();
    if (sleeps) {
      EXPECT_EQ(last_balance, 7);
    }
    is_done = true;
    other.join();
    collect();
    await_cleanup();
    EXPECT_EQ(last_balance, 7);
  }
}

}  // namespace
}  // namespace tenure::test
