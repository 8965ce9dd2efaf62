// Described types, tagged values and root sources in C++. types_test.c goes through every layout.
#include <malloc.h>
#include <tenure/tenure.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

constexpr std::uint64_t nan_prefix = 0xfffc'0000'0000'0000;
constexpr Encoding nan_boxing = Encoding::nan_boxed(nan_prefix);
constexpr Encoding odd_integers = Encoding::low_bits(1, 0);

std::uint64_t tagged(const Root<Node>& node, std::uint64_t tag) {
  return reinterpret_cast<std::uintptr_t>(node.get()) | tag;
}

struct Instance {
  Node* strong;
  Node* weak;
  std::uint64_t traced;
  std::size_t length;

  std::uint64_t& element(std::size_t index) { return reinterpret_cast<std::uint64_t*>(this + 1)[index]; }
};

TypeDescription describe_instance() {
  return {.name = "Instance",
          .size = sizeof(Instance),
          .slots = {{.name = "strong", .offset = offsetof(Instance, strong)},
                    {.name = "weak", .offset = offsetof(Instance, weak), .is_weak = true}},
          .element_size = 8,
          .length_offset = offsetof(Instance, length),
          .element_slots = {{.name = "element", .encoding = odd_integers}},
          .trace = [](void* object, Tracer& tracer) {
            tracer.strong(static_cast<Instance*>(object)->traced, nan_boxing);
          }};
}

Instance& instance_in(const Root<void>& object) { return *static_cast<Instance*>(object.get()); }

using RuntimeTypes = HeapTest;

TEST_F(RuntimeTypes, SlotsElementsAndACallbackCombineAndMayPointAtCppObjects) {
  start_heap("-XX:StressInterval=50");
  const RuntimeType type(describe_instance());
  for (const std::size_t length : {1, 5000}) {
    const Root object = type.allocate(length);
    collect();
    Instance& instance = instance_in(object);
    store(instance.strong, make_list(3).get());
    store(instance.weak, make_list(3).get());
    store(instance.traced, tagged(make_list(4), nan_prefix));
    store(instance.element(length - 1), tagged(make_list(5), 2));
    collect_and_reuse();
    EXPECT_EQ(instance.length, length);
    EXPECT_TRUE(is_intact_list(instance.strong, 3));
    EXPECT_EQ(instance.weak, nullptr);
    EXPECT_TRUE(is_intact_list(untag<Node>(instance.traced), 4));
    EXPECT_TRUE(is_intact_list(untag<Node>(instance.element(length - 1)), 5));
  }
}

static_assert(!std::is_assignable_v<TaggedField<nan_boxing>&, double> &&
              !std::is_constructible_v<TaggedRoot<nan_boxing>, double>);

