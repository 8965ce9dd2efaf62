// Reference processing as a whole: what it reports, and how it holds up with many workers and threads.
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "references/fixtures.hpp"
#include "support/temporary_directory.hpp"

namespace tenure::test {
namespace {

// Every way to watch one object.
struct Watch {
  void begin(const Root<Node>& node, const Root<ReferenceQueue>& queue) {
    weak = make<WeakNode>(node, queue);
    phantom = make<PhantomNode>(node, queue);
    field = node;
    pair.set(node.get(), make<Node>(node->value, node.get()).get());
  }

  bool sees(const Root<Node>& node) const {
    const Root value = pair.value();
    return weak->get() == node && phantom->refers_to(node) && field.lock() == node && pair.key() == node &&
           (node ? value && value->value == node->value && value->next == node : !value);
  }

  Field<WeakNode> weak;
  Field<PhantomNode> phantom;
  WeakField<Node> field;
  Ephemeron<Node, Node> pair;
  TENURE_FIELDS(weak, phantom, field, pair)
};

using ReferenceProcessing = EitherCollectionTest;

INSTANTIATE_FOR_EITHER_COLLECTION(ReferenceProcessing);

TEST_P(ReferenceProcessing, LongListsAreSharedAmongWorkersAndEachEntryIsSettledOnce) {
  constexpr std::size_t count = 30'000;
  start_heap("-Xms64m -Xmx64m -XX:ParallelGCThreads=4");
  CollectionHistory history;
  const Testator::Will will = [&](Testator&) { ++deaths; };
  const Root queue = make<ReferenceQueue>();
  const Root watches = make_array<Watch>(count);
  std::vector<Root<Node>> kept(count);
  std::vector<WeakRoot<Node>> weak_roots(count);
  for (std::size_t index = 0; index < count; ++index) {
    const Root node = make<Node>(static_cast<int>(index));
    (*watches)[index].begin(node, queue);
    weak_roots[index] = node;
    if (index % 3 == 0) kept[index] = node;
  }
  // Last, since from the first of them on a sanitizer's growing memory can start a collection.
  for (std::size_t index = 0; index < count; ++index) make<Testator>(will);
  GetParam().run();

  const std::vector<CollectionEvent> events = history.take();
  ASSERT_EQ(events.size(), 1U);
  EXPECT_GT(events[0].workers, 1U);
  constexpr std::size_t dead = count / 3 * 2;
  const ReferenceStats& counts = events[0].references;
  EXPECT_EQ(counts.weak.cleared, dead);
  EXPECT_EQ(counts.phantom.cleared, dead);
  EXPECT_EQ(counts.weak_pointer.cleared, 2 * dead);
  EXPECT_EQ(counts.ephemeron.cleared, dead);
  EXPECT_EQ(counts.finalizable.cleared, count);
  EXPECT_EQ(deaths, int{count});
  EXPECT_EQ(drain(queue), int{2 * dead});
  for (std::size_t index = 0; index < count; ++index)
    ASSERT_TRUE((*watches)[index].sees(kept[index]) && weak_roots[index].lock() == kept[index]) << index;
}

// Each thread keeps some objects and drops others, while allocation starts collections of both kinds.
void churn(unsigned seed) {
  std::minstd_rand random(seed);
  const Root queue = make<ReferenceQueue>();
  const Root watches = make_array<Watch>(1000);
  const Root kept = make_array<Field<Node>>(watches->size());
  for (std::size_t index = 0; index < watches->size(); ++index)
    (*watches)[index].begin((*kept)[index] = make<Node>(), queue);

  for (int step = 0; step < 30'000; ++step) {
    const std::size_t index = random() % watches->size();
    Watch& watch = (*watches)[index];
    Field<Node>& owner = (*kept)[index];
    // An object that is merely not collected yet may be taken back.
    if (!owner) owner = watch.weak->get();
    ASSERT_TRUE(watch.sees(owner)) << "seed " << seed << ", step " << step;
    if (random() % 2 == 0) watch.begin(owner = make<Node>(step), queue);
    if (random() % 2 == 0) owner = nullptr;
    if (const Root removed = queue->poll()) {
      ASSERT_TRUE(is_cleared(removed));
    }
    if (random() % 10'000 == 0) collect();
  }
}

using ReferenceChurn = HeapTest;

TEST_F(ReferenceChurn, AllWaysToWatchAnObjectAlwaysAgree) {
  start_heap("-Xmn384k -XX:ParallelGCThreads=3 -XX:MaxTenuringThreshold=2");
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= 3; ++seed) threads.emplace_back(churn, seed);
  threads.clear();
  EXPECT_GT(stats().young_collections, 0U);
  EXPECT_GT(stats().references.ephemeron.cleared, 0U);
}

using ReferenceReports = HeapTest;

TEST_F(ReferenceReports, StatsAndTheLogCountEachKind) {
  const TemporaryDirectory directory;
  start_heap("-Xlog:gc+ref:file=" + directory.path("log") + ":none");
  const Testator::Will nothing = [](Testator&) {};
  const Root living = make<Testator>(nothing);
  make<Testator>(nothing);
  const Root soft = make<SoftNode>(make<Node>());
  const Root watch = make<Watch>();
  watch->begin(make<Node>(), nullptr);
  collect_clearing_soft();
  await_cleanup();

  const ReferenceStats counts = stats().references;
  for (const ReferenceCounts& kind : {counts.soft, counts.weak, counts.finalizable, counts.phantom,
                                      counts.weak_pointer, counts.ephemeron}) {
    EXPECT_EQ(kind.cleared, 1U);
    EXPECT_GT(kind.time.count(), 0);
  }

  std::string without_times;
  std::istringstream log(directory.read("log"));
  for (std::string line; std::getline(log, line);) without_times += line.substr(0, line.rfind(',')) + "\n";
  EXPECT_EQ(without_times,
            "GC(0) SoftReference: 1 discovered, 1 cleared\n"
            "GC(0) WeakReference: 1 discovered, 1 cleared\n"
            "GC(0) FinalReference: 2 discovered, 1 cleared\n"
            "GC(0) PhantomReference: 1 discovered, 1 cleared\n"
            "GC(0) WeakPointer: 1 discovered, 1 cleared\n"
            "GC(0) Ephemeron: 1 discovered, 1 cleared\n");
}

}  // namespace
}  // namespace tenure::test
