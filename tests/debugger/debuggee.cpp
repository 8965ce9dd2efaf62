// What test_printers.py looks at in gdb.
#include <atomic>
#include <csignal>

#include <tenure/tenure.hpp>

using namespace tenure;

struct Node {
  int key = 0;
  Field<Node> next;
  TENURE_FIELDS(next)
};

struct First {
  char first = 'a';
};
struct Second {
  char second = 'b';
};
struct Both : First, Second {};

struct alignas(32) Aligned {
  int number = 8;
};

struct Holder {
  Field<String> name = make_string("a \"name\"");
  Field<Second> odd_base = make<Both>();
  Field<void> anything = make<int>();
  AtomicField<Node> shared = make<Node>(3);
  Field<Array<short>> array = make_array<short>({1, 2});
  Vector<Field<Node>> nodes{make<Node>(4), nullptr};
  Vector<Aligned> aligned{Aligned()};
  Vector<int> none;
  Deque<int> deque{6, 7};
  HashMap<Field<String>, int> map{{"one", 1}};
  HashSet<int> set{9};
  TENURE_FIELDS(name, odd_base, anything, shared, array, nodes, aligned, none, deque, map, set)
};

int main() {
  const Root<Node> null;
  const Root ring = make<Node>(1, make<Node>(2));
  ring->next->next = ring;
  const Pin pin(ring);
  const std::atomic<Root<Node>> atomic(ring);
  const Root holder = make<Holder>();
  holder->deque.push_front(5);
  [[maybe_unused]] const Vector<Field<Node>>& nodes = holder->nodes;
  return std::raise(SIGTRAP);
}
