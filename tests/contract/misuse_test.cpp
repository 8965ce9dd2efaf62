// Misuse is caught, with a message that says what to write instead.
#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

class Misuse : public HeapTest {
  void SetUp() override { start_heap("-XX:-VerifyHeap"); }
};

using EarlyMisuse = HeapTest;
using Stress = HeapTest;

constexpr const char* field_outside_heap =
    "Field was created outside the managed heap.*Root<T>.*Vector<Field";
constexpr const char* root_inside_heap = "a Root.* was created inside a managed object.*Write Field<T>";

// `auto next = node->next;` does not compile.
static_assert(!std::is_convertible_v<Field<Node>&, Field<Node>>);

TEST_F(Misuse, AFieldInAStandardVector) {
  std::vector<Field<Node>> fields;
  EXPECT_DEATH(fields.emplace_back(make<Node>()), field_outside_heap);
  EXPECT_DEATH(fields.resize(1), field_outside_heap);
}

TEST_F(Misuse, AFieldMovedIntoNativeMemory) {
  const Root list = make_list(2);
  std::vector<Field<Node>> fields;
  EXPECT_DEATH(fields.push_back(std::move(list->next)), field_outside_heap);
}

TEST_F(Misuse, AFieldAsALocalOrAStatic) {
  EXPECT_DEATH({ [[maybe_unused]] const Field<Node> local = make<Node>(); }, field_outside_heap);
  EXPECT_DEATH({ [[maybe_unused]] const AtomicField<Node> local; }, field_outside_heap);
  EXPECT_DEATH({ [[maybe_unused]] static const Field<Node> global; }, field_outside_heap);
}

TEST_F(Misuse, AClassWithFieldsOutsideTheHeap) {
  EXPECT_DEATH({ [[maybe_unused]] const Node local; }, field_outside_heap);
  EXPECT_DEATH(std::make_unique<Node>(), field_outside_heap);
}

TEST_F(EarlyMisuse, AFieldBeforeThereIsAHeap) {
  EXPECT_DEATH({ [[maybe_unused]] const Field<Node> local; }, field_outside_heap);
}

TEST_F(Misuse, ARootOrPinInsideTheHeap) {
  struct WithRoot {
    Root<Node> root;
  };
  struct WithPin {
    Pin<Node> pin;
  };
  EXPECT_DEATH(make<WithRoot>(), root_inside_heap);
  EXPECT_DEATH(make<WithRoot>(make<Node>()), root_inside_heap);
  EXPECT_DEATH(make<WithPin>(), root_inside_heap);
  EXPECT_DEATH(make_array<WithRoot>(2), root_inside_heap);
}

struct Forgetful {
  Field<Node> listed;
  long gap = 0;
  Field<Node> forgotten;
  TENURE_FIELDS(listed)
};

struct WithoutList {
  Field<Node> forgotten;
};

struct ForgetsItsBase : Node {
  Field<Node> own;
  TENURE_FIELDS(own)
};

struct ForgetsItsOwn : Node {
  Field<Node> own;
};

TEST_F(Misuse, AMissingFieldIsNamedAtTheFirstInstanceInEveryBuild) {
  make<Node>();  // so that the thread already has a buffer
  EXPECT_DEATH(make<Forgetful>(), "Forgetful has a Field at offset 16 .*TENURE_FIELDS");
  EXPECT_DEATH(make<WithoutList>(), "WithoutList has a Field at offset 0 ");
  EXPECT_DEATH(make<ForgetsItsBase>(), "ForgetsItsBase has a Field at offset 0 .*tenure::base");
  EXPECT_DEATH(make<ForgetsItsOwn>(),
               "ForgetsItsOwn has a Field at offset " + std::to_string(sizeof(Node)) + " ");
}

TEST_F(Misuse, AMissingFieldInTheElementsOfAnArray) {
  EXPECT_DEATH(make_array<Forgetful>(2), "Forgetful.* has a Field at offset 32 ");
  EXPECT_DEATH(make_array<WithoutList>(2), "WithoutList.* has a Field at offset 16 ");
}

TEST_F(Misuse, AMissingFieldInAConstructorThatCollects) {
  struct Collecting : WithoutList {
    Collecting() { collect_and_reuse(); }
  };
  EXPECT_DEATH(make<Collecting>(), "Collecting has a Field at offset 0 ");
}