TEST_F(RuntimeTypes, AnArrayIsWrittenInBulkWalkedAndFinalizedOnRequest) {
  start_heap(poisoning);
  CleanupQueue queue;
  std::size_t finalized_length = 0;
  const RuntimeType type({.name = "Table",
                          .element_size = 8,
                          .element_slots = {{.name = "item"}},
                          .finalize = [&](void* object) { finalized_length = length_of(object); },
                          .cleanup_queue = &queue});
  Root table = type.allocate(10'000);
  collect();
  {
    const Root list = make_list(3);
    std::fill_n(static_cast<Node**>(table.get()), length_of(table.get()), list.get());
    note_changed(table.get());
  }
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(static_cast<Node**>(table.get())[9'999], 3));
  EXPECT_TRUE(type.instances() == std::vector{table} && RuntimeType::all_instances() == std::vector{table});

  table = nullptr;
  collect();
  EXPECT_EQ(pending_finalizers().at("Table"), 1U);
  EXPECT_EQ(queue.run(), 1U);
  EXPECT_EQ(finalized_length, 10'000U);
  EXPECT_TRUE(type.instances().empty());
}

TEST_F(RuntimeTypes, ACallbackMayLeaveOutTrailingFieldsThatAreGone) {
  struct Frame {
    std::size_t capacity;
    std::size_t depth;
    Field<Node>* items() { return reinterpret_cast<Field<Node>*>(this + 1); }
  };
  start_heap();
  const RuntimeType type({.name = "Frame",
                          .size = sizeof(Frame),
                          .element_size = sizeof(Field<Node>),
                          .length_offset = offsetof(Frame, capacity),
                          .trace = [](void* object, Tracer& tracer) {
                            auto* const frame = static_cast<Frame*>(object);
                            for (std::size_t index = 0; index < frame->depth; ++index)
                              tracer(frame->items()[index]);
                          }});
  const Root frame = static_pointer_cast<Frame>(type.allocate(8));
  for (const int value : {1, 2}) {
    const Root node = make<Node>(value);
    std::construct_at(frame->items() + frame->depth++, node);
  }
  std::destroy_at(frame->items() + --frame->depth);
  collect();
  EXPECT_EQ(frame->items()[0]->value, 1);
}

TEST_F(RuntimeTypes, ATypeKnowsItsInstancesAndMoves) {
  start_heap();
  RuntimeType first({.name = "First", .size = 8});
  const Root object = first.allocate();
  RuntimeType second({.name = "Second", .size = 8});
  EXPECT_FALSE(second.has_instance(object.get()));
  EXPECT_FALSE(second.has_instance(nullptr));
  second = std::move(first);
  EXPECT_TRUE(second.has_instance(object.get()));
  EXPECT_EQ(second.description().name, "First");
}

TEST_F(RuntimeTypes, TheSlotsOfAnObjectThatSpansRegionsAreUpdatedOnce) {
  start_heap();
  const RuntimeType type({.name = "Bytes",
                          .size = sizeof(Instance),
                          .slots = {{.name = "strong", .offset = offsetof(Instance, strong)}},
                          .element_size = 1,
                          .length_offset = offsetof(Instance, length)});
  const Root bytes = type.allocate(200 * kib);
  on_another_thread([&] {
    make_garbage(64 * kib);
    store(instance_in(bytes).strong, make_list(3000).get());
  });
  collect();
  EXPECT_TRUE(is_intact_list(instance_in(bytes).strong, 3000));
}

TEST_F(RuntimeTypes, FailuresAreExceptions) {
  start_heap();
  EXPECT_THROW(RuntimeType({.name = "Empty"}), std::invalid_argument);
  EXPECT_THROW((void)RuntimeType({.name = "Fixed", .size = 8}).allocate(1), std::invalid_argument);
  EXPECT_THROW((void)RuntimeType(describe_instance()).allocate(8 * mib), OutOfMemory);
  EXPECT_THROW(RootSource("empty", nullptr), std::invalid_argument);
}

TEST_F(RuntimeTypes, TheDestructorSeesPointersZeroedAndOtherValuesIntact) {
  start_heap();
  TypeDescription description = describe_instance();
  description.finalize = [](void* object) {
    EXPECT_TRUE(is_intact_list(static_cast<Instance*>(object)->strong, 3));
  };
  description.destroy = [&](void* object) {
    Instance& instance = *static_cast<Instance*>(object);
    EXPECT_EQ(instance.strong, nullptr);
    EXPECT_EQ(instance.traced, 0U);
    EXPECT_EQ(instance.element(0), 0U);
    EXPECT_EQ(instance.element(1), 43U);
    ++deaths;
  };
  {
    const Root object = RuntimeType(description).allocate(2);
    Instance& instance = instance_in(object);
    store(instance.strong, make_list(3).get());
    store(instance.traced, tagged(make<Node>(), nan_prefix));
    store(instance.element(0), tagged(make<Node>(), 2));
    store(instance.element(1), 43);
  }
  EXPECT_EQ(deaths_after_full(), 0);
  EXPECT_EQ(deaths_after_full(), 1);
}

// As a class holds its superclass.
RuntimeType make_type_that_owns_another(const std::shared_ptr<int>& witness) {
  const auto base = std::make_shared<RuntimeType>(
      TypeDescription{.name = "Base", .size = 8, .trace = [witness](void*, Tracer&) {}});
  RuntimeType derived({.name = "Derived", .size = 8, .trace = [base](void*, Tracer&) {}});
  (void)base->allocate();
  (void)derived.allocate();
  return derived;
}

TEST_F(RuntimeTypes, UnloadingOneMayReleaseAnother) {
  const auto witness = std::make_shared<int>();
  start_heap();
  make_type_that_owns_another(witness);
  collect();
  collect();
  EXPECT_EQ(witness.use_count(), 1) << "by collections";

  make_type_that_owns_another(witness);
  end_heap();
  EXPECT_EQ(witness.use_count(), 1) << "as the heap ends";

  start_heap();
  {
    const RuntimeType type = make_type_that_owns_another(witness);
    end_heap();
  }
  EXPECT_EQ(witness.use_count(), 1) << "without a heap";
}

TEST_F(RuntimeTypes, ThreadsMayMakeAndReleaseThemWhileOthersCollect) {
  start_heap("-XX:StressInterval=100");
  const auto churn = [] {
    for (std::size_t words = 1; words <= 200; ++words) {
      const std::size_t offset = 8 * (words - 1);
      const Root object =
          RuntimeType({.name = "Class", .size = 8 * words, .slots = {{"last", offset}}}).allocate();
      Node*& last = static_cast<Node**>(object.get())[words - 1];
      store(last, make_list(3).get());
      make_list(10);
      EXPECT_TRUE(is_intact_list(last, 3));
    }
  };
  const std::array<std::jthread, 3> threads{std::jthread(churn), std::jthread(churn), std::jthread(churn)};
}

std::size_t resident_bytes() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

TEST_F(RuntimeTypes, AHundredThousandComeAndGoWithoutGrowth) {
  start_heap("-Xmx8m -Xms8m");
  make_garbage(16 * mib);
  const auto witness = std::make_shared<int>();
  const std::size_t types_before = stats().loaded_types;
  std::size_t most_types = 0;
  const auto churn = [&](int count) {
    for (int index = 0; index < count; ++index) {
      const RuntimeType type({.name = "Generated" + std::to_string(index),
                              .size = 8,
                              .slots = {{.name = "next"}},
                              .trace = [witness](void*, Tracer&) {}});
      const Root object = type.allocate();
      store(*static_cast<void**>(object.get()), type.allocate().get());
      if (index % 100 == 0) most_types = std::max(most_types, stats().loaded_types - types_before);
    }
  };
  churn(20'000);
  const std::size_t resident_before = resident_bytes();
  const std::size_t allocated_before = ::mallinfo2().uordblks;
  churn(80'000);

  EXPECT_LE(most_types, 1100U);
  EXPECT_LE(witness.use_count(), 1100);
  if (under_a_sanitizer) return;  // which has an allocator of its own
  EXPECT_LT(::mallinfo2().uordblks, allocated_before + 1 * mib);
  EXPECT_LT(resident_bytes(), resident_before + 4 * mib);
}

// A stale word on a stack may pin a few objects, so the tests use many. In a moving program most must move.
constexpr int value_count = 200;

template <Encoding encoding>
struct Values {
  std::array<TaggedField<encoding>, value_count> pointers;
  std::array<TaggedField<encoding>, value_count> lookalikes;
  TENURE_FIELDS(pointers, lookalikes)
};

template <Encoding encoding>
void check_tags_outlast_collections(std::uint64_t pointer_tag, std::uint64_t data_tag) {
  const Root values = make<Values<encoding>>();
  std::vector<TaggedRoot<encoding>> roots(value_count);
  std::vector<TaggedRoot<encoding>> lookalike_roots(value_count);
  std::vector<std::uint64_t> lookalikes(value_count);
  for (const auto collection : {collect_young, collect_clearing_soft, collect_young}) {
    on_another_thread([&] {
      for (int index = 0; index < value_count; ++index) {
        make<Node>();
        const Root node = make<Node>(index);
        values->pointers[index] = tagged(node, pointer_tag);
        roots[index] = tagged(make<Node>(-index), pointer_tag);
        lookalikes[index] = tagged(node, data_tag);
        values->lookalikes[index].store(lookalikes[index]);
        lookalike_roots[index] = lookalikes[index];
      }
    });
    collection();
    on_another_thread([&] {
      attach_thread();
      int moved = 0;
      for (int index = 0; index < value_count; ++index) {
        const std::uint64_t word = values->pointers[index].load();
        ASSERT_EQ(word & ~TENURE_ADDRESS_MASK, pointer_tag);
        ASSERT_EQ(untag<Node>(word)->value, index);
        ASSERT_EQ(roots[index].load() & ~TENURE_ADDRESS_MASK, pointer_tag);
        ASSERT_EQ(untag<Node>(roots[index].load())->value, -index);
        ASSERT_EQ(values->lookalikes[index].load(), lookalikes[index]);
        ASSERT_EQ(lookalike_roots[index].load(), lookalikes[index]);
        moved += untag<Node>(word) != untag<Node>(lookalikes[index]) ? 1 : 0;
      }
      EXPECT_TRUE(is_moving_program ? moved > value_count / 2 : moved == 0) << moved;
    });
  }
}

using TaggedValues = HeapTest;

TEST_F(TaggedValues, LowBitTagsOutlastCollections) {
  start_heap(poisoning);
  check_tags_outlast_collections<odd_integers>(6, 1);
}

TEST_F(TaggedValues, NanBoxesOutlastCollections) {
  start_heap(poisoning);
  check_tags_outlast_collections<nan_boxing>(nan_prefix | 1, 0);
}

TEST_F(TaggedValues, OnlyPointersOwn) {
  start_heap();
  const Root values = make<Values<nan_boxing>>();
  const auto new_address = [&] { return reinterpret_cast<std::uintptr_t>(make<Mortal>(deaths).get()); };
  TaggedRoot<nan_boxing> pointer = new_address() | nan_prefix;
  const TaggedRoot<nan_boxing> number = new_address();
  values->pointers[0] = new_address() | nan_prefix;
  values->lookalikes[0] = new_address();
  EXPECT_EQ(deaths_after_full(), 2);
  pointer = number;
  values->pointers[0] = values->lookalikes[0];
  EXPECT_EQ(deaths_after_full(), 4);
}

TEST_F(TaggedValues, AVectorOfThemGrowsAndShifts) {
  start_heap("-XX:StressInterval=20");
  const Root values = make<Vector<TaggedField<nan_boxing>>>();
  for (int index = 0; index < value_count; ++index) {
    const Root node = make<Node>(index);
    values->push_back(tagged(node, nan_prefix));
  }
  std::reverse(values->begin(), values->end());
  collect_and_reuse();
  for (int index = 0; index < value_count; ++index)
    ASSERT_EQ(untag<Node>((*values)[index].load())->value, value_count - 1 - index);
}

using RootSources = HeapTest;

TEST_F(RootSources, ReportedSlotsOwnUntilTheSourceEnds) {
  start_heap(poisoning);
  std::uint64_t value = 0;
  Mortal* mortal = nullptr;
  Node* weak_and_owned = nullptr;
  Node* weak = nullptr;
  std::optional<RootSource> source(std::in_place, "machine", [&](Tracer& tracer) {
    tracer.strong(value, nan_boxing);
    tracer.strong(mortal);
    tracer.weak(weak_and_owned);
    tracer.weak(weak);
  });
  value = tagged(make_list(3), nan_prefix);
  weak_and_owned = untag<Node>(value)->next.get();
  weak = make<Node>().get();
  mortal = make<Mortal>(deaths).get();
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(untag<Node>(value), 3));
  EXPECT_EQ(weak_and_owned, untag<Node>(value)->next.get());
  EXPECT_EQ(weak, nullptr);
  EXPECT_EQ(deaths_after_full(), 0);
  source.reset();
  EXPECT_EQ(deaths_after_full(), 1);
}

TEST_F(RootSources, ConservativeStacksMakeRawPointersOwn) {
  start_heap(std::string("-XX:+ConservativeStacks ") + poisoning);
  const Node* const list = make_list(10).get();
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(list, 10));
}

TEST_F(RootSources, RawPointersOwnOnceCUsesTheHeapUnlessAFlagForbids) {
  for (const bool forbidden : {false, true}) {
    start_heap(forbidden ? "-XX:-ConservativeStacks" : "");
    const void* volatile const local = tenure_queue_new();
    const WeakRoot watch = Root(static_cast<const ReferenceQueue*>(local));
    collect();
    EXPECT_EQ(watch.expired(), forbidden);
    end_heap();
  }
}

}  // namespace
}  // namespace tenure::test
