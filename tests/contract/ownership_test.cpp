// Pointers own as shared_ptr does, reachability is exact, and cycles die.
#include <algorithm>
#include <any>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <thread>
#include <unordered_set>
#include <utility>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

class Ownership : public HeapTest {
  void SetUp() override { start_heap(); }
};

using LongList = HeapTest;

Root<Node> dynamic_global(static_cast<Node*>(nullptr));
constinit Root<Node> constant_global;
thread_local Root<Mortal> per_thread;

TEST_F(Ownership, TheNextCollectionAfterTheLastRootGoesFindsTheObjectDeadEveryTime) {
  for (int round = 0; round < 100; ++round) {
    const auto deaths_after_collection = [&] {
      return round % 2 == 0 ? deaths_after_young() : deaths_after_full();
    };
    Root first = make<Mortal>(deaths);
    Root second = first;
    first = nullptr;
    ASSERT_EQ(deaths_after_collection(), round);
    second.reset();
    ASSERT_EQ(deaths_after_collection(), round + 1);
  }
}

TEST_F(Ownership, ARootOwnsToTheEndOfItsScopeEvenIfItIsNeverUsed) {
  {
    const Root unused = make<Mortal>(deaths);
    EXPECT_EQ(deaths_after_full(), 0);
  }
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Ownership, ARawPointerOnlyBorrows) {
  Root owner = make<Mortal>(deaths);
  [[maybe_unused]] Mortal* volatile borrowed = owner.get();
  owner = nullptr;
  EXPECT_EQ(deaths_after_young(), 1);
}

TEST_F(Ownership, ABorrowedMovableObjectDiesAndLetsGoOfWhatItOwns) {
  Root box = make<Box<Mortal>>(make<Mortal>(deaths));
  [[maybe_unused]] Box<Mortal>* volatile borrowed = box.get();
  box = nullptr;
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_EQ(stats().used_bytes, 0U);
}

TEST_F(Ownership, UnwindingDropsRoots) {
  const auto throw_past_a_root = [&] {
    const Root local = make<Mortal>(deaths);
    throw 1;
  };
  EXPECT_THROW(throw_past_a_root(), int);
  EXPECT_EQ(deaths_after_young(), 1);
}

TEST_F(Ownership, MovingHandsOwnershipOver) {
  const Root box = make<Box<Mortal>>();
  Root source = make<Mortal>(deaths);
  Root target = std::move(source);
  box->content = target;
  target = nullptr;
  EXPECT_EQ(deaths_after_full(), 0);

  target = std::move(box->content);
  EXPECT_EQ(deaths_after_full(), 0);
  target = nullptr;
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Ownership, AssigningAPointerToItselfKeepsTheObject) {
  Root root = make<Mortal>(deaths);
  root->next = make<Mortal>(deaths);
  Root<Mortal>& same_root = root;
  Field<Mortal>& same_field = root->next;
  root = std::move(same_root);
  root->next = std::move(same_field);
  EXPECT_EQ(deaths_after_full(), 0);
}

TEST_F(Ownership, TwoObjectsThatPointAtEachOtherDieInOneCollection) {
  const auto make_cycle = [&] {
    Root first = make<Mortal>(deaths);
    first->next = make<Mortal>(deaths);
    first->next->next = first;
    return first;
  };
  make_cycle();
  EXPECT_EQ(deaths_after_young(), 2);

  Root old_cycle = make_cycle();
  EXPECT_EQ(deaths_after_full(), 2);
  old_cycle = nullptr;
  EXPECT_EQ(deaths_after_full(), 4);
}

struct Screen;

struct Listener {
  Field<Screen> screen;
  TENURE_FIELDS(screen)
};

struct Screen {
  Field<Listener> listener;
  Field<Array<char>> pixels;
  TENURE_FIELDS(listener, pixels)
};