#ifndef NDEBUG
TEST_F(Misuse, ADestructorThatFollowsItsField) {
  struct Unlinking {
    ~Unlinking() { parent->value = 0; }

    Field<Node> parent;
    TENURE_FIELDS(parent)
  };
  EXPECT_DEATH(
      {
        make<Unlinking>(make<Node>());
        deaths_after_full();
      },
      "the destructor of .*Unlinking followed a null Field.*set to null before its destructor.*Finalizable");
}
#endif

TEST_F(Misuse, AllocatingInsideABlockingScope) {
  make_list(2);  // so that the next allocation would be inline
  EXPECT_DEATH(
      {
        const BlockingScope blocking;
        make<Node>();
      },
      "allocated inside a BlockingScope");
}

TEST_F(Stress, CollectsEveryNAllocations) {
  start_heap("-XX:StressInterval=5");
  CollectionHistory history;
  const Root list = make_list(100);
  const std::vector<CollectionEvent> events = history.take();
  EXPECT_EQ(events.size(), 20U);
  for (const CollectionEvent& event : events) EXPECT_EQ(event.cause, CollectionCause::stress);
  EXPECT_GT(stats().full_collections, 0U);
  EXPECT_TRUE(is_intact_list(list.get(), 100));
}

struct Movable {
  unsigned char byte = 1;
};

struct Immovable : Movable {
  static constexpr bool tenure_immovable = true;
};

struct Large : Movable {
  std::array<char, 100 * kib> bytes;
};

TEST_F(Stress, PoisonsWhatItFrees) {
  start_heap("-XX:StressInterval=1");
  for (const bool is_old : {false, true}) {
    std::vector<Root<Movable>> owners{make<Movable>(), make<Immovable>(), make<Large>()};
    if (is_old) collect();
    const std::array stale{&owners[0]->byte, &owners[1]->byte, &owners[2]->byte};
    owners.clear();
    is_old ? collect() : static_cast<void>(make<Node>());
    for (const unsigned char* const byte : stale) expect_poisoned(byte);
  }
}

class Verifier : public HeapTest {
  void SetUp() override { start_heap(poisoning); }
};

TEST_F(Verifier, NamesAFieldThatWasWrittenWithoutTheBarrier) {
  const Root fields = make_array<Field<Node>>(2000);
  collect();
  const Root young = make<Node>(0, make<Node>().get());
  EXPECT_DEATH(
      {
        std::memcpy(static_cast<void*>(fields->data()), static_cast<const void*>(&young->next),
                    sizeof(Field<Node>));
        collect_young();
      },
      "Field at offset 8 of .*Array.* without the write barrier");
}

TEST_F(Verifier, NamesAFieldThatWasGivenADeadObject) {
  const Root holder = make<Node>();
  Node* const dangling = make<Node>().get();
  collect_young();
  EXPECT_DEATH(
      {
        holder->next = dangling;
        collect();
      },
      "Field at offset 0 of .*Node at .* is not a live object");
}

struct MistracedUnion {
  MistracedUnion() : number(0) {}

  bool is_object = false;
  union {
    long number;
    Field<Node> object;
  };

  void trace(Tracer& tracer) const {
    if (is_object) tracer(object);
  }
};

TEST_F(Verifier, NamesAUnionWhoseTagWasSetAfterACollection) {
  const Root value = make<MistracedUnion>();
  EXPECT_DEATH(
      {
        new (&value->object) Field<Node>(make<Node>());
        collect_young();
        value->is_object = true;
        collect_young();
      },
      "Field at offset 8 of .*MistracedUnion at .* is not a live object");
}

// To the collector it is a pointer to something outside the heap, which a runtime's slots may hold.
TEST_F(Verifier, LeavesANumberUnderTheTagOfAFieldAlone) {
  const Root value = make<MistracedUnion>();
  value->number = 4242;
  value->is_object = true;
  collect_and_reuse();
  EXPECT_EQ(value->number, 4242);
}

TEST_F(Verifier, NamesARootThatPointsAtAnElement) {
  const Root array = make_array<long>(10);
  EXPECT_DEATH(
      {
        const std::vector<Root<long>> roots{&array[5]};
        collect();
      },
      "the Root at .* is not a live object");
}

TEST_F(Verifier, NoticesAnOverwrittenHeader) {
  const Root array = make_array<std::uint64_t>(1);
  const Root victim = make<Node>();
  const auto overflow_with = [&](std::uint64_t word) {
    *array->end() = word;
    collect();
  };
  EXPECT_DEATH(overflow_with(0x4242424242424242), "the header before .* was overwritten");
  EXPECT_DEATH(overflow_with(~std::uint64_t{0}), "the header before .* was overwritten");
}

}  // namespace
}  // namespace tenure::test
