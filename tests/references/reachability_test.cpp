// Section R: what each strength keeps alive, in which order they are cleared, and across generations.
#include <array>
#include <string>

#include "references/fixtures.hpp"

namespace tenure::test {
namespace {

class Reachability : public EitherCollectionTest {
 protected:
  Reachability() {
    start_heap(poisoning);
    queue = make<ReferenceQueue>();
  }

  Root<ReferenceQueue> queue;
  Root<Testator> rescued;
  const Testator::Will count = [this](Testator&) { ++deaths; };
  const Testator::Will rescue = [this](Testator& self) {
    ++deaths;
    rescued = &self;
  };
};

INSTANTIATE_FOR_EITHER_COLLECTION(Reachability);

TEST_P(Reachability, ACycleDiesInOneCollection) {
  Root ring = make_list(2);
  ring->next->next = ring;
  const Root phantom = make<PhantomNode>(ring, queue);
  ring = nullptr;
  collect_and_await();
  EXPECT_EQ(queue->poll(), phantom);
}

TEST_P(Reachability, ASoftReferentStaysAndAWeakOneGoes) {
  const Root soft = make<SoftReference<String>>(make<String>("soft"));
  const Root weak = make<WeakReference<String>>(make<String>("weak"));
  EXPECT_EQ(*soft->get(), "soft");
  EXPECT_EQ(*weak->get(), "weak");
  collect_and_await();
  EXPECT_EQ(*soft->get(), "soft");
  EXPECT_EQ(weak->get(), nullptr);
}

TEST_P(Reachability, AReferenceFollowsAStronglyHeldReferentThroughCollections) {
  const Root box = make<Box<Node>>();
  std::array<Root<Reference>, 3> references;
  std::uintptr_t first_address = 0;
  std::size_t hash = 0;
  on_another_thread([&] {
    make_garbage(256 * kib);
    box->content = make_list(3);
    make_garbage(256 * kib);  // or it would share a region with the pinned references
    first_address = hide(box->content.get());
    hash = identity_hash(box->content.get());
    for (std::size_t index = 0; index < references.size(); ++index)
      references[index] = make_reference(all_strengths[index], box->content, queue);
  });
  for (int round = 0; round < 20; ++round) collect_and_await();
  EXPECT_EQ(hide(box->content.get()) != first_address, is_moving_program);
  EXPECT_EQ(identity_hash(box->content.get()), hash);
  for (const Root<Reference>& reference : references) EXPECT_TRUE(reference->refers_to(box->content));
  EXPECT_EQ(drain(queue), 0);
}

TEST_P(Reachability, APathIsAsStrongAsItsWeakestLink) {
  Root node = make<Node>();
  const Root witness = make<WeakNode>(node);
  const Root weak_to_soft = make<WeakReference<SoftNode>>(make<SoftNode>(node));
  node = nullptr;
  collect_and_await();
  EXPECT_TRUE(is_cleared(weak_to_soft));
  EXPECT_TRUE(is_cleared(witness));
}

TEST_P(Reachability, ARetainedSoftReferenceActsAsAStrongOne) {
  const Root soft = make<SoftReference<Testator>>(make<Testator>(count));
  const Root weak = make<WeakNode>(soft->get());
  soft->get()->reference = make<WeakNode>(make<Node>(), queue);
  collect_and_await();
  EXPECT_EQ(weak->get(), soft->get());
  EXPECT_EQ(queue->poll(), soft->get()->reference);
  EXPECT_EQ(deaths, 0);
}

TEST_P(Reachability, AllAreClearedBeforeTheCollectionReturns) {
  const Root first = make<WeakNode>(make_list(2), queue);
  const Root second = make<WeakNode>(first->get()->next, queue);
  GetParam().run();
  EXPECT_TRUE(is_cleared(first));
  EXPECT_TRUE(is_cleared(second));
}

// Also ref/Basic.
TEST_P(Reachability, WeakGoesBeforeTheFinalizerAndPhantomAfterTheSecondDeath) {
  rescued = make<Testator>(rescue, 0, make<Node>(1).get());
  const Root weak = make<WeakNode>(rescued, queue);
  const Root weak_to_child = make<WeakNode>(rescued->next, queue);
  const Root phantom = make<PhantomNode>(rescued, queue);
  const Root phantom_to_child = make<PhantomNode>(rescued->next, queue);

  rescued = nullptr;
  collect_and_await();
  EXPECT_TRUE(is_intact_list(rescued.get(), 2));
  EXPECT_TRUE(is_cleared(weak) && is_cleared(weak_to_child));
  EXPECT_TRUE(phantom->refers_to(rescued) && phantom_to_child->refers_to(rescued->next));
  EXPECT_EQ(drain(queue), 2);

  rescued = nullptr;
  collect_and_await();
  EXPECT_EQ(rescued, nullptr);
  EXPECT_TRUE(is_cleared(phantom) && is_cleared(phantom_to_child));
  EXPECT_EQ(drain(queue), 2);
  EXPECT_EQ(deaths, 1);
}

// ref/PhantomReferentClearing
TEST_P(Reachability, ANotifiedPhantomReferenceRetainsNothing) {
  Root parent = make<Box<Mortal>>();
  parent->content = make<Mortal>(deaths);
  const Root phantom = make<PhantomReference<Box<Mortal>>>(parent, queue);
  parent = nullptr;
  collect_and_await();
  EXPECT_TRUE(phantom->is_enqueued());
  EXPECT_EQ(deaths, 1);
}

TEST_P(Reachability, AnUnreachableReferenceIsNotEnqueued) {
  for (const ReferenceStrength strength : all_strengths) make_reference(strength, make<Node>(), queue);
  collect_and_await();
  EXPECT_EQ(drain(queue), 0);
}

TEST_P(Reachability, AReferenceThatOnlyAFinalizerReachesIsStrongForThatCollection) {
  for (const ReferenceStrength strength : {ReferenceStrength::weak, ReferenceStrength::phantom}) {
    make<Testator>(rescue)->reference = make_reference(strength, make_list(3), queue);
    collect_and_await();
    ASSERT_NE(rescued, nullptr);
    EXPECT_EQ(state_of(rescued->reference), "active/registered");
    if (const Root weak = dynamic_pointer_cast<WeakNode>(rescued->reference)) {
      EXPECT_TRUE(is_intact_list(weak->get().get(), 3));
    }

    collect_and_await();
    EXPECT_EQ(queue->poll(), rescued->reference);
  }
}

struct Entry : WeakNode {
  Entry(const Root<Node>& key, const Root<ReferenceQueue>& queue)
      : WeakNode(key, queue), value(make_list(3)) {}

