// One file that was built without tenure::moving keeps every object of the process in place.
#include <vector>

#include "mixed/plain_part.hpp"
#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

static_assert(is_moving_program);

using MixedProgram = HeapTest;

TEST_F(MixedProgram, SaysThatNothingMoves) {
  start_heap();
  EXPECT_FALSE(stats().objects_move);
}

TEST_F(MixedProgram, KeepsInPlaceWhatItsMovingFilesMade) {
  start_heap(poisoning);
  const Root box = make<Box<Node>>();
  std::vector<Node*> nodes;
  on_another_thread([&] {
    make_garbage(256 * kib);
    box->content = make_list(1000);
    nodes = raw_pointers_to(box->content.get());
  });
  collect_and_reuse();
  EXPECT_TRUE(is_intact_list(box->content.get(), 1000));
  EXPECT_EQ(raw_pointers_to(box->content.get()), nodes);
}

TEST_F(MixedProgram, LetsAnObjectPointIntoItself) {
  struct Counting {
    int count = 7;
    int* current = &count;
  };
  start_heap();
  const Root box = make<Box<Counting>>();
  on_another_thread([&] { box->content = make<Counting>(); });
  collect_and_reuse();
  EXPECT_EQ(box->content->current, &box->content->count);
}

}  // namespace
}  // namespace tenure::test
