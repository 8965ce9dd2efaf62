// Sections M and Q: the states of a reference, and its way through a queue.
#include <chrono>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <type_traits>
#include <vector>

#include "references/fixtures.hpp"

namespace tenure::test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

static_assert(!std::is_copy_constructible_v<SoftNode> && !std::is_copy_constructible_v<WeakNode> &&
              !std::is_copy_constructible_v<PhantomNode>);

class QueueTest : public HeapTest {
 protected:
  QueueTest() {
    start_heap("-Xmx8m -XX:ParallelGCThreads=1");
    queue = make<ReferenceQueue>();
  }

  Root<ReferenceQueue> queue;
};

class ReferenceStates : public QueueTest, public testing::WithParamInterface<ReferenceStrength> {
 protected:
  Root<Reference> registered(const Root<Node>& referent) {
    return make_reference(GetParam(), referent, queue);
  }
  static Root<Reference> unregistered(const Root<Node>& referent) {
    return make_reference(GetParam(), referent);
  }

  Root<Reference> pending() {
    const NoNewThreads no_handler;
    Root reference = registered(make<Node>());
    collect_clearing_soft();
    return reference;
  }
};

INSTANTIATE_TEST_SUITE_P(Of, ReferenceStates, testing::ValuesIn(all_strengths), [](const auto& info) {
  return std::to_array({"Soft", "Weak", "Phantom"})[info.index];
});

// Also ref/ReferenceEnqueue.
TEST_P(ReferenceStates, TheCollectorTakesItFromActiveToDequeued) {
  EXPECT_EQ(state_of(registered(make<Node>())), "active/registered");
  const Root reference = pending();
  EXPECT_EQ(reference->strength(), GetParam());
  EXPECT_EQ(state_of(reference), "pending/registered");
  EXPECT_TRUE(is_cleared(reference));
  EXPECT_FALSE(reference->is_enqueued());
  reference->clear();
  EXPECT_EQ(state_of(reference), "pending/registered");

  await_cleanup();
  EXPECT_EQ(state_of(reference), "inactive/enqueued");
  EXPECT_TRUE(reference->is_enqueued());
  EXPECT_FALSE(reference->enqueue());

  EXPECT_EQ(queue->poll(), reference);
  EXPECT_FALSE(reference->is_enqueued());
  EXPECT_FALSE(reference->enqueue());
  EXPECT_EQ(state_of(reference), "inactive/dequeued");
  EXPECT_EQ(queue->poll(), nullptr);
}

TEST_P(ReferenceStates, EnqueuedWhilePendingItEntersOnce) {
  const Root reference = pending();
  EXPECT_TRUE(reference->enqueue());
  EXPECT_EQ(state_of(reference), "pending/enqueued");
  await_cleanup();
  EXPECT_EQ(state_of(reference), "inactive/enqueued");
  EXPECT_EQ(drain(queue), 1);
}

TEST_P(ReferenceStates, RemovedWhilePendingItDoesNotComeBack) {
  const Root reference = pending();
  reference->enqueue();
  EXPECT_EQ(queue->poll(), reference);
  EXPECT_EQ(state_of(reference), "pending/dequeued");
  await_cleanup();
  EXPECT_EQ(state_of(reference), "inactive/dequeued");
  EXPECT_EQ(drain(queue), 0);
}

// Also ref/NullQueue.
TEST_P(ReferenceStates, WithoutAQueueItEndsInactiveAndUnregistered) {
  const Root reference = unregistered(make<Node>());
  EXPECT_EQ(state_of(reference), "active/unregistered");
  collect_clearing_soft();
  EXPECT_EQ(state_of(reference), "inactive/unregistered");

  const Root later = registered(make<Node>());
  collect_clearing_soft();
  EXPECT_EQ(queue->remove(), later);
}

TEST_P(ReferenceStates, ClearDoesNotEnqueueButEnqueueStillCan) {
  const Root reference = registered(make<Node>());
  reference->clear();
  collect_clearing_soft();
  await_cleanup();
  EXPECT_EQ(state_of(reference), "inactive/registered");
  EXPECT_TRUE(reference->enqueue());
  EXPECT_EQ(queue->poll(), reference);
}