  Field<Node> value;
  TENURE_FIELDS(value)
};

TEST_P(Reachability, TheFieldsOfASubclassAreStrong) {
  const Root entry = make<Entry>(make<Node>(), queue);
  collect_and_await();
  EXPECT_EQ(dynamic_pointer_cast<Entry>(queue->poll()), entry);
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(entry->value.get(), 3));
}

struct Shape {
  virtual int corners() const { return 4; }

  Field<Node> outline = make_list(3);
  TENURE_FIELDS(outline)
};

struct WatchingShape : Shape, WeakNode {
  using WeakNode::WeakNode;
};

struct ShapedNode : Shape, Node {
  TENURE_FIELDS(base<Shape>(this), base<Node>(this))
};

TEST_P(Reachability, AReferenceAndItsReferentMayBeSecondBases) {
  Root referent = make<ShapedNode>();
  Root<WeakNode> reference = make<WatchingShape>(referent, queue);
  collect_young();
  EXPECT_TRUE(reference->refers_to(referent));
  EXPECT_EQ(reference->get().get(), static_cast<Node*>(referent.get()));

  referent = nullptr;
  GetParam().run();
  reference = nullptr;
  collect_and_reuse();
  const Root shape = dynamic_pointer_cast<Shape>(queue->remove());
  EXPECT_TRUE(is_intact_list(shape->outline.get(), 3));
}

struct Farewell : WeakNode {
  Farewell(const Root<Node>& referent, const Root<ReferenceQueue>& queue, Counter& deaths)
      : WeakNode(referent, queue), deaths(&deaths) {}
  ~Farewell() {
    EXPECT_EQ(get(), nullptr);
    EXPECT_FALSE(enqueue());
    ++*deaths;
  }

