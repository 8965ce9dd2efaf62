#include "mixed/plain_part.hpp"

namespace tenure::test {

static_assert(!is_moving_program);

std::vector<Node*> raw_pointers_to(Node* list) {
  std::vector<Node*> nodes;
  for (; list != nullptr; list = list->next.get()) nodes.push_back(list);
  return nodes;
}

}  // namespace tenure::test
