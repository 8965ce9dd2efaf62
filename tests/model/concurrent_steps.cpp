#include <chrono>

#include <tenure/heap.hpp>

#include "model/turn.hpp"

namespace tenure::model {
namespace {

// Strong ones. The first holds the table of scatter().
constexpr std::size_t strong_table_anchor = 1;
constexpr std::size_t weak_table_anchor = 2;

constexpr std::size_t table_degree = 400;

}  // namespace

void Turn::idle(Random& random) {
  if (!requests_collections_) return;
  collect_while_idle(std::chrono::microseconds(random.below(random.one_of({1, 10, 100, 3000}))));
}

// Each target may have no other owner, and only one of the holders may have been scanned.
void Turn::swap_edges(Holder& left, Holder& right, Random& random) {
  const std::size_t left_edge = random.below(left.degree());
  const std::size_t right_edge = random.below(right.degree());
  const Root from_left = island_.follow(left, left_edge);
  island_.link(left, left_edge, island_.follow(right, right_edge));
  island_.link(right, right_edge, from_left);
}

void Turn::exchange(Random& random) {
  const Root left = pick(random);
  swap_edges(*left, *pick(random), random);
}

// Takes a concurrent collection through its stages in small steps. Between them, vertices go back and forth
// between a strong table and a weak one. The anchors keep both, so that they grow old.
void Turn::juggle(Random& random) {
  const auto table_at = [&](std::size_t anchor, Strength strength) {
    Root table = island_.follow(island_.anchors, anchor);
    if (table && table->degree() == table_degree && table->strength(0) == strength) return table;
    table = strength == Strength::strong ? island_.add_table(table_degree)
                                         : island_.add_weak_table(table_degree, random);
    island_.link(island_.anchors, anchor, table);
    return table;
  };
  const Root strong = table_at(strong_table_anchor, Strength::strong);
  const Root weak = table_at(weak_table_anchor, Strength::weak);

  for (std::size_t count = spend(random, plan_.fuel / 8); count > 0; --count) {
    if (requests_collections_ && random.one_in(24)) random.one_in(2) ? collect_young() : idle(random);
    juggle_one(*strong, *weak, random);
  }
}

void Turn::juggle_one(Vertex& strong, Vertex& weak, Random& random) {
  const std::size_t edge = random.below(table_degree);
  const Root held = island_.follow(strong, edge);
  if (!held) return island_.link(strong, edge, island_.add_any(random));

  const std::size_t other_edge = random.below(table_degree);
  switch (random.below(3)) {
    case 0:
      if (const Root other = island_.follow(strong, other_edge)) swap_edges(*held, *other, random);
      break;
    case 1:
      island_.link(weak, other_edge, held);
      island_.link(strong, edge, nullptr);
      break;
    default:
      if (const Root rescued = island_.follow(weak, other_edge))
        island_.link(*held, random.below(held->degree()), rescued);
  }
}

}  // namespace tenure::model
