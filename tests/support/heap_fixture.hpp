// The fixture and the managed types that tests of a whole heap share.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <tenure/tenure.hpp>

namespace tenure::test {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

// An interval that is never reached: memory is poisoned as soon as an object leaves it, and that is all.
inline const std::string poisoning = "-XX:StressInterval=1000000000";

// Not inline, since the files of one program may differ.
#ifdef TENURE_MOVING
constexpr bool is_moving_program = true;
#else
constexpr bool is_moving_program = false;
#endif

using Counter = std::atomic<int>;

class HeapTest : public testing::Test {
 protected:
  HeapTest();

  // A small, verified heap, unless `flags` say otherwise.
  void start_heap(const std::string& flags = "");
  void end_heap() { heap_.reset(); }

  int deaths_after_young() { return deaths_after(collect_young); }
  int deaths_after_full() { return deaths_after(collect); }

  Counter deaths = 0;

 private:
  int deaths_after(void (*collection)());

  std::optional<Heap> heap_;
};

// Moves, in a moving program.
struct Node {
  explicit Node(int value = 0, Node* next = nullptr) : next(next), value(value) {}

  Field<Node> next;
  int value;
  TENURE_FIELDS(next)
};

// The same, and exactly 1 KiB with its header.
struct Block {
  explicit Block(Block* next = nullptr) : next(next) {}

  Field<Block> next;
  std::array<char, kib - 16> bytes{};
  TENURE_FIELDS(next)
};

// Counts its death, and so never moves.
struct Mortal {
  explicit Mortal(Counter& deaths) : deaths(&deaths) {}
  ~Mortal() { ++*deaths; }

  Field<Mortal> next;
  Counter* deaths;
  TENURE_FIELDS(next)
};

// Owns an object without pinning it, as a Root on the stack would.
template <class T>
struct Box {
  Field<T> content;
  TENURE_FIELDS(content)
};

// Nodes with the values 0 to `length` - 1.
Root<Node> make_list(int length);
bool is_intact_list(const Node* list, int length);

Root<Block> make_blocks(std::size_t bytes);
std::size_t bytes_of(const Block* blocks);

void make_garbage(std::size_t bytes);

// Runs each kind of collection, and after each overwrites the memory that it freed.
void collect_and_reuse();

// The addresses that `work` handles leave no stale copy on the caller's stack, where they would pin.
void on_another_thread(const std::function<void()>& work);

// An address in a form that pins nothing.
inline std::uintptr_t hide(const void* address) { return ~reinterpret_cast<std::uintptr_t>(address); }

// Records the collections that end during its life.
class CollectionHistory {
 public:
  // Those since the last call.
  std::vector<CollectionEvent> take();
  // The same as one letter each: Y for young, P for young with a promotion failure, F for full.
  std::string take_kinds();

 private:
  std::vector<CollectionEvent> events_;
  CollectionListener listener_{[this](const CollectionEvent& event) { events_.push_back(event); }};
};

}  // namespace tenure::test
