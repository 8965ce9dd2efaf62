// The mistakes that do not compile. With none of the macros defined, this file does.
#include <optional>

#include <tenure/tenure.hpp>

namespace tenure::test::refused {

struct Node {
  explicit Node(Node* next = nullptr) : next(next) {}

  Field<Node> next;
  TENURE_FIELDS(next)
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

Root<Node> use() {
  make<Holder>();
#if defined(ROOT_ELEMENT)
  make_array<Root<Node>>(1);
#endif
  const Root node = make<Node>();
#if defined(COPIED_FIELD)
  auto next = node->next;
#else
  Root next = node->next;
#endif
  return next;
}

}  // namespace tenure::test::refused
