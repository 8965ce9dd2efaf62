#include <tenure/tenure.hpp>

struct Node {
  tenure::Field<Node> next;
  TENURE_FIELDS(next)
};

int main() {
  const tenure::Root<Node> node = tenure::make<Node>();
  node->next = tenure::make<Node>();
  return node->next->next ? 1 : 0;
}