  Counter* deaths;
};

TEST_P(Reachability, AReferencesDestructorFindsNeitherReferentNorQueue) {
  const Root referent = make<Node>();
  make<Farewell>(referent, queue, deaths);
  collect_and_await();
  EXPECT_EQ(deaths, 1);
  EXPECT_EQ(drain(queue), 0);
}

TEST_P(Reachability, AReferencesConstructorMayCollect) {
  struct Eager : WeakNode {
    explicit Eager(const Root<ReferenceQueue>& queue) : WeakNode(make_list(3), queue) { collect_and_reuse(); }
  };
  const Root eager = make<Eager>(queue);
  collect();
  await_cleanup();
  EXPECT_EQ(queue->poll(), eager);
}

using ReferencesAcrossGenerations = HeapTest;

TEST_F(ReferencesAcrossGenerations, OnlyAFullCollectionFindsAnOldReferentDead) {
  start_heap();
  const Testator::Will count = [&](Testator&) { ++deaths; };
  Root referent = make<Testator>(count);
  collect();
  const Root weak = make<WeakNode>(referent);
  referent = nullptr;
  EXPECT_EQ(deaths_after_young(), 0);
  EXPECT_FALSE(is_cleared(weak));
  EXPECT_EQ(deaths_after_full(), 1);
  EXPECT_TRUE(is_cleared(weak));
}

// Here Tenure departs from HotSpot, which would keep the referent until a full collection.
TEST_F(ReferencesAcrossGenerations, AYoungCollectionClearsAReferenceThatItPromotes) {
  start_heap("-XX:+AlwaysTenure");
  const Root queue = make<ReferenceQueue>();
  const Root box = make<Box<WeakNode>>();
  on_another_thread([&] { box->content = make<WeakNode>(make<Node>(), queue); });
  collect_young();
  EXPECT_EQ(generation_of(box->content.get()), Generation::old);
  EXPECT_EQ(queue->remove(), box->content);
  EXPECT_EQ(stats().full_collections, 0U);
}

struct Bulky : WeakNode {
  using WeakNode::WeakNode;
  std::array<char, 2 * kib> padding{};
};

TEST_F(ReferencesAcrossGenerations, AReferenceInOldFollowsItsYoungReferentAndThenLetsItGo) {
  start_heap("-XX:PretenureSizeThreshold=2k");
  const Root queue = make<ReferenceQueue>();
  const Root box = make<Box<Node>>();
  Root<Bulky> weak;
  on_another_thread([&] { weak = make<Bulky>(box->content = make_list(3), queue); });
  ASSERT_EQ(generation_of(weak.get()), Generation::old);
  for (int round = 0; round < 3; ++round) {
    collect_young();
    on_another_thread([&] { EXPECT_EQ(weak->get(), box->content); });
  }
  box->content = nullptr;
  collect_young();
  await_cleanup();
  EXPECT_EQ(queue->poll(), weak);
  EXPECT_EQ(stats().full_collections, 0U);
}

TEST_F(ReferencesAcrossGenerations, ADeadOldObjectKeepsItsYoungReferenceGoing) {
  start_heap();
  const Root queue = make<ReferenceQueue>();
  Root holder = make<Box<WeakNode>>();
  collect();
  holder->content = make<WeakNode>(make<Node>(), queue);
  holder = nullptr;
  collect_young();
  await_cleanup();
  EXPECT_EQ(drain(queue), 1);
}

TEST_F(ReferencesAcrossGenerations, APromotionFailureLosesNoReference) {
  start_heap("-Xms12m -Xmx12m -Xmn8m");
  CollectionHistory history;
  const Root queue = make<ReferenceQueue>();
  const Root references = make<Vector<Field<WeakReference<Block>>>>();
  Root<Block> kept;
  for (int count = 0; count < 5000; ++count) {
    kept = make<Block>(kept.get());
    references->push_back(make<WeakReference<Block>>(count % 10 == 0 ? make<Block>() : kept, queue));
  }
  collect_young();
  EXPECT_EQ(history.take_kinds(), "PF");
  EXPECT_EQ(drain(queue), 500);
  for (std::size_t index = references->size(); index-- > 0; kept = kept->next)
    ASSERT_EQ((*references)[index]->get(), index % 10 == 0 ? nullptr : kept);
}

}  // namespace
}  // namespace tenure::test
