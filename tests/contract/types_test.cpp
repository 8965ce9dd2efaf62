// Any ordinary type can be managed.
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

class Types : public HeapTest {
 protected:
  void SetUp() override { start_heap(poisoning); }

  // Owned by a Field alone, and pinned by nothing.
  template <class Seen, class T = Seen>
  static Root<Box<Seen>> boxed() {
    Root box = make<Box<Seen>>();
    on_another_thread([&] { box->content = make<T>(); });
    return box;
  }
};

int value_of(const Field<Node>& node) { return node->value; }

TEST_F(Types, NeedNoBaseClass) {
  struct Empty {};
  struct Aggregate {
    double weight;
    Field<Node> node;
    TENURE_FIELDS(node)
  };
  const std::vector<Root<const void>> objects{make<int>(7), make<const char>('c'), make<Empty>(),
                                              make<Aggregate>(1.5, make<Node>(3))};
  collect_and_reuse();
  EXPECT_EQ(*static_pointer_cast<const int>(objects[0]), 7);
  EXPECT_EQ(*static_pointer_cast<const char>(objects[1]), 'c');
  EXPECT_NE(objects[2], nullptr);
  EXPECT_EQ(value_of(static_pointer_cast<const Aggregate>(objects[3])->node), 3);
}

struct Shape {
  virtual int sum() const { return value_of(first); }

  Field<Node> first = make<Node>(1);
  TENURE_FIELDS(first)
};

struct Polygon : Shape {
  int sum() const override { return Shape::sum() + value_of(second_); }

 private:
  Field<Node> second_ = make<Node>(20);
  TENURE_FIELDS(base<Shape>(this), second_)
};

struct Square final : Polygon {
  int sum() const override { return Polygon::sum() + side; }
  int side = 300;
};

TEST_F(Types, ADerivedClassIsTracedThroughAPointerToItsBase) {
  const Root polygon = boxed<Shape, Polygon>();
  const Root square = boxed<Shape, Square>();
  collect_and_reuse();
  EXPECT_EQ(polygon->content->sum(), 21);
  EXPECT_EQ(square->content->sum(), 321);
  EXPECT_EQ(dynamic_pointer_cast<Square>(polygon->content), nullptr);
  EXPECT_EQ(dynamic_pointer_cast<Square>(square->content)->side, 300);
}

struct Left {
  Field<Node> left = make<Node>(1);
  TENURE_FIELDS(left)
};

struct Right {
  Field<Node> right = make<Node>(2);
  TENURE_FIELDS(right)
};

struct Both : Left, Right {
  TENURE_FIELDS(base<Left>(this), base<Right>(this))
};

TEST_F(Types, AnyOwnerMayPointAtASecondBase) {
  const Root field = boxed<Right, Both>();
  const Root<Right> local = make<Both>();
  const std::vector<Root<Right>> listed{make<Both>()};
  const std::vector pins{Pin<Right>(make<Both>())};
  collect_and_reuse();
  for (Right* const right : {field->content.get(), local.get(), listed[0].get(), pins[0].get()}) {
    Both* const whole = static_cast<Both*>(right);
    EXPECT_EQ(value_of(whole->left), 1);
    EXPECT_EQ(value_of(whole->right), 2);
    EXPECT_EQ(identity_hash(right), identity_hash(whole));
  }
}

TEST_F(Types, AFirstBaseMayLieBehindAVtablePointer) {
  struct Polymorphic : Left {
    virtual int answer() const { return 42; }
  };
  const Root box = boxed<Left, Polymorphic>();
  collect_and_reuse();
  EXPECT_EQ(value_of(box->content->left), 1);
  EXPECT_EQ(static_pointer_cast<Polymorphic>(box->content)->answer(), 42);
}

TEST_F(Types, ABaseMayLieManyRegionsIntoItsObject) {
  struct Bulk {
    std::array<char, 100 * kib> bytes;
  };
  struct Distant : Bulk, Right {
    TENURE_FIELDS(base<Right>(this))
  };
  const Root box = boxed<Right, Distant>();
  collect_and_reuse();
  on_another_thread([&] { box->content->right = make<Node>(5); });
  collect_and_reuse();
  EXPECT_EQ(value_of(box->content->right), 5);
}

struct West : virtual Shape {
  Field<Node> west = make<Node>(20);
  TENURE_FIELDS(base<Shape>(this), west)
};

