// An object that would be left pointing at its old self is caught before it moves.
#include <array>

#include "support/heap_fixture.hpp"

namespace tenure::test {
namespace {

using SelfPointerCheck = HeapTest;

#ifdef NDEBUG
constexpr const char* with_checks = "-XX:+VerifyHeap";
#else
constexpr const char* with_checks = "-XX:-VerifyHeap";  // leaving out NDEBUG has to be enough
#endif

struct Reader {
  explicit Reader(bool starts_at_once) : position(starts_at_once ? text.data() : nullptr) {}

  std::array<char, 16> text{};
  char* position;
};

TEST_F(SelfPointerCheck, AMovableObjectThatPointsIntoItself) {
  start_heap(with_checks);
  constexpr const char* message = "Reader points into itself at offset 16.*tenure_immovable";
  EXPECT_DEATH(make<Reader>(true), message);

  const Root reader = make<Reader>(false);
  reader->position = &reader->text[3];
  EXPECT_DEATH(collect_young(), message);
  EXPECT_DEATH(collect(), message);
  reader->position = nullptr;
}

TEST_F(SelfPointerCheck, AFieldToItselfOrARawPointerToAnotherObjectIsNoMisuse) {
  struct Borrower {
    Node* borrowed;
  };
  start_heap(with_checks);
  const Root node = make<Node>();
  node->next = node;
  const Root borrower = make<Borrower>(node.get());
  collect_and_reuse();
  EXPECT_EQ(node->next, borrower->borrowed);
}

}  // namespace
}  // namespace tenure::test
