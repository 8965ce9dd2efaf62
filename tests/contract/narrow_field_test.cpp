// A Field is half a pointer, and behaves as a whole one, even at the edges of its encoding.
#include <sys/mman.h>

#include <cstring>
#include <future>
#include <memory>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

#ifdef TENURE_WIDE_FIELDS
static_assert(sizeof(Field<Node>) == 8);
#else
static_assert(sizeof(Field<Node>) == 4);
#endif
static_assert(sizeof(WeakField<Node>) == sizeof(Field<Node>));
static_assert(sizeof(AtomicField<Node>) == sizeof(Field<Node>));

using FieldEncoding = HeapTest;

struct Letter {
  char letter = 'a';
};
struct Digit {
  char digit = '7';
};
template <std::size_t size = 1>
struct Code : Letter, Digit {
  std::array<char, size> rest{};
};

struct DigitOwners {
  Field<Digit> strong;
  Field<void> erased;
  WeakField<Digit> weak;
  AtomicField<Digit> atomic;
  TENURE_FIELDS(strong, erased, weak, atomic)
};

TEST_F(FieldEncoding, EveryKindOfFieldMayPointAtABaseWithAnOddOffset) {
  start_heap(poisoning);
  const Root owners = make<DigitOwners>();
  const Root copies = make_array<Field<Digit>>(2);
  collect();
  std::vector<Digit*> digits;
  for (int count = 0; count < 4; ++count) digits.push_back(make<Code<>>().get());
  ASSERT_EQ(~hide(digits[0]) % 2, 1U);
  owners->strong = digits[0];
  owners->erased = digits[1];
  owners->atomic.store(digits[2]);
  owners->weak = digits[3];
  copies[0] = owners->strong;
  copies[1] = std::move(owners->strong);
  EXPECT_EQ(owners->weak.lock(), digits[3]);

  collect_and_reuse();
  for (const Field<Digit>& copy : *copies) {
    EXPECT_EQ(copy, digits[0]);
    EXPECT_EQ(copy->digit, '7');
  }
  EXPECT_EQ(static_cast<Digit*>(owners->erased.get())->digit, '7');
  EXPECT_EQ(static_pointer_cast<Code<>>(owners->atomic.load())->letter, 'a');
  EXPECT_TRUE(owners->weak.expired());
}

// The limit is on the blocks of 512 bytes that such Fields point into, and each of these fills one.
using BlockOfCode = Code<502>;
constexpr std::size_t odd_block_limit = 256 * mib / 512;

TEST_F(FieldEncoding, OddOffsetsOfDeadObjectsDoNotAddUp) {
  start_heap("-Xms512m -Xmx512m -XX:-VerifyHeap");
  const Root kept = make<Box<Digit>>(make<BlockOfCode>());
  const Digit* const first = kept->content.get();
  const Root passing = make<Box<Digit>>();
  std::vector<Root<Array<char>>> ballast;  // makes each round use other blocks
  for (int round = 0; round < 9; ++round) {
    for (std::size_t count = 0; count < odd_block_limit / 8; ++count) {
      const Root<Digit> digit = make<BlockOfCode>();
      passing->content = digit;
      ASSERT_EQ(passing->content, digit);
    }
    passing->content = nullptr;
    collect();
    ballast.push_back(make_array<char>(33 * mib));
  }
  EXPECT_EQ(kept->content, first);
}

TEST_F(FieldEncoding, NorDoThoseOfAnEdenFullOfThem) {
  start_heap("-Xms512m -Xmx512m -Xmn400m -XX:-VerifyHeap");
  const Root box = make<Box<Digit>>();
  for (std::size_t count = 0; count <= odd_block_limit; ++count) box->content = make<BlockOfCode>();
  EXPECT_EQ(box->content->digit, '7');
}

