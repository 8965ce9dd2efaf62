// A collection at every instruction of the containers' operations.
#include <atomic>
#include <cstddef>
#include <initializer_list>
#include <memory>

#include "threads/stepping.hpp"

namespace tenure::test {
namespace {

using Items = Vector<Field<Item>>;
using ItemsByNumber = HashMap<int, Field<Item>>;

// The store is as old as a holder, and the items 0 to `size` - 1 are young.
Root<Items> make_items(Trial& trial, std::size_t size, std::size_t capacity) {
  Root items = make<Items>();
  items->reserve(capacity);
  trial.age_all();
  while (items->size() < size) items->push_back(trial.item(items->size()));
  return items;
}

void expect_items(const Trial& trial, const auto& items, std::initializer_list<std::size_t> ids) {
  ASSERT_EQ(items.size(), ids.size());
  std::size_t index = 0;
  for (const std::size_t id : ids) EXPECT_TRUE(trial.is(items[index++], id));
}

TEST_P(Stepping, VectorPush) {
  everywhere([](Trial& trial) {
    const Root items = make_items(trial, 1, 2);
    Root pushed = trial.item(1);
    trial.step([&] {
      items->push_back(pushed);
      pushed = nullptr;
    });
    expect_items(trial, *items, {0, 1});
  });
}

TEST_P(Stepping, VectorPushThatGrows) {
  everywhere([](Trial& trial) {
    const Root items = make_items(trial, 2, 2);
    ASSERT_EQ(items->capacity(), 2U);
    Root pushed = trial.item(2);
    trial.step([&] {
      items->push_back(pushed);
      pushed = nullptr;
    });
    expect_items(trial, *items, {0, 1, 2});
  });
}

TEST_P(Stepping, VectorPop) {
  everywhere([](Trial& trial) {
    const Root items = make_items(trial, 2, 2);
    Root<Item> popped;
    trial.step([&] {
      Item* const last = items->back().get();
      items->pop_back();
      popped = last;
    });
    expect_items(trial, *items, {0});
    EXPECT_TRUE(trial.is(popped, 1));
  });
}

TEST_P(Stepping, VectorInsert) {
  everywhere([](Trial& trial) {
    const Root items = make_items(trial, 2, 4);
    Root inserted = trial.item(2);
    trial.step([&] {
      items->insert(items->begin(), inserted);
      inserted = nullptr;
    });
    expect_items(trial, *items, {2, 0, 1});
  });
}

TEST_P(Stepping, VectorErase) {
  everywhere([](Trial& trial) {
    const Root items = make_items(trial, 3, 4);
    trial.step([&] { items->erase(items->begin()); });
    expect_items(trial, *items, {1, 2});
  });
}

TEST_P(Stepping, DequePushIntoANewBlock) {
  everywhere([](Trial& trial) {
    const Root items = make<Deque<Field<Item>>>(1);
    trial.age_all();
    items->front() = trial.item(0);
    Root pushed = trial.item(1);
    trial.step([&] {
      items->push_front(pushed);
      pushed = nullptr;
    });
    expect_items(trial, *items, {1, 0});
  });
}

TEST_P(Stepping, DequeRotate) {
  everywhere([](Trial& trial) {
    const Root items = make<Deque<Field<Item>>>(2);
    trial.age_all();
    for (std::size_t id = 0; id < 2; ++id) items[id] = trial.item(id);
    trial.step([&] {
      Item* const first = items->front().get();
      items->pop_front();
      items->push_back(first);
    });
    expect_items(trial, *items, {1, 0});
  });
}

TEST_P(Stepping, AtomicRootExchange) {
  everywhere([](Trial& trial) {
    const auto shared = std::make_unique<std::atomic<Root<Item>>>();
    trial.age_all();
    *shared = trial.item(0);
    Root passing = trial.item(1);
    trial.step([&] { passing = shared->exchange(passing); });
    EXPECT_TRUE(trial.is(passing, 0));
    EXPECT_TRUE(trial.is(shared->load(), 1));
  });
}

TEST_P(Stepping, HashMapFirstInsert) {
  everywhere([](Trial& trial) {
    const Root map = trial.holder<ItemsByNumber>();
    Root value = trial.item(0);
    trial.step([&] {
      map->try_emplace(10, value);
      value = nullptr;
    });
    EXPECT_TRUE(trial.is(map->at(10), 0));
  });
}

TEST_P(Stepping, HashMapInsertByIdentity) {
  everywhere([](Trial& trial) {
    const Root map = make<HashMap<Field<Item>, Field<Item>>>();
    map->reserve(2);
    trial.age_all();
    Root key = trial.item(0);
    Root value = trial.item(1);
    trial.step([&] {
      map->try_emplace(key, value);
      key = nullptr;
      value = nullptr;
    });
    ASSERT_EQ(map->size(), 1U);
    ASSERT_TRUE(trial.is(map->begin()->first, 0));
    EXPECT_TRUE(trial.is(map->at(map->begin()->first), 1));
  });
}

// The last entry moves into the gap.
TEST_P(Stepping, HashMapErase) {
  everywhere([](Trial& trial) {
    const Root map = make<ItemsByNumber>();
    map->reserve(2);
    trial.age_all();
    map->try_emplace(10, trial.item(0));
    map->try_emplace(11, trial.item(1));
    trial.step([&] { map->erase(10); });
    EXPECT_EQ(map->size(), 1U);
    EXPECT_TRUE(trial.is(map->at(11), 1));
  });
}

TEST_P(Stepping, ArrayCopy) {
  everywhere([](Trial& trial) {
    const Root to = make_array<Field<Item>>(2);
    trial.age_all();
    Root from = make_array<Field<Item>>(2);
    for (std::size_t id = 0; id < 2; ++id) from->at(id) = trial.item(id);
    trial.step([&] {
      to->copy_from(*from, 0, 0, 2);
      from = nullptr;
    });
    expect_items(trial, *to, {0, 1});
  });
}

TEST_P(Stepping, ArrayCopyOntoItself) {
  everywhere([](Trial& trial) {
    const Root array = make_array<Field<Item>>(3);
    trial.age_all();
    for (std::size_t id = 0; id < 3; ++id) array->at(id) = trial.item(id);
    trial.step([&] { array->copy_from(*array, 1, 0, 2); });
    expect_items(trial, *array, {1, 2, 2});
  });
}

using Supplier = Function<Root<Item>()>;

TEST_P(Stepping, FunctionAssign) {
  everywhere([](Trial& trial) {
    const Root function = trial.holder<Supplier>();
    Root bound = trial.item(0);
    trial.step([&] {
      *function = closure([](Item* item) { return Root(item); }, bound);
      bound = nullptr;
    });
    EXPECT_TRUE(trial.is((*function)(), 0));
  });
}

TEST_P(Stepping, FunctionThatClearsItselfInItsCall) {
  everywhere([](Trial& trial) {
    const Root function = trial.holder<Supplier>();
    const auto clear_and_return = [&](Item* item) {
      *function = nullptr;
      return Root(item);
    };
    *function = closure(clear_and_return, trial.item(0));
    Root<Item> result;
    trial.step([&] { result = (*function)(); });
    EXPECT_TRUE(trial.is(result, 0));
  });
}

}  // namespace
}  // namespace tenure::test