struct East : virtual Shape {
  Field<Node> east = make<Node>(300);
  TENURE_FIELDS(base<Shape>(this), east)
};

struct Diamond : West, East {
  int sum() const override { return value_of(first) + value_of(west) + value_of(east); }
  TENURE_FIELDS(base<West>(this), base<East>(this))
};

// Too long for a table of offsets, so that its list runs at every collection and names Shape twice.
struct LongDiamond final : Diamond {
  std::array<char, kib> padding{};
};

TEST_F(Types, ADiamondsSharedFieldsAreUpdatedOnce) {
  for (const auto collection : {collect_young, collect}) {
    make_garbage(8 * kib);
    const Root by_virtual_base = boxed<Shape, Diamond>();
    const Root by_second_base = boxed<East, LongDiamond>();
    collection();
    EXPECT_EQ(by_virtual_base->content->sum(), 321);
    EXPECT_EQ(by_second_base->content->sum(), 321);
  }
}

template <std::size_t alignment, std::size_t size>
void expect_alignment_kept() {
  struct alignas(alignment) Aligned {
    std::array<char, size> bytes;
  };
  std::vector<Root<Aligned>> objects;
  std::vector<Root<Array<Aligned>>> arrays;
  for (std::size_t count = 1; count < 8; ++count) {
    objects.push_back(make<Aligned>());
    arrays.push_back(make_array<Aligned>(count));
  }
  collect_and_reuse();
  for (const auto& object : objects) EXPECT_EQ(~hide(object.get()) % alignment, 0U);
  for (const auto& array : arrays) EXPECT_EQ(~hide(array->data()) % alignment, 0U);
}

TEST_F(Types, AlignmentUpTo64IsKept) {
  expect_alignment_kept<16, 1>();
  expect_alignment_kept<32, 90>();
  expect_alignment_kept<64, 1>();
  expect_alignment_kept<64, 5000>();
}

TEST_F(Types, StandardLibraryMembersWork) {
  struct Record {
    std::string in_place = "short";  // points into the object
    std::string allocated = std::string(1000, 'x');
    std::map<int, int> map{{1, 2}};  // its nodes point back at the object
    Field<Node> node = make<Node>(3);
    TENURE_FIELDS(node)
  };
  const Root box = boxed<Record>();
  collect_and_reuse();
  box->content->in_place += "er";
  EXPECT_EQ(box->content->in_place, "shorter");
  EXPECT_EQ(box->content->allocated, std::string(1000, 'x'));
  EXPECT_EQ(box->content->map, (std::map<int, int>{{1, 2}}));
  EXPECT_EQ(value_of(box->content->node), 3);
}

struct Cursor {
  static constexpr bool tenure_immovable = true;
  std::array<char, 8> text{"abcdefg"};
  char* position = &text[3];
};

TEST_F(Types, AnImmovableTypeMayPointIntoItself) {
  const Root box = boxed<Cursor>();
  const Root cursors = make<Box<Array<Cursor>>>();
  on_another_thread([&] { cursors->content = make_array<Cursor>(2); });
  collect_and_reuse();
  EXPECT_EQ(box->content->position, &box->content->text[3]);
  EXPECT_EQ(cursors->content[1].position, &cursors->content[1].text[3]);
}

struct TaggedUnion {
  TaggedUnion() : number(0) {}

  void set_node(const Root<Node>& value) {
    std::construct_at(&node, value);
    is_node = true;
  }
  void set_number(std::uintptr_t value) {
    is_node = false;
    number = value;
  }
  void trace(Tracer& tracer) {
    if (is_node) tracer(node);
  }

  bool is_node = false;
  union {
    Field<Node> node;
    std::uintptr_t number;
  };
};

TEST_F(Types, AHookDecidesWhatIsAPointer) {
  const Root box = boxed<TaggedUnion>();
  for (const char* const generation : {"young", "old"}) {
    SCOPED_TRACE(generation);
    on_another_thread([&] { box->content->set_node(make<Node>(4)); });
    collect_young();
    EXPECT_EQ(value_of(box->content->node), 4);

    // A number that looks like a pointer, in a slot that the barrier has just seen.
    std::uintptr_t hidden = 0;
    on_another_thread([&] {
      box->content->set_node(make<Node>(5));
      hidden = hide(box->content->node.get());
      box->content->set_number(~hidden);
    });
    collect_and_reuse();
    EXPECT_EQ(~box->content->number, hidden);
  }
}