TEST_F(Ownership, AStaticListenerKeepsItsScreenUntilItIsNulled) {
  static Root<Listener> registered;
  {
    const Root screen = make<Screen>(make<Listener>(), make_array<char>(mib));
    screen->listener->screen = screen;
    registered = screen->listener;
  }
  collect();
  EXPECT_GT(stats().used_bytes, mib);
  registered = nullptr;
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

TEST_F(Ownership, OnlyAFullCollectionFindsAnOldObjectDead) {
  Root old = make<Mortal>(deaths);
  collect();
  old->next = make<Mortal>(deaths);
  old = nullptr;
  EXPECT_EQ(deaths_after_young(), 0);
  EXPECT_EQ(deaths_after_full(), 2);
}

TEST_F(Ownership, RootsInStandardContainersFollowTheirObjects) {
  std::vector<Root<Node>> vector;
  std::deque<Root<Node>> deque;
  std::map<int, Root<Node>> map;
  for (int index = 0; index < 5000; ++index) {
    vector.push_back(make<Node>(index));
    deque.push_front(make<Node>(index));
    map[index] = make<Node>(index);
    if (index % 1000 == 0) collect_young();
  }
  const auto shared = std::make_shared<Root<Node>>(make_list(3));
  const std::any any = make_list(4);
  std::ranges::reverse(deque);
  collect_and_reuse();

  for (int index = 0; index < 5000; ++index) {
    ASSERT_EQ(vector[index]->value, index);
    ASSERT_EQ(deque[index]->value, index);
    ASSERT_EQ(map[index]->value, index);
  }
  EXPECT_TRUE(is_intact_list(shared->get(), 3));
  EXPECT_TRUE(is_intact_list(std::any_cast<Root<Node>>(any).get(), 4));
}

TEST_F(Ownership, AnErasedElementStopsOwning) {
  std::vector<Root<Mortal>> roots(10);
  for (Root<Mortal>& root : roots) root = make<Mortal>(deaths);
  roots.erase(roots.begin(), roots.begin() + 3);
  EXPECT_EQ(deaths_after_young(), 3);
  roots.clear();
  EXPECT_EQ(deaths_after_young(), 10);
}

TEST_F(Ownership, GlobalsOwnHoweverTheyWereInitialised) {
  for (Root<Node>* const global : {&dynamic_global, &constant_global}) {
    *global = make_list(100);
    collect_and_reuse();
    EXPECT_TRUE(is_intact_list(global->get(), 100));
    *global = nullptr;
    collect();
    EXPECT_EQ(stats().used_bytes, 0U);
  }
}

TEST_F(Ownership, AThreadLocalOwnsUntilItsThreadEnds) {
  per_thread = make<Mortal>(deaths);
  on_another_thread([&] {
    per_thread = make<Mortal>(deaths);
    EXPECT_EQ(deaths_after_full(), 0);
  });
  EXPECT_EQ(deaths_after_full(), 1);
  per_thread = nullptr;
  EXPECT_EQ(deaths_after_full(), 2);
}

TEST_F(Ownership, ALambdaOwnsItsCapturesOnAnotherThread) {
  Gate collected;
  std::thread thread([&collected, list = make_list(100), mortal = make<Mortal>(deaths)] {
    collected.wait();
    EXPECT_TRUE(is_intact_list(list.get(), 100));
  });
  collect_and_reuse();
  EXPECT_EQ(deaths_after_full(), 0);
  collected.open();
  thread.join();
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Ownership, ARootOutlivesTheThreadThatMadeIt) {
  std::future<Root<Node>> result = std::async(std::launch::async, make_list, 100);
  result.wait();
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(result.get().get(), 100));
}

TEST_F(Ownership, ACycleThroughARootInAMembersOwnMemoryStays) {
  struct Parent {
    std::vector<Root<Parent>> children;
    Mortal mortal;
    TENURE_FIELDS(mortal)
    explicit Parent(Counter& deaths) : mortal(deaths) {}
  };
  Root parent = make<Parent>(deaths);
  Parent* const borrowed = parent.get();
  borrowed->children.push_back(std::move(parent));
  EXPECT_EQ(deaths_after_full(), 0);
  borrowed->children.clear();
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Ownership, AFieldMovedToTheStackOwnsUntilItIsMovedFrom) {
  const Root box = make<Box<Mortal>>(make<Mortal>(deaths));
  Field<Mortal> temporary = std::move(box->content);
  EXPECT_EQ(deaths_after_young(), 0);
  EXPECT_EQ(deaths_after_full(), 0);
  box->content = std::move(temporary);
  box->content = nullptr;
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(Ownership, FieldsSurviveASortWhoseComparisonCollects) {
  const Root nodes = make_array<Field<Node>>(24);
  for (int index = 0; index < 24; ++index) nodes[index] = make<Node>(index * 7 % 24);
  std::sort(nodes->begin(), nodes->end(), [](const Field<Node>& left, const Field<Node>& right) {
    collect_young();
    return left->value < right->value;
  });
  for (int index = 0; index < 24; ++index) EXPECT_EQ(nodes[index]->value, index);
}

TEST_F(Ownership, IdentityAndHashSurviveCollections) {
  std::vector<Root<Node>> nodes;
  std::vector<std::uintptr_t> addresses;
  std::vector<std::size_t> hashes;
  on_another_thread([&] {
    for (int index = 0; index < 1000; ++index) {
      nodes.push_back(make<Node>(index));
      addresses.push_back(hide(nodes.back().get()));
      hashes.push_back(identity_hash(nodes.back().get()));
    }
  });
  const std::unordered_set<Root<Node>> set(nodes.begin(), nodes.end());
  collect_young();
  int moved = 0;
  for (std::size_t index = 0; index < nodes.size(); ++index)
    moved += hide(nodes[index].get()) != addresses[index] ? 1 : 0;
  EXPECT_TRUE(is_moving_program ? moved > 900 : moved == 0) << moved;

  collect_and_reuse();
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    ASSERT_EQ(identity_hash(nodes[index].get()), hashes[index]);
    ASSERT_TRUE(set.contains(nodes[index]));
  }
  EXPECT_GT(std::unordered_set(hashes.begin(), hashes.end()).size(), 990U);
}

TEST_F(Ownership, ThreadsThatRaceToHashAnObjectAgree) {
  const Root list = make_list(20'000);
  const auto sum_of_hashes = [&] {
    std::size_t sum = 0;
    for (const Node* node = list.get(); node != nullptr; node = node->next.get()) sum += identity_hash(node);
    return sum;
  };
  std::future<std::size_t> theirs = std::async(std::launch::async, sum_of_hashes);
  const std::size_t ours = sum_of_hashes();
  EXPECT_EQ(theirs.get(), ours);
}

TEST_F(Ownership, OnlyManagedObjectsHaveAnIdentityHash) {
  const int local = 0;
  EXPECT_THROW(identity_hash(&local), std::invalid_argument);
  EXPECT_EQ(identity_hash(nullptr), 0U);
}

TEST_F(LongList, TenMillionNodesAreTracedWithoutRecursion) {
  constexpr int length = 10'000'000;
  start_heap("-Xms400m -Xmx400m -XX:-VerifyHeap");
  Root list = make_list(length);
  collect();
  EXPECT_TRUE(is_intact_list(list.get(), length));
  list = nullptr;
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

}  // namespace
}  // namespace tenure::test
