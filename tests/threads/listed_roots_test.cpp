// Collections beside threads that are changing listed containers of Roots.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "support/heap_fixture.hpp"
#include "support/process.hpp"

namespace tenure::test {
namespace {

using ChangingContainers = HeapTest;

struct Shelf {
  std::vector<Root<Node>> row;
  std::map<int, Root<Node>> labelled;
  TENURE_FIELDS(row, labelled)
};

// Only a Root outside the stacks owns the shelf, so every collection reads its containers.
void pass_contents_on(Root<Shelf>& shelf, int step) {
  const Root next = make<Shelf>();
  if (step % 4 == 0) ::usleep(1);  // so that it wakes in mid-collection
  std::vector<Root<Node>> row = std::move(shelf->row);
  next->labelled.swap(shelf->labelled);
  shelf = next;
  if (step % 4 == 1) ::usleep(1);
  row.push_back(make_list(3));
  if (row.size() > 20) row.erase(row.begin());
  shelf->labelled[step % 23] = row.front();
  shelf->row = std::move(row);
}

TEST_F(ChangingContainers, LoseNoObject) {
  start_heap(poisoning + " -XX:-VerifyHeap");
  std::atomic<bool> is_done = false;
  const auto shuffle = [&] {
    const auto shelf = std::make_unique<Root<Shelf>>(make<Shelf>());
    for (int step = 0; !is_done; ++step) {
      pass_contents_on(*shelf, step);
      for (const Root<Node>& list : (*shelf)->row) ASSERT_TRUE(is_intact_list(list.get(), 3));
      for (const auto& entry : (*shelf)->labelled) ASSERT_TRUE(is_intact_list(entry.second.get(), 3));
    }
  };
  const std::jthread first(shuffle);
  const std::jthread second(shuffle);
  for (int round = 0; round < 1500; ++round) round % 4 == 0 ? collect() : collect_young();
  is_done = true;
}

// What a thread does while a collection is reading the container.
struct Scripted {
  using allocator_type = void;
  using value_type = Root<Node>;

  [[nodiscard]] const Root<Node>* begin() const {
    if (on_read) on_read();
    return first;
  }
  [[nodiscard]] const Root<Node>* end() const { return first + count; }

  const Root<Node>* first = nullptr;
  std::size_t count = 0;
  std::function<void()> on_read;
};

struct Stage {
  Scripted roots;
  TENURE_FIELDS(roots)
};

TEST_F(ChangingContainers, MayPointAtMemoryThatHasGone) {
  start_heap(poisoning);
  struct sigaction before{};
  ::sigaction(SIGSEGV, nullptr, &before);
  void* const gone = ::mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const std::vector stages{make<Stage>()};
  stages[0]->roots = {static_cast<Root<Node>*>(gone), 1, {}};
  collect_and_reuse();
  stages[0]->roots = {};
  ::munmap(gone, 4096);

  struct sigaction after{};
  ::sigaction(SIGSEGV, nullptr, &after);
  EXPECT_EQ(after.sa_handler, before.sa_handler);
}

TEST_F(ChangingContainers, KeepRootsThatLeaveADyingHolderInMidCollection) {
  start_heap(poisoning);
  const Pipe wake;
  std::atomic<bool> is_attached = false;
  const std::jthread blocked([&] {
    attach_thread();
    is_attached = true;
    char byte = 0;
    EXPECT_EQ(::read(wake.read_end(), &byte, 1), 1);
  });
  while (!is_attached) std::this_thread::yield();

  const std::vector lists{make_list(10)};
  int reads = 0;
  {
    Scripted& roots = make<Stage>()->roots;
    roots = {lists.data(), 1, [&reads, &roots] { roots.count = ++reads == 1 ? 1 : 0; }};
  }
  collect();
  wake.write("x");
  await_cleanup();
  EXPECT_TRUE(is_intact_list(lists[0].get(), 10));
}

}  // namespace
}  // namespace tenure::test
