// A collection at every instruction of a weak read, which must give null or an object that stays whole.
#include "threads/stepping.hpp"

namespace tenure::test {
namespace {

TEST_P(Stepping, WeakRootLock) {
  everywhere([](Trial& trial) {
    const WeakRoot weak = trial.item(0);
    Root<Item> read;
    trial.step([&] { read = weak.lock(); });
    EXPECT_TRUE(trial.is_null_or(read, 0));
    EXPECT_EQ(weak.lock(), read);
  });
}

// The copy must be cleared with the original.
TEST_P(Stepping, WeakRootCopy) {
  everywhere([](Trial& trial) {
    const WeakRoot weak = trial.item(0);
    WeakRoot<Item> copy;
    trial.step([&] { copy = WeakRoot(weak); });
    EXPECT_TRUE(copy.expired());
  });
}

TEST_P(Stepping, WeakFieldLock) {
  everywhere([](Trial& trial) {
    const Root weak = trial.holder<WeakField<Item>>();
    *weak = trial.item(0);
    Root<Item> read;
    trial.step([&] { read = weak->lock(); });
    EXPECT_TRUE(trial.is_null_or(read, 0));
    EXPECT_EQ(weak->lock(), read);
  });
}

TEST_P(Stepping, WeakFieldStore) {
  everywhere([](Trial& trial) {
    const auto [to_live, to_dead] = trial.holders<WeakField<Item>, WeakField<Item>>();
    const Root live = make<Box<Item>>(trial.item(0));
    Root dying = trial.item(1);
    trial.step([&, &first = *to_live, &second = *to_dead] {
      first = live->content;
      second = dying;
      dying = nullptr;
    });
    EXPECT_TRUE(trial.is(to_live->lock(), 0));
    EXPECT_TRUE(to_dead->expired());
  });
}

TEST_P(Stepping, WeakReferenceGet) {
  everywhere([](Trial& trial) {
    const Root reference = make<WeakReference<Item>>(trial.item(0));
    Root<Item> read;
    trial.step([&] { read = reference->get(); });
    EXPECT_TRUE(trial.is_null_or(read, 0));
    EXPECT_EQ(reference->get(), read);
  });
}

TEST_P(Stepping, WeakReferenceMake) {
  everywhere([](Trial& trial) {
    const Root item = trial.item(0);
    Root<WeakReference<Item>> reference;
    trial.step([&] { reference = make<WeakReference<Item>>(item); });
    EXPECT_TRUE(trial.is(reference->get(), 0));
  });
}

TEST_P(Stepping, EphemeronSet) {
  everywhere([](Trial& trial) {
    const Root pair = trial.holder<Ephemeron<Item, Item>>();
    const Root key = trial.item(0);
    Root value = trial.item(1);
    trial.step([&] {
      pair->set(key.get(), value.get());
      value = nullptr;
    });
    EXPECT_TRUE(trial.is(pair->key(), 0));
    EXPECT_TRUE(trial.is(pair->value(), 1));
  });
}

// A key that is read in time keeps its value too.
TEST_P(Stepping, EphemeronKey) {
  everywhere([](Trial& trial) {
    const Root pair = trial.holder<Ephemeron<Item, Item>>();
    pair->set(trial.item(0).get(), trial.item(1).get());
    Root<Item> key;
    trial.step([&] { key = pair->key(); });
    EXPECT_TRUE(trial.is_null_or(key, 0));
    EXPECT_TRUE(key ? trial.is(pair->value(), 1) : testing::AssertionResult(!pair->value()));
  });
}

TEST_P(Stepping, EphemeronValue) {
  everywhere([](Trial& trial) {
    const Root pair = trial.holder<Ephemeron<Item, Item>>();
    pair->set(trial.item(0).get(), trial.item(1).get());
    Root<Item> value;
    trial.step([&] { value = pair->value(); });
    EXPECT_TRUE(trial.is_null_or(value, 1));
    EXPECT_EQ(pair->key(), nullptr);
  });
}

// The collection clears another entry, and so changes the count under the operation.
TEST_P(Stepping, WeakMapPut) {
  everywhere([](Trial& trial) {
    const Root map = make<WeakMap<Item, Item>>();
    map->reserve(2);
    trial.age_all();
    map->put(trial.item(2), trial.item(3));
    const Root key = trial.item(0);
    Root value = trial.item(1);
    trial.step([&] {
      map->put(key, value);
      value = nullptr;
    });
    EXPECT_TRUE(trial.is(map->get(key), 1));
    EXPECT_EQ(map->size(), 1U);
  });
}

TEST_P(Stepping, WeakMapGetAndErase) {
  everywhere([](Trial& trial) {
    const Root map = trial.holder<WeakMap<Item, Item>>();
    const Root key = trial.item(0);
    map->put(key, trial.item(1));
    map->put(trial.item(2), trial.item(3));
    Root<Item> value;
    trial.step([&] {
      value = map->get(key);
      map->erase(key);
    });
    EXPECT_TRUE(trial.is(value, 1));
    EXPECT_EQ(map->size(), 0U);
  });
}

}  // namespace
}  // namespace tenure::test
