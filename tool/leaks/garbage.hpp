#pragma once

#include <cstdint>
#include <vector>

#include "graph/bits.hpp"
#include "leaks/heap.hpp"

namespace tenure::leaks {

// What is not strongly reachable has no retained size. This shares it out to whoever reaches it first.
class Garbage {
 public:
  explicit Garbage(const Heap& heap) : heap_(heap), claimed_(heap.dump.graph().node_count()) {}

  [[nodiscard]] bool is_unclaimed(Node node) const {
    return !heap_.retention.is_reachable(node) && !claimed_.contains(node);
  }

  // Returns the size of what it claims.
  template <class Predicate>
  std::uint64_t claim_from(Node first, Predicate may_claim) {
    std::uint64_t size = 0;
    for (claim(first); !pending_.empty();) {
      const Node node = pending_.back();
      pending_.pop_back();
      size += heap_.dump.size_of(node);
      for (const Node held : heap_.dump.graph().successors(node)) {
        if (may_claim(held)) claim(held);
      }
    }
    return size;
  }

 private:
  void claim(Node node) {
    if (!is_unclaimed(node)) return;
    claimed_.insert(node);
    pending_.push_back(node);
  }

  const Heap& heap_;
  graph::Bits claimed_;
  std::vector<Node> pending_;
};

}  // namespace tenure::leaks