struct ListOverHook : TaggedUnion {
  ListOverHook() { set_node(make<Node>(1)); }

  Field<Node> extra = make<Node>(2);
  TENURE_FIELDS(base<TaggedUnion>(this), extra)
};

struct HookOverList : Left {
  void trace(Tracer& tracer) { tracer(base<Left>(this), extra); }

  Field<Node> extra = make<Node>(2);
};

TEST_F(Types, ListsAndHooksDeriveFromEachOther) {
  const Root list = boxed<ListOverHook>();
  const Root hook = boxed<HookOverList>();
  collect_and_reuse();
  EXPECT_EQ(value_of(list->content->node) + value_of(list->content->extra), 3);
  EXPECT_EQ(value_of(hook->content->left) + value_of(hook->content->extra), 3);
}

struct Compound {
  Compound() {
    plain[1] = make<Node>(1);
    array[99] = make<Node>(2);
    pair.second = make<Node>(3);
    std::get<1>(tuple) = make<Node>(4);
  }

  Field<Node> plain[2];
  std::array<Field<Node>, 100> array;
  std::pair<int, Field<Node>> pair;
  std::tuple<char, Field<Node>> tuple;
  Right nested;
  TENURE_FIELDS(plain, array, pair, tuple, nested)
};

TEST_F(Types, FieldsMayNestInArraysPairsTuplesAndClasses) {
  const Root box = boxed<Compound>();
  collect_and_reuse();
  const Compound& compound = *box->content;
  EXPECT_EQ(value_of(compound.plain[1]), 1);
  EXPECT_EQ(value_of(compound.array[99]), 2);
  EXPECT_EQ(value_of(compound.pair.second), 3);
  EXPECT_EQ(value_of(std::get<1>(compound.tuple)), 4);
  EXPECT_EQ(value_of(compound.nested.right), 2);
}

struct Changing {
  std::optional<Field<Mortal>> optional;
  std::variant<long, Field<Mortal>> variant;
  TENURE_FIELDS(optional, variant)
};

TEST_F(Types, OptionalsAndVariantsOwnOnlyWhatTheyHoldNow) {
  const Root box = boxed<Changing>();
  collect();
  box->content->optional.emplace(make<Mortal>(deaths));
  box->content->variant.emplace<1>(make<Mortal>(deaths));
  EXPECT_EQ(deaths_after_young(), 0);
  box->content->optional.reset();
  EXPECT_EQ(deaths_after_young(), 1);
  EXPECT_EQ(deaths_after_full(), 1);
  box->content->variant = 5L;
  EXPECT_EQ(deaths_after_full(), 2);
}

TEST_F(Types, AnAtomicFieldInAnOldObjectOwnsWhateverWasStoredLast) {
  const Root field = make<AtomicField<Mortal>>();
  collect();
  field->store(make<Mortal>(deaths));
  EXPECT_EQ(deaths_after_young(), 0);
  EXPECT_NE(field->exchange(make<Mortal>(deaths)), nullptr);
  EXPECT_EQ(deaths_after_young(), 1);

  Root<Mortal> expected;
  EXPECT_FALSE(field->compare_exchange(expected, nullptr));
  EXPECT_EQ(expected, field->load());
  collect();
  EXPECT_TRUE(field->compare_exchange(expected, make<Mortal>(deaths)));
  EXPECT_EQ(deaths_after_young(), 1);
}

struct NamesItsFieldTwice {
  Field<Block> block;

  void trace(Tracer& tracer) { tracer(block, block); }
};

TEST_F(Types, WorkersMayMeetAtAFieldThatAHookNamesTwice) {
  start_heap("-Xms64m -Xmx64m -Xmn48m -XX:SurvivorRatio=2 -XX:ParallelGCThreads=4");
  constexpr std::size_t blocks = 2000;
  const Root holders = make_array<Field<NamesItsFieldTwice>>(8 * blocks);
  for (std::size_t index = 0; index < holders->size(); ++index) {
    holders[index] =
        make<NamesItsFieldTwice>(index < blocks ? make<Block>() : Root(holders[index % blocks]->block));
  }
  for (int round = 0; round < 10; ++round) collect_young();
  collect();
  for (std::size_t index = blocks; index < holders->size(); ++index) {
    ASSERT_EQ(holders[index]->block.get(), holders[index % blocks]->block.get());
  }
}

}  // namespace
}  // namespace tenure::test
