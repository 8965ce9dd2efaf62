// The headers are those of the standard library's counterparts to what <tenure/tenure.hpp> declares.
#include <memory>
#include <unordered_map>
#include <vector>

struct Node {
  std::shared_ptr<Node> next;
};

int main() {
  const std::shared_ptr<Node> node = std::make_shared<Node>();
  node->next = std::make_shared<Node>();
  return node->next->next ? 1 : 0;
}