TEST_F(FieldEncoding, OddOffsetsSurviveAFullCollectionOnSeveralWorkers) {
  start_heap("-XX:ParallelGCThreads=4");
  const Root boxes = make_array<Field<Box<Digit>>>(50'000);
  for (int round = 0; round < 4; ++round) {
    for (Field<Box<Digit>>& box : *boxes) box = make<Box<Digit>>(make<Code<>>());
    collect();
  }
  for (const Field<Box<Digit>>& box : *boxes) ASSERT_EQ(box->content->digit, '7');
}

TEST_F(FieldEncoding, AFieldThatIsReadOrWrittenInALoopFollowsItsObject) {
  start_heap(poisoning);
  static void (*const volatile opaque_collect)() = collect_and_reuse;
  const Root source = make<Box<Node>>();
  const Root copies = make_array<Field<Node>>(4);
  on_another_thread([&] { source->content = make<Node>(42); });

  Node* const borrowed = source->content.get();
  for (Field<Node>& copy : *copies) {
    opaque_collect();
    copy = borrowed;
  }
  for (const Field<Node>& copy : *copies) {
    EXPECT_EQ(copy, source->content);
    EXPECT_EQ(copy->value, 42);
  }
}

TEST_F(FieldEncoding, ReachesTheTopOfTheLargestHeap) {
  start_heap("-Xms14g -Xmx14g -Xmn16m -XX:-VerifyHeap");
  const Root untouched = make_array<char>(13 * kib * mib);
  const Root box = make<Box<Node>>(make_list(1000));
  collect_young();
  EXPECT_GT(~hide(box->content.get()), ~hide(untouched->data()) + untouched->size());
  EXPECT_TRUE(is_intact_list(box->content.get(), 1000));
}

TEST_F(FieldEncoding, AHeapStartsBesideAVastMapping) {
  constexpr std::size_t vast = 600 * kib * mib;
  void* const mapping = ::mmap(nullptr, vast, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) GTEST_SKIP() << "the address space is too small";
  start_heap();
  const Root list = make_list(100);
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(list.get(), 100));
  ::munmap(mapping, vast);
}

TEST_F(FieldEncoding, ANumberThatEqualsAFieldKeepsNothingAliveDuringAConstructor) {
  struct Collecting {
    explicit Collecting(std::uint32_t bits) : number(bits) { collect(); }
    ~Collecting() { number = 0; }

    volatile std::uint32_t number;
  };
  start_heap();
  const Root box = make<Box<Node>>(make<Node>());
  const WeakRoot watch = box->content;
  std::uint32_t bits = 0;
  std::memcpy(&bits, static_cast<const void*>(&box->content), sizeof bits);
  box->content = nullptr;
  make<Collecting>(bits);
  EXPECT_TRUE(watch.expired());
}

TEST_F(FieldEncoding, FollowingNullFaults) {
  start_heap();
  const Root box = make<Box<Block>>();
  EXPECT_EQ(std::to_address(box->content), nullptr);
  EXPECT_DEATH(static_cast<volatile char&>(box->content->bytes.back()) = 1, "");
}

TEST_F(FieldEncoding, AStuckFinalizerStillReadsItsFieldsWhileALaterHeapRuns) {
  static std::promise<void> started;
  static std::promise<void> released;
  static std::promise<bool> found_intact;
  struct Late : Finalizable {
    void finalize() {
      started.set_value();
      released.get_future().wait();
      found_intact.set_value(is_intact_list(list.get(), 100));
    }

    Field<Node> list = make_list(100);
    TENURE_FIELDS(list)
  };
  EXPECT_PASSES_IN_CHILD({
    start_heap();
    make<Late>();
    collect();
    started.get_future().wait();
    end_heap();

    start_heap("-Xmx1g");
    const Root list = make_list(10'000);
    released.set_value();
    EXPECT_TRUE(found_intact.get_future().get());
    EXPECT_TRUE(is_intact_list(list.get(), 10'000));
  });
}

#ifndef TENURE_WIDE_FIELDS
TEST_F(FieldEncoding, AFieldRefusesWhatIsNotManaged) {
  start_heap();
  static int plain = 0;
  const Root box = make<Box<int>>();
  EXPECT_DEATH(box->content = &plain, "neither a managed object nor one of its bases");
}

TEST_F(FieldEncoding, TooManyLiveOddOffsetsAreRefused) {
  start_heap("-Xms512m -Xmx512m -XX:-VerifyHeap");
  const Root digits = make_array<Field<Digit>>(odd_block_limit);
  EXPECT_DEATH(
      {
        for (Field<Digit>& digit : *digits) digit = make<BlockOfCode>();
      },
      "odd offset in more than 524287 places of 512 bytes.*alignas\\(4\\)");
}
#endif

}  // namespace
}  // namespace tenure::test
