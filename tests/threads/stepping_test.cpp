// A collection at every instruction of allocation, and of the operations on Fields and Roots.
#include "threads/stepping.hpp"

#include <cstdint>
#include <memory>
#include <utility>

namespace tenure::test {

INSTANTIATE_TEST_SUITE_P(While, Stepping, testing::Values(Stance::blocked, Stance::spinning, Stance::woken),
                         Stepping::name_of);

namespace {

using Cell = Box<Item>;

struct Couple {
  Couple(Item* first, Item* second) : first(first), second(second) {}

  Field<Item> first;
  Field<Item> second;
  TENURE_FIELDS(first, second)
};

TEST_P(Stepping, MakePlain) {
  everywhere([](Trial& trial) {
    const Root box = trial.holder<Box<Node>>();
    trial.step([&] { box->content = make<Node>(7); });
    EXPECT_EQ(box->content->value, 7);
    EXPECT_EQ(box->content->next, nullptr);
  });
}

TEST_P(Stepping, MakeWithFields) {
  everywhere([](Trial& trial) {
    const auto [box, from] = trial.holders<Box<Couple>, Cell>();
    from->content = trial.item(0);
    from->content->left = trial.item(1);
    trial.step([&to = *box, &source = *from] {
      to.content = make<Couple>(source.content.get(), source.content->left.get());
      source.content->left = nullptr;
      source.content = nullptr;
    });
    EXPECT_TRUE(trial.is(box->content->first, 0));
    EXPECT_TRUE(trial.is(box->content->second, 1));
  });
}

TEST_P(Stepping, MakeInAConstructor) {
  struct Parent {
    Field<Node> first{make<Node>(1)};
    Field<Node> second{make<Node>(2)};
    TENURE_FIELDS(first, second)
  };
  everywhere([](Trial& trial) {
    Root<Parent> parent;
    trial.step([&] { parent = make<Parent>(); });
    EXPECT_EQ(parent->first->value, 1);
    EXPECT_EQ(parent->second->value, 2);
  });
}

TEST_P(Stepping, MakeWithADestructor) {
  everywhere([this](Trial& trial) {
    deaths = 0;
    const Root box = trial.holder<Box<Mortal>>();
    trial.step([&] { box->content = make<Mortal>(deaths); });
    EXPECT_EQ(deaths, 0);
    EXPECT_EQ(box->content->deaths, &deaths);
    box->content = nullptr;
    EXPECT_EQ(deaths_after_full(), 1);
  });
}

TEST_P(Stepping, MakeAndDropWithADestructor) {
  everywhere([this](Trial& trial) {
    deaths = 0;
    trial.step([&] { make<Mortal>(deaths); });
    EXPECT_EQ(deaths, 1);
  });
}

TEST_P(Stepping, MakeOverAligned) {
  struct alignas(64) Aligned {
    Field<Item> item;
    TENURE_FIELDS(item)
  };
  everywhere([](Trial& trial) {
    Root<Aligned> aligned;
    Root item = trial.item(0);
    trial.step([&] {
      aligned = make<Aligned>(item);
      item = nullptr;
    });
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(aligned.get()) % 64, 0U);
    EXPECT_TRUE(trial.is(aligned->item, 0));
  });
}

TEST_P(Stepping, MakeArrayOfFields) {
  everywhere([](Trial& trial) {
    const Root box = trial.holder<Box<Array<Field<Item>>>>();
    Root item = trial.item(0);
    trial.step([&] {
      box->content = make_array<Field<Item>>(3);
      (*box->content)[2] = item;
      item = nullptr;
    });
    ASSERT_EQ(box->content->size(), 3U);
    EXPECT_EQ(box->content->at(0), nullptr);
    EXPECT_TRUE(trial.is(box->content->at(2), 0));
  });
}

TEST_P(Stepping, MakeArrayOnTheSlowPath) {
  everywhere([](Trial& trial) {
    Root<Array<char>> array;
    trial.step([&] {
      array = make_array<char>(5000);
      (*array)[4999] = 'x';
    });
    ASSERT_EQ(array->size(), 5000U);
    EXPECT_EQ(array->at(0), 0);
    EXPECT_EQ(array->at(4999), 'x');
  });
}

// `operation` has to get the item from one Field to the other.
void transfer(Trial& trial, void (*operation)(Field<Item>& to, Field<Item>& from)) {
  const auto [to, from] = trial.holders<Cell, Cell>();
  from->content = trial.item(0);
  trial.step([operation, &target = to->content, &source = from->content] { operation(target, source); });
  EXPECT_TRUE(trial.is(to->content, 0));
  EXPECT_EQ(from->content, nullptr);
}

#define STEP_THROUGH_TRANSFER(name, ...)                                                                     \
  TEST_P(Stepping, name) {                                                                                   \
    everywhere([](Trial& trial) { transfer(trial, [](Field<Item> & to, Field<Item> & from) __VA_ARGS__); }); \
  }

STEP_THROUGH_TRANSFER(FieldCopyAndClear, {
  to = from;
  from = nullptr;
})

STEP_THROUGH_TRANSFER(FieldMove, { to = std::move(from); })

STEP_THROUGH_TRANSFER(FieldSwap, { to.swap(from); })

STEP_THROUGH_TRANSFER(FieldSwapThroughATemporary, { std::swap(to, from); })

STEP_THROUGH_TRANSFER(FieldClearAndThenStore, {
  Item* const ownerless = from.get();
  from.reset();
  to = ownerless;
})

STEP_THROUGH_TRANSFER(FieldStoreInANewHolder, {
  const Root fresh = make<Cell>();
  fresh->content = std::move(from);
  to = std::move(fresh->content);
})

STEP_THROUGH_TRANSFER(RootCopyOnTheStack, {
  Root first = from;
  from = nullptr;
  const Root second = first;
  first = nullptr;
  to = second;
})

STEP_THROUGH_TRANSFER(RootMoveOnTheStack, {
  Root first = from;
  from = nullptr;
  Root second = std::move(first);
  first = std::move(second);
  to = first;
})

STEP_THROUGH_TRANSFER(RootSwapOnTheStack, {
  Root<Item> first;
  Root<Item> second;
  first = from;
  from = nullptr;
  first.swap(second);
  to = second;
})

STEP_THROUGH_TRANSFER(RootMadeInMallocMemory, {
  const auto first = std::make_unique<Root<Item>>(from);
  from = nullptr;
  const auto second = std::make_unique<Root<Item>>(std::move(*first));
  to = *second;
})

#undef STEP_THROUGH_TRANSFER

TEST_P(Stepping, TreeRotation) {
  everywhere([](Trial& trial) {
    const Root tree = trial.holder<Cell>();
    tree->content = trial.item(0);
    trial.age_all();
    tree->content->left = trial.item(1);
    tree->content->left->right = trial.item(2);
    trial.step([&top = tree->content] {
      Item* const parent = top.get();
      Item* const child = parent->left.get();
      parent->left = child->right;
      child->right = parent;
      top = child;
    });
    ASSERT_TRUE(trial.is(tree->content, 1));
    ASSERT_TRUE(trial.is(tree->content->right, 0));
    EXPECT_TRUE(trial.is(tree->content->right->left, 2));
  });
}

// The item goes back and forth, so that it is against the order of scanning at least once.
void shuttle(Trial& trial, Root<Item>& first, Root<Item>& second) {
  first = trial.item(0);
  trial.step([&] {
    second = first;
    first = nullptr;
    first = std::move(second);
    first.swap(second);
  });
  EXPECT_EQ(first, nullptr);
  EXPECT_TRUE(trial.is(second, 0));
}

TEST_P(Stepping, RootsOnAnotherThreadsStack) {
  everywhere([](Trial& trial) {
    Root<Item> first;
    Root<Item> second;
    shuttle(trial, first, second);
  });
}

TEST_P(Stepping, RootsInMallocMemory) {
  everywhere(
      [](Trial& trial) { shuttle(trial, *std::make_unique<Root<Item>>(), *std::make_unique<Root<Item>>()); });
}

TEST_P(Stepping, RootFromAFieldToAnotherThreadsStack) {
  everywhere([](Trial& trial) {
    const Root from = trial.holder<Cell>();
    from->content = trial.item(0);
    Root<Item> to;
    trial.step([&to, &source = from->content] {
      Item* const ownerless = source.get();
      source = nullptr;
      to = ownerless;
    });
    EXPECT_TRUE(trial.is(to, 0));
  });
}

TEST_P(Stepping, AtomicFieldStoreAndExchange) {
  everywhere([](Trial& trial) {
    const auto [to, from] = trial.holders<AtomicField<Item>, AtomicField<Item>>();
    from->store(trial.item(0));
    trial.step([&target = *to, &source = *from] { target.store(source.exchange(nullptr)); });
    EXPECT_TRUE(trial.is(to->load(), 0));
    EXPECT_EQ(from->load(), nullptr);
  });
}

TEST_P(Stepping, AtomicFieldCompareExchange) {
  everywhere([](Trial& trial) {
    const Root top = trial.holder<AtomicField<Item>>();
    top->store(trial.item(0));
    Root desired = trial.item(1);
    Root<Item> seen;
    trial.step([&] {
      while (!top->compare_exchange(seen, desired)) continue;
      desired = nullptr;
    });
    EXPECT_TRUE(trial.is(seen, 0));
    EXPECT_TRUE(trial.is(top->load(), 1));
  });
}

TEST_P(Stepping, TaggedField) {
  static constexpr std::uint64_t tag = 0xfffc'0000'0000'0000;
  using Tagged = TaggedField<Encoding::nan_boxed(tag)>;
  everywhere([](Trial& trial) {
    const auto [to, from] = trial.holders<Tagged, Tagged>();
    from->store(tag | reinterpret_cast<std::uint64_t>(trial.item(0).get()));
    trial.step([&target = *to, &source = *from] {
      const std::uint64_t ownerless = source.load();
      source = 42;
      target = ownerless;
    });
    EXPECT_EQ(to->load() & tag, tag);
    EXPECT_TRUE(trial.is(untag<Item>(to->load()), 0));
    EXPECT_EQ(from->load(), 42U);
  });
}

// The hash shares the header with the age, which the collection changes.
TEST_P(Stepping, IdentityHash) {
  everywhere([](Trial& trial) {
    const Root cell = trial.holder<Cell>();
    cell->content = trial.item(0);
    std::size_t hash = 0;
    trial.step([&] { hash = identity_hash(cell->content.get()); });
    ASSERT_TRUE(trial.is(cell->content, 0));
    EXPECT_EQ(identity_hash(cell->content.get()), hash);
  });
}

}  // namespace
}  // namespace tenure::test
