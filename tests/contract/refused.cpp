// The mistakes that do not compile. With none of the macros defined, this file does.
#include <optional>
#include <set>
#include <utility>

#include <tenure/tenure.hpp>

namespace tenure::test::refused {

struct Node {
  explicit Node(Node* next = nullptr) : next(next) {}

  Field<Node> next;
  Field<String> name;
  Vector<Field<Node>> children;
  TENURE_FIELDS(next, name, children)
};

struct Holder {
#if defined(LISTED_REFERENCE)
  WeakReference<Node> member{nullptr};
#elif defined(CONSTRUCTED_ALTERNATIVE)
  std::optional<Node> member;
#else
  std::optional<Field<Node>> member;
#endif
  TENURE_FIELDS(member)
};

struct Abstract {
  virtual void run() = 0;
};

void use([[maybe_unused]] const Root<Node>& node) {
  make<Holder>();
#if defined(ROOT_ELEMENT)
  make_array<Root<Node>>(1);
#elif defined(COPIED_FIELD)
  auto next = node->next;
#elif defined(COPIED_CONTAINER)
  auto children = node->children;
#elif defined(WRONG_ARGUMENTS)
  make<Node>(1, 2);
#elif defined(WRONG_ELEMENT)
  node->children.push_back(1);
#elif defined(ABSTRACT_CLASS)
  make<Abstract>();
#elif defined(TEXT_FOR_STRING)
  node->name = "text";
#elif defined(KEY_WITHOUT_HASH)
  make<HashSet<std::pair<int, int>>>();
#elif defined(TENURE_MOVING)
  std::set<Root<Node>>().insert(node);
#endif
}

}  // namespace tenure::test::refused
