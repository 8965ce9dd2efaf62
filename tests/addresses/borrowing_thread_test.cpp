// Threads that work through raw pointers while another collects.
#include <array>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "addresses/fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

constexpr int worker_count = 4;

class BorrowingThreads : public AddressTest {
 protected:
  // Each worker repeats its step, from before the first collection until after the last.
  static void race_collections(const std::function<void(int worker)>& step) {
    std::array<Gate, worker_count> started;
    std::atomic<bool> is_over = false;
    std::vector<std::thread> threads;
    for (int worker = 0; worker < worker_count; ++worker) {
      threads.emplace_back([&, worker] {
        step(worker);
        started[worker].open();
        while (!is_over.load()) step(worker);
      });
    }
    for (Gate& gate : started) gate.wait();
    for (int round = 0; round < 20; ++round) collect_and_reuse();
    is_over = true;
    for (std::thread& thread : threads) thread.join();
  }
};

struct Branch {
  Field<Branch> left;
  Field<Branch> right;
  int key = 0;
  TENURE_FIELDS(left, right)
};

using Side = Field<Branch> Branch::*;

Root<Branch> make_search_tree(int begin, int end) {
  if (begin == end) return nullptr;
  const int middle = (begin + end) / 2;
  return make<Branch>(make_search_tree(begin, middle), make_search_tree(middle + 1, end), middle);
}

// The next key, or a negative number if one was out of order.
int walk_in_order(const Branch* branch, int key) {
  if (branch == nullptr || key < 0) return key;
  if (walk_in_order(branch->left.get(), key) != branch->key) return -1;
  return walk_in_order(branch->right.get(), branch->key + 1);
}

// Between the stores, first the old top and then its new child have no owner.
void rotate(Field<Branch>& link, Side rising, Side sinking) {
  Branch* const top = link.get();
  Branch* const child = (top->*rising).get();
  link = child;
  Branch* const middle = (child->*sinking).get();
  child->*sinking = top;
  top->*rising = middle;
}

TEST_F(BorrowingThreads, ARotationLosesNothingThoughItDropsLastOwners) {
  constexpr int key_count = 31;
  const Root trees = make_array<Field<Branch>>(worker_count);
  race_collections([&](int worker) {
    Field<Branch>& tree = trees[worker];
    if (tree != nullptr) {
      ASSERT_EQ(walk_in_order(tree.get(), 0), key_count);
    }
    // A young tree is in danger from both kinds of collection.
    if (tree == nullptr || generation_of(tree.get()) == Generation::old)
      tree = make_search_tree(0, key_count);
    for (int count = 0; count < 1000; ++count) {
      rotate(tree, &Branch::left, &Branch::right);
      rotate(tree, &Branch::right, &Branch::left);
      safepoint();
    }
  });
  collect_and_reuse();
  for (const Field<Branch>& tree : *trees) EXPECT_EQ(walk_in_order(tree.get(), 0), key_count);
}

TEST_F(BorrowingThreads, AThreadThatNeverCallsTenureMayReadAndWrite) {
  std::vector<Root<long>> owners;
  std::vector<long*> counters;
  on_another_thread([&] {
    make_garbage(100 * kib);
    for (int worker = 0; worker < worker_count; ++worker)
      counters.push_back(owners.emplace_back(make<long>(0)).get());
  });
  std::vector<long> expected(worker_count);
  race_collections([&](int worker) {
    ++*counters[worker];
    ++expected[worker];
  });
  for (int worker = 0; worker < worker_count; ++worker) EXPECT_EQ(*owners[worker], expected[worker]);
}

TEST_F(BorrowingThreads, AThreadThatOnlyFollowsFieldsSeesThemWhole) {
  const Root list = make_list(1000);
  const Node* const head = list.get();
  std::atomic<bool> was_intact = true;
  race_collections([&](int /*worker*/) {
    if (!is_intact_list(head, 1000)) was_intact = false;
  });
  EXPECT_TRUE(was_intact);
}

TEST_F(BorrowingThreads, AThreadThatOnlyStoresLeavesAnOwnerThatYoungCollectionsFind) {
  const Root old = make<Box<Node>>();
  collect();
  Root young = make_list(10);
  std::thread([holder = old.get(), list = young.get()] { holder->content = list; }).join();
  young = nullptr;
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(old->content.get(), 10));
}

}  // namespace
}  // namespace tenure::test
