#include "support/heap_fixture.hpp"

#include <thread>
#include <utility>

namespace tenure::test {

// A death test then starts a fresh process, in which no type has had its first instance.
HeapTest::HeapTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

void HeapTest::start_heap(const std::string& flags) {
  heap_.emplace(Options::parse("-Xmx32m -XX:+VerifyHeap " + flags));
}

// A cleanup thread that is still at work may keep whatever a word on its stack happens to point at.
int HeapTest::deaths_after(void (*collection)()) {
  await_cleanup();
  collection();
  await_cleanup();
  return deaths;
}

Root<Node> make_list(int length) {
  Root<Node> list;
  while (length-- > 0) list = make<Node>(length, list.get());
  return list;
}

bool is_intact_list(const Node* list, int length) {
  int count = 0;
  for (; list != nullptr && list->value == count; list = list->next.get()) ++count;
  return list == nullptr && count == length;
}

Root<Block> make_blocks(std::size_t bytes) {
  Root<Block> blocks;
  for (std::size_t made = 0; made < bytes; made += kib) blocks = make<Block>(blocks.get());
  return blocks;
}

std::size_t bytes_of(const Block* blocks) {
  std::size_t bytes = 0;
  for (; blocks != nullptr; blocks = blocks->next.get()) bytes += kib;
  return bytes;
}

void make_garbage(std::size_t bytes) {
  for (std::size_t made = 0; made < bytes; made += kib) make<Block>()->bytes.fill('#');
}

void collect_and_reuse() {
  for (const auto collection : {collect_young, collect_young, collect}) {
    collection();
    make_garbage(128 * kib);
  }
}

void on_another_thread(const std::function<void()>& work) { std::thread(work).join(); }

std::vector<CollectionEvent> CollectionHistory::take() {
  await_cleanup();
  return std::exchange(events_, {});
}

std::string CollectionHistory::take_kinds() {
  std::string kinds;
  for (const CollectionEvent& event : take()) {
    const char young = event.promotion_failed ? 'P' : 'Y';
    kinds += event.kind == CollectionKind::full ? 'F' : young;
  }
  return kinds;
}

}  // namespace tenure::test
