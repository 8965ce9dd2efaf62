// WeakRoot, WeakField and Ephemeron.
#include <algorithm>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "references/fixtures.hpp"

namespace tenure::test {
namespace {

struct Observer {
  WeakField<Node> subject;
  TENURE_FIELDS(subject)
};

using Pair = Ephemeron<Node, Node>;

class WeakPointers : public EitherCollectionTest {
 protected:
  WeakPointers() { start_heap(poisoning); }
};

INSTANTIATE_FOR_EITHER_COLLECTION(WeakPointers);

TEST_P(WeakPointers, FollowTheirObjectAndExpireWithIt) {
  const Root box = make<Box<Node>>();
  const Root observer = make<Observer>();
  WeakRoot<Node> on_stack;
  std::vector<WeakRoot<Node>> elsewhere;
  on_another_thread([&] {
    make_garbage(256 * kib);
    box->content = make_list(3);
    observer->subject = box->content;
    elsewhere.assign(1000, box->content);
    on_stack = elsewhere[0];
  });
  for (int round = 0; round < 3; ++round) {
    collect_and_await();
    on_another_thread([&] {
      EXPECT_TRUE(is_intact_list(on_stack.lock().get(), 3));
      EXPECT_EQ(observer->subject.lock(), box->content);
      for (const WeakRoot<Node>& weak : elsewhere) ASSERT_EQ(weak.lock(), box->content);
    });
  }
  box->content = nullptr;
  collect_and_await();
  EXPECT_TRUE(on_stack.expired());
  EXPECT_TRUE(observer->subject.expired());
  EXPECT_TRUE(std::ranges::all_of(elsewhere, &WeakRoot<Node>::expired));
}

TEST_P(WeakPointers, LastWhileSoftlyHeldAndExpireBeforeTheFinalizer) {
  WeakRoot<Node> weak;
  const Root observer = make<Observer>();
  const Testator::Will check = [&](Testator&) { deaths += weak.expired() && observer->subject.expired(); };
  const Root soft = make<SoftNode>(make<Testator>(check));
  weak = soft->get();
  observer->subject = soft->get();
  collect_and_await();
  EXPECT_FALSE(weak.expired() || observer->subject.expired());
  soft->clear();
  collect_and_await();
  EXPECT_EQ(deaths, 1);
}

TEST_P(WeakPointers, ThoseThatOnlyAFinalizerReachesStayIntactForIt) {
  struct Estate : Finalizable {
    void finalize() {
      *intact = is_intact_list(weak.lock().get(), 3) && pair.key() && is_intact_list(pair.value().get(), 2);
    }
    WeakField<Node> weak{make_list(3)};
    Pair pair{make<Node>(), make_list(2)};
    Counter* intact = nullptr;
    TENURE_FIELDS(weak, pair)
  };
  make<Estate>()->intact = &deaths;
  collect_and_await();
  EXPECT_EQ(deaths, 1);
}

TEST_P(WeakPointers, InOldTheyAndEphemeronsLetAYoungObjectGo) {
  const Root observers = make_array<Observer>(10'000);
  const Root pairs = make_array<Pair>(10'000);
  const Root kept = make_array<Field<Node>>(10'000);
  collect();
  for (int index = 0; index < 10'000; ++index) {
    const Root node = make<Node>(index);
    (*observers)[index].subject = node;
    (*pairs)[index].set(node.get(), make<Node>(index, node.get()).get());
    (*kept)[index] = node;
  }
  for (int step = 2; step <= 8; step *= 2) {
    for (int index = step / 2; index < 10'000; index += step) (*kept)[index] = nullptr;
    collect_and_await();
    for (int index = 0; index < 10'000; ++index) {
      const Root value = (*pairs)[index].value();
      ASSERT_EQ((*observers)[index].subject.lock(), (*kept)[index]);
      ASSERT_EQ((*pairs)[index].key(), (*kept)[index]);
      ASSERT_EQ(value ? value->next.get() : nullptr, (*kept)[index].get());
    }
  }
}

TEST_P(WeakPointers, AWeakRootThatOutlivesTheHeapHasExpired) {
  const Root node = make<Node>();
  const WeakRoot weak = node;
  collect_and_await();
  end_heap();
  EXPECT_TRUE(weak.expired());
}

// With four workers, which the verifier makes join even small collections.
class Ephemerons : public EitherCollectionTest {
 protected:
  Ephemerons() { start_heap("-Xms64m -Xmx64m -XX:ParallelGCThreads=4"); }
};

INSTANTIATE_FOR_EITHER_COLLECTION(Ephemerons);

TEST_P(Ephemerons, AValueDiesWithItsKeyThoughItPointsAtIt) {
  Root key = make<Node>();
  const Root pair = make<Pair>(key, make<Node>(7, key.get()));
  const Root phantom = make<PhantomNode>(pair->value(), nullptr);
  collect_and_await();
  EXPECT_EQ(pair->value()->next, key);
  EXPECT_FALSE(is_cleared(phantom));
  key = nullptr;
  collect_and_await();
  EXPECT_EQ(pair->key(), nullptr);
  EXPECT_EQ(pair->value(), nullptr);
  EXPECT_TRUE(is_cleared(phantom));
}

TEST_P(Ephemerons, ALiveKeyKeepsNoValueOfADeadHolderAndANullKeyNone) {
  const Root key = make<Node>();
  make<Ephemeron<Node, Mortal>>(key, make<Mortal>(deaths));
  const Root keyless = make<Ephemeron<Node, Mortal>>(nullptr, make<Mortal>(deaths));
  collect_and_await();
  EXPECT_EQ(deaths, 2);
}

TEST_P(Ephemerons, ASoftlyHeldKeyKeepsItsValueAndWhatIsBehindIt) {
  const Root soft_key = make<SoftNode>(make<Node>());
  const Root pair = make<Ephemeron<Node, SoftNode>>(soft_key->get(), make<SoftNode>(make_list(3)));
  const WeakRoot behind = pair->value()->get();
  collect_and_await();
  EXPECT_TRUE(is_intact_list(behind.lock().get(), 3));
  collect_clearing_soft();
  EXPECT_TRUE(behind.expired());
}

// Each value is the next key. An algorithm that rescans until nothing changes would take 10^9 steps.
TEST_P(Ephemerons, ALongChainInAnyOrderLivesAndDiesInOneCollectionWithItsHashesIntact) {
  constexpr int length = 50'000;
  std::vector<int> place(length);
  std::iota(place.begin(), place.end(), 0);
  for (const std::string order : {"forward", "backward", "shuffled"}) {
    SCOPED_TRACE(order);
    if (order == "backward") std::ranges::reverse(place);
    if (order == "shuffled") std::ranges::shuffle(place, std::minstd_rand(1));
    collect();
    const Root pairs = make_array<Pair>(length);
    std::vector<std::size_t> hashes(length);
    Root<Node> key = make<Node>(length);
    for (int link = length; link-- > 0;) {
      const Root value = key;
      key = make<Node>(link);
      if (link % 2 == 0) hashes[link] = identity_hash(key.get());
      (*pairs)[place[link]].set(key.get(), value.get());
    }

    collect_and_await();
    int intact = 0;
    for (int link = 0; link < length; ++link) {
      const Pair& pair = (*pairs)[place[link]];
      intact += pair.borrow_value() != nullptr && pair.borrow_value()->value == link + 1 &&
                (link % 2 != 0 || identity_hash(pair.borrow_key()) == hashes[link]);
    }
    EXPECT_EQ(intact, length);

    // A full one, since part of the chain may have been promoted.
    key = nullptr;
    collect();
    EXPECT_TRUE(std::ranges::none_of(*pairs, &Pair::borrow_value));
  }
}

struct Nest {
  Ephemeron<Node, Nest> inner;
  Field<Node> key_of_inner;
  TENURE_FIELDS(inner, key_of_inner)
};

// No holder is found before the one around it has been resolved.
TEST_P(Ephemerons, HoldersNestDeeply) {
  constexpr int depth = 10'000;
  Root<Nest> outermost;
  for (int level = 0; level < depth; ++level) {
    const Root nest = make<Nest>();
    nest->key_of_inner = make<Node>();
    nest->inner.set(nest->key_of_inner.get(), outermost.get());
    outermost = nest;
  }
  collect_and_await();
  int levels = 0;
  for (const Nest* nest = outermost.get(); nest != nullptr; nest = nest->inner.borrow_value()) ++levels;
  EXPECT_EQ(levels, depth);

  const WeakRoot second = outermost->inner.value();
  outermost->key_of_inner = nullptr;
  collect_and_await();
  EXPECT_TRUE(second.expired());
}

TEST_P(Ephemerons, ManyMayAwaitOneKeyOfAnyLayout) {
  using AnyPair = Ephemeron<void, void>;
  const Root first_key = make<Node>();
  const Root pairs = make_array<AnyPair>(3000);
  const Root links = make_array<AnyPair>(3);
  (*links)[0].set(first_key.get(), make<Mortal>(deaths).get());
  (*links)[1].set((*links)[0].borrow_value(), make_array<char>(100 * kib).get());
  (*links)[2].set((*links)[1].borrow_value(), make<Node>().get());
  for (std::size_t index = 0; index < pairs->size(); ++index)
    (*pairs)[index].set((*links)[index % 3].borrow_value(), make<Mortal>(deaths).get());
  collect_and_await();
  EXPECT_EQ(deaths, 0);
  (*links)[0].reset();
  collect_and_await();
  EXPECT_EQ(deaths, 3001);
}

TEST_P(Ephemerons, AFinalizableKeyLosesItsValueAndKeepsItsHash) {
  std::size_t hash = 0;
  const Root pair = make<Pair>();
  const Testator::Will check = [&](Testator& self) {
    deaths += identity_hash(&self) == hash && !pair->value();
  };
  pair->set(make<Testator>(check).get(), make<Node>().get());
  hash = identity_hash(pair->borrow_key());
  collect_and_await();
  EXPECT_EQ(deaths, 1);
}

}  // namespace
}  // namespace tenure::test