TEST_P(ReferenceStates, EnqueueAlwaysClears) {
  const Root referent = make<Node>();
  const Root with_queue = registered(referent);
  const Root without = unregistered(referent);
  EXPECT_TRUE(with_queue->enqueue());
  EXPECT_FALSE(without->enqueue());
  EXPECT_TRUE(is_cleared(with_queue) && is_cleared(without));
  EXPECT_EQ(state_of(with_queue), "inactive/enqueued");
  EXPECT_EQ(state_of(without), "inactive/unregistered");
}

// ref/ReferenceRefersTo
TEST_P(ReferenceStates, ItMatchesItsReferentOnly) {
  const Root referent = make<Node>();
  const Root reference = registered(referent);
  EXPECT_TRUE(reference->refers_to(referent));
  EXPECT_FALSE(reference->refers_to(make<Node>()));
  EXPECT_FALSE(reference->refers_to(nullptr));
  EXPECT_EQ(make<PhantomNode>(referent, queue)->get(), nullptr);
  reference->clear();
  EXPECT_FALSE(reference->refers_to(referent));
  EXPECT_TRUE(reference->refers_to(nullptr));
}

// ref/EnqueueNullRef
TEST_P(ReferenceStates, ANullReferentIsEnqueuedOnlyByHand) {
  const Root reference = registered(nullptr);
  collect_clearing_soft();
  await_cleanup();
  EXPECT_EQ(queue->poll(), nullptr);
  EXPECT_TRUE(reference->enqueue());
  EXPECT_EQ(queue->poll(), reference);
}

using Queues = QueueTest;

TEST_F(Queues, OnlyAClearingByTheCollectorCallsBack) {
  struct Alert : WeakNode {
    Alert(const Root<Node>& referent, Counter& calls) : WeakNode(referent), calls(&calls) {
      request_on_cleared();
    }
    void on_cleared() override { ++*calls; }
    Counter* calls;
  };
  const Root by_collector = make<Alert>(make<Node>(), deaths);
  const Root by_hand = make<Alert>(make<Node>(), deaths);
  by_hand->clear();
  EXPECT_EQ(deaths_after_young(), 1);
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Queues, FirstInFirstOut) {
  std::vector<Root<Reference>> references;
  for (int count = 0; count < 30; ++count) {
    references.push_back(make<WeakNode>(make<Node>(), queue));
    if (count % 3 == 0) references.back()->enqueue();
    if (count % 3 == 1) collect_young();
    if (count % 3 == 2) collect();
    await_cleanup();
  }
  for (const Root<Reference>& reference : references) EXPECT_EQ(queue->poll(), reference);
  EXPECT_EQ(queue->poll(), nullptr);
}

TEST_F(Queues, AQueueHoldsWhatIsInItAndIsHeldByWhatIsNotYet) {
  const WeakRoot<Reference> enqueued = make<WeakNode>(nullptr, queue);
  enqueued.lock()->enqueue();
  const Root registered = make<WeakNode>(nullptr, queue);
  const WeakRoot weak_queue = queue;
  queue = nullptr;
  collect();
  EXPECT_FALSE(weak_queue.expired());
  EXPECT_FALSE(enqueued.expired());

  registered->enqueue();
  collect();
  EXPECT_TRUE(weak_queue.expired());
}

TEST_F(Queues, RemoveWaitsOutItsWholeTimeoutAndPollNotAtAll) {
  EXPECT_EQ(queue->poll(), nullptr);
  const Clock::time_point start = Clock::now();
  EXPECT_EQ(queue->remove(20ms), nullptr);
  EXPECT_GE(Clock::now() - start, 20ms);
  EXPECT_THROW(queue->remove(-1ns), std::invalid_argument);
}

