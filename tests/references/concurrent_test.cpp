// References, weak pointers and ephemerons under a concurrent collection.
#include <array>
#include <functional>
#include <iterator>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "references/fixtures.hpp"
#include "support/concurrent_fixture.hpp"

namespace tenure::test {
namespace {

using ConcurrentOrder = ConcurrentTest;

TEST_F(ConcurrentOrder, SoftAndWeakComeBeforeTheFinalizerAndPhantomAfterIt) {
  start_stepped_heap();
  Crowd crowd(counts);
  const Root queue = make<ReferenceQueue>();
  std::vector<Root<Reference>> references;
  Counter finalized = 0;
  const Testator::Will will = [&](Testator& self) {
    EXPECT_TRUE(is_intact_list(&self, 4));
    for (const Root<Reference>& reference : references)
      EXPECT_EQ(is_cleared(reference), reference->strength() != ReferenceStrength::phantom);
    ++finalized;
  };
  Root<Node> testator = make<Testator>(will, 0, make_list(4)->next.get());
  for (const ReferenceStrength strength : all_strengths) {
    references.push_back(make_reference(strength, testator, queue));
    references.push_back(make_reference(strength, testator->next, queue));
  }
  crowd.grow_old_and_thin_out();
  testator.reset();
  keeps_soft = false;

  finish_collection();
  EXPECT_EQ(finalized, 1);
  EXPECT_EQ(drain(queue), 4);
  crowd.expect_finalized();

  finish_collection();
  EXPECT_EQ(finalized, 1);
  EXPECT_EQ(drain(queue), 2);
  crowd.expect_gone();
}

TEST_F(ConcurrentOrder, ASoftReferenceThatIsKeptKeepsTheWeakerOnes) {
  start_stepped_heap();
  const Root soft = make<SoftNode>(make_list(3));
  const Root weak = make<WeakNode>(soft->get());
  const Root phantom = make<PhantomNode>(soft->get(), make<ReferenceQueue>());
  make_all_old();

  finish_collection();
  EXPECT_TRUE(is_intact_list(weak->get().get(), 3));
  EXPECT_FALSE(is_cleared(phantom));

  keeps_soft = false;
  finish_collection();
  EXPECT_TRUE(is_cleared(soft) && is_cleared(weak) && is_cleared(phantom));
}

TEST_F(ConcurrentOrder, ARingIsFinalizedTogetherAndOnceThoughItComesBack) {
  constexpr int length = 700;  // more than one pause selects
  start_stepped_heap();
  Root<Node> revived;
  const Testator::Will will = [&](Testator& self) {
    revived = &self;
    ++deaths;
  };
  Root<Node> first = make<Testator>(will);
  for (int count = 1; count < length; ++count)
    first->next = make<Testator>(will, count, count == 1 ? first.get() : first->next.get());
  const Root phantom = make<PhantomNode>(first, make<ReferenceQueue>());
  make_all_old();
  first.reset();

  finish_collection();
  EXPECT_EQ(deaths, length);
  finish_collection();
  EXPECT_FALSE(is_cleared(phantom));

  revived.reset();
  finish_collection();
  EXPECT_EQ(deaths, length);
  EXPECT_TRUE(is_cleared(phantom));
}

TEST_F(ConcurrentOrder, CollectClearsWhatOnlyADeadFinalizableObjectHolds) {
  const Testator::Will will = [&](Testator&) { ++deaths; };
  at_each_step([&] {
    Crowd crowd(counts);
    Root held = make<Node>();
    const WeakRoot weak = held;
    Root testator = make<Testator>(will, 0, held.get());
    crowd.grow_old_and_thin_out();
    testator.reset();
    {
      const NoNewThreads no_cleanup;
      advance();
    }
    if (!pending_finalizers().empty()) await_cleanup();  // an object in that queue does keep what it holds

    held.reset();
    collect();  // with the concurrent collection where it is
    await_cleanup();
    EXPECT_EQ(deaths, 1);
    EXPECT_TRUE(weak.expired());
  });
}

// ---- Ephemerons ----

using ConcurrentEphemerons = ConcurrentTest;
using NodesByNode = WeakMap<Node, Node>;

TEST_F(ConcurrentEphemerons, AChainLivesAndDiesWithItsFirstKey) {
  constexpr int length = 1000;
  start_stepped_heap();
  const Root map = make<NodesByNode>();
  Root first = make<Node>(length);
  for (int value = length; value-- > 0;) {
    const Root key = make<Node>(value);
    map->put(key, std::exchange(first, key));
  }
  make_all_old();

  finish_collection();
  int count = 0;
  for (Root key = first; key; key = map->get(key)) EXPECT_EQ(key->value, count++);
  EXPECT_EQ(count, length + 1);

  first.reset();
  finish_collection();
  EXPECT_EQ(map->size(), 0U);
}

TEST_F(ConcurrentEphemerons, AValueThatReachesItsKeyDiesWithIt) {
  start_stepped_heap();
  const Root map = make<WeakMap<Mortal, Mortal>>();
  Root key = make<Mortal>(deaths);
  map->put(key, make<Mortal>(deaths));
  map->get(key)->next = key;
  make_all_old();

  finish_collection();
  EXPECT_EQ(deaths, 0);

  key.reset();
  finish_collection();
  EXPECT_EQ(deaths, 2);
  EXPECT_TRUE(map->empty());
}

TEST_F(ConcurrentEphemerons, AWeakMapCountsNoEntryThatItWouldNotGive) {
  start_stepped_heap();
  std::vector<Root<Node>> keys;
  const Root map = make<NodesByNode>();
  while (keys.size() < 10'000) map->put(keys.emplace_back(make<Node>()), nullptr);  // for several pauses
  make_all_old();
  keys.resize(10);

  while (step()) {
    const auto given = static_cast<std::size_t>(std::distance(map->begin(), map->end()));
    ASSERT_EQ(map->size(), given);
  }
  EXPECT_EQ(map->size(), keys.size());
}

TEST_F(ConcurrentEphemerons, AWeakMapThatChangesAndGrowsEndsWithTheRightSize) {
  at_each_step([&] {
    Crowd crowd(counts);
    std::vector<Root<Node>> keys;
    const Root map = make<NodesByNode>();
    const auto grow_to = [&](std::size_t size) {
      while (keys.size() < size) map->put(keys.emplace_back(make<Node>()), make_list(2));
    };
    grow_to(40);
    crowd.grow_old_and_thin_out();
    keys.resize(10);
    advance();

    EXPECT_EQ(map->erase(keys.back()), 1U);
    keys.pop_back();
    grow_to(100);
    finish_collection();
    for (const Root<Node>& key : keys) EXPECT_TRUE(is_intact_list(map->get(key).get(), 2));
    finish_collection();
    EXPECT_EQ(map->size(), keys.size());
  });
}

// ---- Weak reads ----

// One weak pointer of each kind that can be in an object.
struct WeakHolder {
  void point_at(const Root<Mortal>& object) {
    field = object;
    pair.set(object.get(), object->next.get());
  }

  WeakField<Mortal> field;
  Ephemeron<Mortal, Mortal> pair;
  TENURE_FIELDS(field, pair)
};

class ConcurrentWeakRead : public ConcurrentTest {
 protected:
  using Read = std::function<Root<Mortal>()>;

  Root<Mortal> make_two_mortals() {
    Root first = make<Mortal>(deaths);
    first->next = make<Mortal>(deaths);
    return first;
  }

  // `point_at` makes a weak pointer, and returns how to read it.
  void expect_null_or_kept(const std::function<Read(const Root<Mortal>&)>& point_at) {
    std::set<bool> outcomes;
    at_each_step([&] {
      Crowd crowd(counts);
      Root object = make_two_mortals();
      const WeakRoot witness = object;
      const Read read = point_at(object);
      crowd.grow_old_and_thin_out();
      object.reset();
      advance();

      object = read();
      outcomes.insert(object != nullptr);
      EXPECT_EQ(witness.lock(), object);
      finish_collection();
      EXPECT_EQ(deaths, object ? 0 : 2);
      EXPECT_EQ(read(), object);
    });
    EXPECT_EQ(outcomes.size(), 2U);
  }
};

TEST_F(ConcurrentWeakRead, OfAWeakRoot) {
  expect_null_or_kept([](const Root<Mortal>& object) {
    return [weak = std::make_shared<WeakRoot<Mortal>>(object)] { return weak->lock(); };
  });
}

TEST_F(ConcurrentWeakRead, OfAWeakField) {
  expect_null_or_kept([](const Root<Mortal>& object) {
    const Root holder = make<WeakHolder>();
    holder->field = object;
    return [holder] { return holder->field.lock(); };
  });
}

TEST_F(ConcurrentWeakRead, OfAWeakReference) {
  expect_null_or_kept([](const Root<Mortal>& object) {
    return [weak = make<WeakReference<Mortal>>(object)] { return weak->get(); };
  });
}

TEST_F(ConcurrentWeakRead, OfASoftReferenceThatIsDue) {
  keeps_soft = false;
  expect_null_or_kept([](const Root<Mortal>& object) {
    return [soft = make<SoftReference<Mortal>>(object)] { return soft->get(); };
  });
}

TEST_F(ConcurrentWeakRead, OfAnEphemeronsValue) {
  expect_null_or_kept([](const Root<Mortal>& object) {
    const Root holder = make<WeakHolder>();
    holder->pair.set(object.get(), object.get());
    return [holder] { return holder->pair.value(); };
  });
}

TEST_F(ConcurrentWeakRead, OfAWeakMapByIteration) {
  expect_null_or_kept([](const Root<Mortal>& object) {
    const Root map = make<WeakMap<Mortal, Node>>();
    map->put(object, make<Node>());
    return [map] { return map->begin() != map->end() ? (*map->begin()).first : nullptr; };
  });
}

TEST_F(ConcurrentWeakRead, OfASlotOfARuntimeType) {
  const RuntimeType type({.name = "WeakSlot", .size = 8, .slots = {{.name = "weak", .is_weak = true}}});
  expect_null_or_kept([&](const Root<Mortal>& object) {
    const Root holder = type.allocate();
    store(*static_cast<Mortal**>(holder.get()), object.get());
    return [holder] { return Root(*static_cast<Mortal**>(holder.get())); };
  });
}

TEST_F(ConcurrentWeakRead, OfASlotOfARootSource) {
  Mortal* slot = nullptr;
  const RootSource source("weak", [&](Tracer& tracer) { tracer.weak(slot); });
  expect_null_or_kept([&](const Root<Mortal>& object) {
    slot = object.get();
    return [&] { return Root(slot); };
  });
}

TEST_F(ConcurrentWeakRead, APointerThatIsMovedOrCopiedIsClearedWhereItLands) {
  struct Distant {
    WeakHolder source, copied, moved;
    std::array<char, 64 * kib> gap{};
    TENURE_FIELDS(source, copied, moved)
  };
  at_each_step([&] {
    Crowd crowd(counts);
    Root object = make_two_mortals();
    // Far apart, so that they are cleared in different pauses.
    const Root first = make<Distant>();
    const Root second = make<Distant>();
    for (Distant* old : {first.get(), second.get()}) old->source.point_at(object);
    const WeakRoot root = object;
    crowd.grow_old_and_thin_out();
    object.reset();
    advance();

    const Root young = make<WeakHolder>(first->source);
    const auto root_copy = std::make_unique<WeakRoot<Mortal>>(root);
    first->copied = second->source;
    second->copied = first->source;
    first->moved = std::move(second->source);
    second->moved = std::move(first->source);
    finish_collection();

    EXPECT_EQ(deaths, 2);
    EXPECT_TRUE(root_copy->expired());
    for (const WeakHolder* holder :
         {young.get(), &first->copied, &first->moved, &second->copied, &second->moved})
      EXPECT_TRUE(holder->field.expired() && !holder->pair.key() && !holder->pair.value());
  });
}

}  // namespace
}  // namespace tenure::test
