// Half-built objects: a constructor may allocate, collect and throw.
#include <stdexcept>
#include <string>
#include <vector>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

// What a constructor does between setting one Field and the next.
using Interruption = void (*)();

void fail() {
  collect_young();
  throw std::runtime_error("half built");
}

struct Plain {
  explicit Plain(Interruption interrupt) : first(make_list(3)), second((interrupt(), make_list(4))) {}

  Field<Node> first;
  Field<Node> second;
  TENURE_FIELDS(first, second)
};

struct Hooked {
  explicit Hooked(Interruption interrupt)
      : first(make_list(3)), second((interrupt(), make_list(4))), is_built(true) {}

  void trace(Tracer& tracer) {
    if (!is_built) std::abort();
    tracer(first, second);
  }

  Field<Node> first;
  Field<Node> second;
  bool is_built;
};

struct SharedBase {
  Field<Node> first = make_list(3);
  TENURE_FIELDS(first)
};

// While this is being built, the vtable that locates SharedBase is not yet the whole object's.
struct Middle : virtual SharedBase {
  explicit Middle(Interruption interrupt) { interrupt(); }
};

struct WithVirtualBase : Middle {
  explicit WithVirtualBase(Interruption interrupt) : Middle(interrupt), second(make_list(4)) {}

  Field<Node> second;
  TENURE_FIELDS(base<SharedBase>(this), second)
};

struct WithDestructor : Plain {
  using Plain::Plain;
  std::string text = std::string(100, 'x');
};

template <std::size_t size>
struct Padded {
  explicit Padded(Interruption interrupt) : first(make_list(3)), second((interrupt(), make_list(4))) {}

  Field<Node> first;
  std::array<char, size> padding;
  Field<Node> second;
  TENURE_FIELDS(first, second)
};

struct Subject {
  const char* name;
  // Builds an object, collects, and says whether both of its lists are intact.
  bool (*survives)(Interruption);
};

template <class T>
bool survives(Interruption interrupt) {
  const Root object = make<T>(interrupt);
  collect_and_reuse();
  return is_intact_list(object->first.get(), 3) && is_intact_list(object->second.get(), 4);
}

class Construction : public HeapTest, public testing::WithParamInterface<Subject> {
 protected:
  // A type's first instance is watched, and later ones take other paths.
  static void expect_survival(Interruption interrupt) {
    for (int instance = 0; instance < 3; ++instance) EXPECT_TRUE(GetParam().survives(interrupt)) << instance;
  }
};

INSTANTIATE_TEST_SUITE_P(Of, Construction,
                         testing::Values(Subject{"Plain", survives<Plain>},
                                         Subject{"Hooked", survives<Hooked>},
                                         Subject{"VirtualBase", survives<WithVirtualBase>},
                                         Subject{"Destructor", survives<WithDestructor>},
                                         Subject{"WholeRegions", survives<Padded<40 * kib>>},
                                         Subject{"BornOld", survives<Padded<mib>>}),
                         [](const auto& info) { return info.param.name; });

TEST_P(Construction, MayCollect) {
  start_heap("-XX:-VerifyHeap");
  expect_survival(collect_and_reuse);
  end_heap();
  start_heap(poisoning);
  expect_survival(collect_young);
  expect_survival(collect);
}

TEST_P(Construction, MayBePromotedHalfWay) {
  start_heap("-XX:+AlwaysTenure");
  expect_survival(collect_young);
}

TEST_P(Construction, MayCollectAtEveryAllocation) {
  start_heap("-XX:StressInterval=1 -XX:ParallelGCThreads=1");
  EXPECT_TRUE(GetParam().survives([] {}));
}

TEST_P(Construction, LeavesNothingBehindWhenItThrows) {
  start_heap();
  for (int instance = 0; instance < 2; ++instance) {
    EXPECT_THROW(GetParam().survives(fail), std::runtime_error);
    collect_young();
    EXPECT_TRUE(GetParam().survives(collect_young));
  }
  deaths_after_full();
  collect();
  EXPECT_EQ(stats().used_bytes, 0U);
}

using Constructor = HeapTest;

struct Refusing {
  Refusing(Counter& deaths, Root<Refusing>& escaped) : deaths(&deaths), list(make_list(3)) {
    escaped = this;
    fail();
  }
  ~Refusing() { ++*deaths; }

  Counter* deaths;
  Field<Node> list;
  TENURE_FIELDS(list)
};

TEST_F(Constructor, AnObjectWhoseConstructorThrewIsNeverDestroyed) {
  start_heap();
  Root<Refusing> escaped;
  EXPECT_THROW(make<Refusing>(deaths, escaped), std::runtime_error);
  collect_and_reuse();
  escaped = nullptr;
  EXPECT_EQ(deaths_after_full(), 0);
  EXPECT_EQ(stats().used_bytes, 0U);
}

struct Tree {
  Tree(int depth, Tree* parent) : parent(parent) {
    if (depth == 0) return;
    left = make<Tree>(depth - 1, this);
    right = make<Tree>(depth - 1, this);
  }

  int count_attached() const {
    if (!left) return 1;
    return left->parent == this && right->parent == this
               ? 1 + left->count_attached() + right->count_attached()
               : 0;
  }

  Field<Tree> parent, left, right;
  TENURE_FIELDS(parent, left, right)
};

TEST_F(Constructor, NestsAndHandsOutThis) {
  start_heap("-XX:StressInterval=7 -XX:MaxTenuringThreshold=2");
  EXPECT_EQ(make<Tree>(8, nullptr)->count_attached(), 511);
}

TEST_F(Constructor, OfEachElementOfAnArrayMayCollect) {
  struct Element : Plain {
    Element() : Plain(collect_young) {}
  };
  start_heap(poisoning + " -XX:MaxTenuringThreshold=3");
  for (const std::size_t length : {5, 300, 5}) {
    const Root array = make_array<Element>(length);
    collect_and_reuse();
    for (const Element& element : *array) ASSERT_TRUE(is_intact_list(element.first.get(), 3));
  }
}

// Long enough to be built in steps.
constexpr std::size_t long_length = 600;

struct Bucket {
  Bucket() {
    if (++made % 50 == 0) collect_and_reuse();
    if (made == failing) throw std::runtime_error("no");
    second = make_list(2);
  }
  ~Bucket() { ++destroyed; }

  // Tracing it too early would read a null pointer.
  void trace(Tracer& tracer) const {
    if (*is_built) tracer(first, second);
  }

  static inline int made = 0;
  static inline int failing = 0;
  static inline Counter destroyed = 0;
  static inline const bool yes = true;

  Field<Node> first = make_list(3);
  Field<Node> second;
  const bool* is_built = &yes;
};

class LongArrays : public HeapTest {
 protected:
  LongArrays() {
    Bucket::made = Bucket::failing = Bucket::destroyed = 0;
    start_heap(poisoning);
  }
};

TEST_F(LongArrays, ElementsMayCollectWhileTheyAreBuilt) {
  const Root buckets = make_array<Bucket>(long_length);
  collect_and_reuse();
  for (const Bucket& bucket : *buckets)
    ASSERT_TRUE(is_intact_list(bucket.first.get(), 3) && is_intact_list(bucket.second.get(), 2));
}

TEST_F(LongArrays, ThoseThatWereBuiltAreDestroyedOnceIfOneThrows) {
  Bucket::failing = 300;
  EXPECT_THROW(make_array<Bucket>(long_length), std::runtime_error);
  deaths_after_full();
  EXPECT_EQ(Bucket::destroyed, 299);
}

}  // namespace
}  // namespace tenure::test