TEST_F(Queues, EachWaiterGetsOneAndHoldsUpNoCollection) {
  const std::array<std::chrono::nanoseconds, 3> timeouts{0ns, 1h, std::chrono::nanoseconds::max()};
  std::vector<std::jthread> waiters;
  for (const auto timeout : timeouts)
    waiters.emplace_back([this, timeout] { EXPECT_NE(queue->remove(timeout), nullptr); });
  for (std::size_t count = 0; count < timeouts.size(); ++count) {
    collect_and_reuse();
    const Root reference = make<WeakNode>(make<Node>(), queue);
    collect_young();
  }
  waiters.clear();
  EXPECT_EQ(drain(queue), 0);
}

// ref/EarlyTimeout
TEST_F(Queues, TheLoserOfTwoWaitersWaitsOutItsTimeout) {
  const Root reference = make<WeakNode>(make<Node>(), queue);
  Counter started = 0;
  Counter winners = 0;
  const auto wait = [&] {
    const Clock::time_point start = Clock::now();
    ++started;
    if (queue->remove(100ms)) {
      ++winners;
    } else {
      EXPECT_GE(Clock::now() - start, 100ms);
    }
  };
  std::thread first(wait);
  std::thread second(wait);
  while (started < 2) std::this_thread::yield();
  collect();
  first.join();
  second.join();
  await_cleanup();
  EXPECT_EQ(winners + drain(queue), 1);
}

TEST_F(Queues, TheEndOfTheHeapReleasesAWaiter) {
  Counter started = 0;
  std::thread waiter([&] {
    ReferenceQueue& borrowed = *queue;
    ++started;  // the heap cannot end until this thread blocks, which is inside remove()
    EXPECT_EQ(borrowed.remove(), nullptr);
  });
  while (started == 0) std::this_thread::yield();
  end_heap();
  waiter.join();
}

// ref/EnqueuePollRace and ref/ReferenceEnqueuePending
TEST_F(Queues, NoRaceLosesOrDuplicatesAReference) {
  constexpr std::size_t count = 999;
  for (int round = 0; round < 20; ++round) {
    std::vector<Root<Reference>> references;
    for (std::size_t made = 0; made < count; ++made)
      references.push_back(make<WeakNode>(make<Node>(), queue));

    std::array<std::vector<Root<Reference>>, 3> removed;
    std::vector<std::jthread> consumers;
    for (auto& share : removed) {
      consumers.emplace_back([this, &share] {
        while (share.size() < count / 3) share.push_back(queue->remove());
      });
    }
    round % 2 == 0 ? collect_young() : collect();
    for (std::size_t index = count; index-- > 0;) references[index]->enqueue();
    consumers.clear();
    await_cleanup();

    EXPECT_EQ(drain(queue), 0);
    for (const Root<Reference>& reference : references) ASSERT_EQ(state_of(reference), "inactive/dequeued");
  }
}

TEST_F(Queues, PendingReferencesSurviveCollectionsAndReachTheirOwnQueues) {
  std::vector<Root<ReferenceQueue>> queues(40);
  {
    const NoNewThreads no_handler;
    std::vector<Root<Reference>> references;
    for (Root<ReferenceQueue>& each : queues) each = make<ReferenceQueue>();
    for (std::size_t index = 0; index < 3 * queues.size(); ++index)
      references.push_back(make<WeakNode>(make<Node>(), queues[index % queues.size()]));
    collect_young();
    references.clear();
    collect_and_reuse();
    EXPECT_THROW(await_cleanup(), std::system_error);
  }
  await_cleanup();
  for (const Root<ReferenceQueue>& each : queues) EXPECT_EQ(drain(each), 3);
}

// ref/OOMEInReferenceHandler
TEST_F(Queues, TheHandlerDeliversWhileTheHeapIsFull) {
  Root referent = make<Node>();
  const Root reference = make<WeakNode>(referent, queue);
  const Root blocks = exhaust_heap();
  referent = nullptr;
  collect();
  EXPECT_EQ(queue->remove(), reference);
}

}  // namespace
}  // namespace tenure::test
