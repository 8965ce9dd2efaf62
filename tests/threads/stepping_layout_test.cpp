// A collection at every instruction of a change to which words of an object are Fields.
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "threads/look_alike.hpp"
#include "threads/stepping.hpp"

namespace tenure::test {
namespace {

// Numbers that do harm if they are traced as Fields.
enum class Decoy : std::uint8_t { inside_an_object, free_memory, beyond_the_heap };

FieldSizedNumber decoy(Decoy kind, const Item* item) {
  if (kind == Decoy::beyond_the_heap) return ~FieldSizedNumber{15};
  return number_like(reinterpret_cast<const char*>(item) + (kind == Decoy::free_memory ? mib : 4));
}

struct Maybe {
  std::optional<Field<Item>> item;
  TENURE_FIELDS(item)
};

struct Either {
  void set(Item* item) { value.emplace<Field<Item>>(item); }
  void set(FieldSizedNumber number) { value = number; }
  Item* item() const { return std::get<Field<Item>>(value).get(); }
  FieldSizedNumber number() const { return std::get<FieldSizedNumber>(value); }

  std::variant<FieldSizedNumber, Field<Item>> value;
  TENURE_FIELDS(value)
};

// The tag changes before the word or after it, and either way is wrong for a moment.
template <bool tag_first>
class TaggedUnion {
 public:
  TaggedUnion() : number_(0) {}

  void set(Item* item) {
    change(true, [&] { std::construct_at(&item_, item); });
  }
  void set(FieldSizedNumber number) {
    change(false, [&] { number_ = number; });
  }
  Item* item() const { return has_item_ ? item_.get() : nullptr; }
  FieldSizedNumber number() const { return has_item_ ? 0 : number_; }

  void trace(Tracer& tracer) {
    if (has_item_) tracer(item_);
  }

 private:
  void change(bool has_item, auto write) {
    if (tag_first) has_item_ = has_item;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    write();
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!tag_first) has_item_ = has_item;
  }

  bool has_item_ = false;
  union {
    FieldSizedNumber number_;
    Field<Item> item_;
  };
};

// One holder goes from an item to a number, and then the other from that number to the item.
template <class Holder, Decoy kind>
void trade_alternatives(Trial& trial) {
  const auto [to, from] = trial.holders<Holder, Holder>();
  from->set(trial.item(0).get());
  const FieldSizedNumber number = decoy(kind, from->item());
  to->set(number);
  trial.step([number, &target = *to, &source = *from] {
    Item* const ownerless = source.item();
    source.set(number);
    target.set(ownerless);
  });
  EXPECT_TRUE(trial.is(to->item(), 0));
  EXPECT_EQ(from->number(), number);
}

TEST_P(Stepping, VariantAndANumberInsideAnObject) {
  everywhere(trade_alternatives<Either, Decoy::inside_an_object>);
}

TEST_P(Stepping, VariantAndANumberInFreeMemory) {
  everywhere(trade_alternatives<Either, Decoy::free_memory>);
}

TEST_P(Stepping, UnionThatChangesItsTagFirst) {
  everywhere(trade_alternatives<TaggedUnion<true>, Decoy::beyond_the_heap>);
}

TEST_P(Stepping, UnionThatChangesItsTagLast) {
  everywhere(trade_alternatives<TaggedUnion<false>, Decoy::inside_an_object>);
}

TEST_P(Stepping, OptionalResetAndEmplace) {
  everywhere([](Trial& trial) {
    const auto [to, from] = trial.holders<Maybe, Maybe>();
    from->item.emplace(trial.item(0));
    trial.step([&target = to->item, &source = from->item] {
      Item* const ownerless = source->get();
      source.reset();
      target.emplace(ownerless);
    });
    ASSERT_TRUE(to->item.has_value());
    EXPECT_TRUE(trial.is(*to->item, 0));
    EXPECT_FALSE(from->item.has_value());
  });
}

struct Operands {
  void trace(Tracer& tracer) {
    for (std::size_t index = 0; index < depth; ++index) tracer(items[index]);
  }

  std::array<Field<Item>, 4> items;
  std::size_t depth = 0;
};

// The item loses its owner with no store to a Field.
TEST_P(Stepping, PopFromAStackWithAHook) {
  everywhere([](Trial& trial) {
    const Root stack = trial.holder<Operands>();
    stack->items[0] = trial.item(0);
    stack->depth = 1;
    Root<Item> popped;
    trial.step([&popped, &operands = *stack] { popped = operands.items[--operands.depth]; });
    EXPECT_TRUE(trial.is(popped, 0));
  });
}

// For a moment the hook reports what an earlier pop left behind, which has been freed since.
TEST_P(Stepping, PushOverAStaleField) {
  everywhere([](Trial& trial) {
    const Root stack = make<Operands>();
    stack->items[0] = trial.item(1);
    collect_young();
    trial.age_all();
    Root pushed = trial.item(0);
    trial.step([&pushed, &operands = *stack] {
      operands.items[operands.depth++] = pushed;
      pushed = nullptr;
    });
    EXPECT_TRUE(trial.is(stack->items[0], 0));
  });
}

}  // namespace
}  // namespace tenure::test
