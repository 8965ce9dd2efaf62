// Young collections copy and full ones compact, for as long as all the code in the process allows it.
#include <memory>
#include <set>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

class Relocation : public HeapTest {
 protected:
  // A kilobyte of garbage lies before each.
  void make_scattered_nodes() {
    on_another_thread([&] {
      for (int index = 0; index < 2000; ++index) {
        make_garbage(kib);
        nodes.push_back(make<Node>(index));
      }
    });
  }

  std::vector<std::uintptr_t> hidden_addresses() const {
    std::vector<std::uintptr_t> addresses;
    on_another_thread([&] {
      for (const Root<Node>& node : nodes) addresses.push_back(hide(node.get()));
    });
    return addresses;
  }

  std::size_t pages_with_nodes() const {
    std::set<std::uintptr_t> pages;
    for (const std::uintptr_t address : hidden_addresses()) pages.insert(address / (4 * kib));
    return pages.size();
  }

  std::vector<Root<Node>> nodes;
};

TEST_F(Relocation, StatsSayThatObjectsMove) {
  start_heap();
  EXPECT_TRUE(stats().objects_move);
}

TEST_F(Relocation, EitherCollectionPacksScatteredObjectsTogether) {
  for (const auto collection : {collect_young, collect}) {
    start_heap("-Xms32m");
    make_scattered_nodes();
    ASSERT_GE(pages_with_nodes(), 500U);
    collection();
    EXPECT_LT(pages_with_nodes(), 50U);
    for (int index = 0; index < std::ssize(nodes); ++index) ASSERT_EQ(nodes[index]->value, index);
    nodes.clear();
    end_heap();
  }
}

TEST_F(Relocation, EndsWhenALibraryWithoutTheFlagsIsLoaded) {
  EXPECT_PASSES_IN_CHILD({
    start_heap();
    make_scattered_nodes();
    collect_young();
    tenure_note_build(TENURE_BUILT_PLAIN);  // as each of its files does
    const std::vector before = hidden_addresses();
    collect_and_reuse();
    EXPECT_EQ(hidden_addresses(), before);
    EXPECT_FALSE(stats().objects_move);
  });
}

TEST_F(Relocation, StressPoisonsWhereAnUnpinnedObjectWas) {
  start_heap("-XX:StressInterval=1");
  const Root box = make<Box<unsigned char>>();
  const auto unpinned = std::make_unique<unsigned char*>();
  on_another_thread([&] {
    const Root spacer = make_array<char>(3000);  // making the box has left stale addresses just past it
    box->content = make<unsigned char>(1);
    *unpinned = box->content.get();
  });
  make<Node>();
  expect_poisoned(*unpinned);
  EXPECT_EQ(*box->content, 1);
}

}  // namespace
}  // namespace tenure::test
