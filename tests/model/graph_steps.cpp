#include <utility>

#include <tenure/array.hpp>
#include <tenure/cleanup.hpp>
#include <tenure/heap.hpp>

#include "model/turn.hpp"

namespace tenure::model {
namespace {

std::size_t any_edge(const Holder& holder, Random& random) { return random.below(holder.degree()); }

}  // namespace

// Never null.
Root<Vertex> Turn::pick(Random& random) {
  const std::size_t edge = any_edge(island_.anchors, random);
  if (const Root start = island_.follow(island_.anchors, edge)) return wander(start, random);
  Root fresh = island_.add_any(random);
  island_.link(island_.anchors, edge, fresh);
  return fresh;
}

Root<Vertex> Turn::wander(Root<Vertex> vertex, Random& random) {
  for (std::size_t hops = random.below(12); hops > 0; --hops) {
    if (const Root next = island_.follow(*vertex, any_edge(*vertex, random))) vertex = next;
  }
  return vertex;
}

void Turn::attach(const Root<Vertex>& vertex, Random& random) {
  if (random.one_in(16)) return island_.link(island_.anchors, any_edge(island_.anchors, random), vertex);
  const Root holder = pick(random);
  island_.link(*holder, any_edge(*holder, random), vertex);
}

// Splices a new vertex into an edge.
void Turn::insert(Random& random) {
  const Root before = pick(random);
  const std::size_t edge = any_edge(*before, random);
  const Root inserted = island_.add_any(random);
  island_.link(*inserted, any_edge(*inserted, random), island_.follow(*before, edge));
  island_.link(*before, edge, inserted);
}

void Turn::relink(Random& random) { attach(pick(random), random); }

void Turn::cut(Random& random) { attach(nullptr, random); }

void Turn::hash(Random& random) { island_.check_identity_hash(*pick(random)); }

void Turn::watch(Random& random) {
  island_.watch(pick(random), random);
  if (random.one_in(8)) island_.drain_queue();
}

// Each vertex points at an older one, or at a younger one.
void Turn::grow_list(Random& random) {
  const std::size_t length = spend(random, plan_.fuel);
  const bool appends = random.one_in(2);
  const Root first = island_.add_pair();
  Root last = first;
  for (std::size_t count = 0; count < length; ++count) {
    const Root next = island_.add_pair();
    appends ? island_.link(*last, 0, next) : island_.link(*next, 0, last);
    last = next;
  }
  attach(appends ? first : last, random);
}

Root<Vertex> Turn::build_tree(std::size_t size) {
  if (size == 0) return nullptr;
  Root top = island_.add_pair();
  island_.link(*top, 0, build_tree(size / 2));
  island_.link(*top, 1, build_tree((size - 1) / 2));
  return top;
}

void Turn::grow_tree(Random& random) { attach(build_tree(spend(random, plan_.fuel)), random); }

// The table takes a cell, takes whole regions, or starts in Old. The first anchor keeps it for later steps.
void Turn::scatter(Random& random) {
  const std::size_t stores = spend(random, plan_.fuel / 20);
  const std::size_t degree = random.one_of({600, 2000, 5000, 20'000, 140'000});
  Root table = island_.follow(island_.anchors, 0);
  if (!table || table->degree() < 600) {
    table = island_.add_table(degree);
    island_.link(island_.anchors, 0, table);
  }
  for (std::size_t count = 0; count < stores; ++count) {
    const Root vertex = random.one_in(16) ? island_.add_any(random) : island_.add_pair();
    if (random.one_in(4)) island_.link(*vertex, 0, island_.follow(*table, any_edge(*table, random)));
    island_.link(*table, any_edge(*table, random), vertex);
  }
}

// Garbage, which overwrites whatever was freed too early.
void Turn::churn(Random& random) {
  const std::size_t longest = random.one_of({4, 32, 32, 256, 1024});
  for (std::size_t count = spend(random, 32); count > 0; --count) {
    const Root words = make_array<std::uint64_t>(random.below(longest));
    for (std::uint64_t& word : *words)
      require(std::exchange(word, ~0ULL) == 0, "new memory was not zero", count);
  }
}

void Turn::audit(Random&) { island_.audit(); }

void Turn::request_collection(Random& random) {
  if (!requests_collections_) return;
  if (plan_.requests_full && random.one_in(8)) return random.one_in(3) ? collect_clearing_soft() : collect();

  // A stale word of another thread that is running may point at the garbage, but not time after time.
  const bool is_alone = plan_.threads == 1 && !is_delegate_ && random.one_in(2);
  for (std::size_t attempts = is_alone ? 1 : 8; young_collection_keeps_garbage(random, is_alone);)
    require(--attempts > 0, "a young collection kept garbage", 0);
}

bool Turn::young_collection_keeps_garbage(Random& random, bool awaits_cleanup) {
  const WeakRoot dropped = make_array<char>(random.below(6000));
  if (awaits_cleanup) await_cleanup();  // or the cleanup thread may be running
  collect_young();
  const Root survivor = dropped.lock();
  return survivor && generation_of(survivor.get()) != Generation::old;
}

}  // namespace tenure::model
