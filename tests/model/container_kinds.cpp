#include <map>
#include <string>
#include <utility>
#include <vector>

#include <tenure/tenure.hpp>

#include "model/kinds.hpp"

namespace tenure::model {
namespace {

// For the kinds whose degree is chosen at random.
struct Sized : Vertex {
  Sized(Id id, std::size_t size) : Vertex(id), size(size) {}

  std::size_t degree() const override { return size; }

  std::size_t size;
};

struct InArray final : Sized {
  InArray(Id id, std::size_t size) : Sized(id, size), edges(make_array<Field<Vertex>>(size)) {}

  Root<Vertex> load(std::size_t edge) override { return edges->at(edge); }
  void store(std::size_t edge, const Root<Vertex>& target) override { edges->at(edge) = target; }

  Field<Array<Field<Vertex>>> edges;
  TENURE_FIELDS(edges)
};

template <class Edges>
struct InSequence final : Sized {
  using Sized::Sized;

  Root<Vertex> load(std::size_t edge) override { return edge < edges.size() ? edges[edge].get() : nullptr; }

  // The long way round, which moves other elements.
  void store(std::size_t edge, const Root<Vertex>& target) override {
    if (edge >= edges.size()) edges.resize(edge + 1);
    edges.erase(edges.insert(edges.begin() + edge, target) + 1);
  }

  Edges edges;
  TENURE_FIELDS(edges)
};

struct InHashMap final : Sized {
  using Sized::Sized;

  Root<Vertex> load(std::size_t edge) override {
    const auto entry = edges.find(std::to_string(edge));
    return entry != edges.end() ? entry->second.get() : nullptr;
  }
  void store(std::size_t edge, const Root<Vertex>& target) override {
    if (target) {
      edges.insert_or_assign(std::to_string(edge), target);
    } else {
      edges.erase(std::to_string(edge));
    }
  }

  HashMap<Field<String>, Field<Vertex>> edges;
  TENURE_FIELDS(edges)
};

// Each edge has a set of its own, which holds its target or nothing.
struct InHashSets final : Sized {
  InHashSets(Id id, std::size_t size) : Sized(id, size), edges(size) {}

  Root<Vertex> load(std::size_t edge) override {
    return edges[edge].empty() ? nullptr : edges[edge].begin()->get();
  }
  void store(std::size_t edge, const Root<Vertex>& target) override {
    if (target) edges[edge].insert(target);
    erase_if(edges[edge], [&](const Field<Vertex>& each) { return each != target; });
  }

  Deque<HashSet<Field<Vertex>>> edges;
  TENURE_FIELDS(edges)
};

struct InStandardVector final : Sized {
  InStandardVector(Id id, std::size_t size) : Sized(id, size), edges(size) {}

  Root<Vertex> load(std::size_t edge) override { return edges[edge]; }

  // The long way round, since moving the container passes no barrier.
  void store(std::size_t edge, const Root<Vertex>& target) override {
    std::vector<Root<Vertex>> taken = std::move(edges);
    taken[edge] = target;
    edges = std::move(taken);
  }

  std::vector<Root<Vertex>> edges;
  TENURE_FIELDS(edges)
};

struct InStandardMap final : Sized {
  using Sized::Sized;

  Root<Vertex> load(std::size_t edge) override { return edges.contains(edge) ? edges.at(edge) : nullptr; }
  void store(std::size_t edge, const Root<Vertex>& target) override {
    edges.erase(edge);
    if (target) edges.emplace(edge, target);
  }

  std::map<std::size_t, Root<Vertex>> edges;
  TENURE_FIELDS(edges)
};

struct InFunction final : Sized {
  explicit InFunction(Id id) : Sized(id, 1) {}

  Root<Vertex> load(std::size_t) override { return function ? function() : nullptr; }
  void store(std::size_t, const Root<Vertex>& target) override {
    function = closure([](Vertex* bound) { return Root(bound); }, target);
  }

  Function<Root<Vertex>()> function;
  TENURE_FIELDS(function)
};

template <class Cache, Strength held>
struct InCache final : Sized {
  InCache(Id id, std::size_t size, const Root<Cache>& cache) : Sized(id, size), cache(cache) {}

  Strength strength(std::size_t) const override { return held; }
  Root<Vertex> load(std::size_t edge) override { return cache->get(edge); }
  void store(std::size_t edge, const Root<Vertex>& target) override {
    target ? cache->put(edge, target) : cache->remove(edge);
  }

  Field<Cache> cache;
  TENURE_FIELDS(cache)
};

struct InWeakMap final : Sized {
  InWeakMap(Id id, const Root<Attachments>& map) : Sized(id, 1), map(map) {}

  Strength strength(std::size_t) const override { return Strength::attached; }
  Root<Vertex> load(std::size_t) override { return map->get(this); }
  void store(std::size_t, const Root<Vertex>& target) override {
    if (target) {
      map->put(this, target);
    } else {
      map->erase(this);
    }
  }

  Field<Attachments> map;
  TENURE_FIELDS(map)
};

// A length, and then pairs of a strong and a weak slot.
RuntimeType describe_slots() {
  return RuntimeType({.name = "Slots",
                      .size = 8,
                      .element_size = 16,
                      .element_slots = {{.name = "strong", .offset = 0, .encoding = boxed},
                                        {.name = "weak", .offset = 8, .encoding = boxed, .is_weak = true}}});
}

struct InSlots final : Sized {
  InSlots(Id id, std::size_t pairs, const RuntimeType& type)
      : Sized(id, 2 * pairs), slots(type.allocate(pairs)) {}

  Strength strength(std::size_t edge) const override {
    return edge % 2 == 0 ? Strength::strong : Strength::weak;
  }
  Root<Vertex> load(std::size_t edge) override { return unbox(slot(edge)); }
  void store(std::size_t edge, const Root<Vertex>& target) override {
    tenure::store(slot(edge), box(target.get()));
  }

  std::uint64_t& slot(std::size_t edge) const { return static_cast<std::uint64_t*>(slots.get())[1 + edge]; }

  Field<void> slots;
  TENURE_FIELDS(slots)
};

}  // namespace

Root<Vertex> make_table_vertex(Id id, std::size_t degree) { return make<InArray>(id, degree); }

Root<Vertex> make_listed_vertex(Id id, Random& random) {
  const std::size_t size = random.between(1, random.one_in(40) ? 700 : 6);
  if (random.one_in(2)) return make<InStandardVector>(id, size);
  return make<InStandardMap>(id, size);
}

Root<Vertex> make_container_vertex(Id id, Random& random, const Root<Attachments>& attachments) {
  using Lru = LruCache<std::size_t, Vertex>;
  using Soft = SoftCache<std::size_t, Vertex>;
  static const RuntimeType lasting_type = describe_slots();

  const std::size_t size = random.between(1, random.one_in(40) ? 700 : 6);
  switch (random.below(13)) {
    case 0:
      return make<InSequence<Vector<Field<Vertex>>>>(id, size);
    case 1:
      return make<InHashMap>(id, size);
    case 2:
      return make<InFunction>(id);
    case 3:
      return make<InCache<Lru, Strength::strong>>(id, size, make<Lru>(static_cast<Lru::Size>(size)));
    case 4:
      return make<InCache<Soft, Strength::weak>>(id, size, make<Soft>());
    case 5:
      // A type of its own is unloaded with the vertex.
      return random.one_in(8) ? make<InSlots>(id, size, describe_slots())
                              : make<InSlots>(id, size, lasting_type);
    case 6:
    case 7:
      return make<InWeakMap>(id, attachments);
    case 8:
      return make_weak_table_vertex(id, size, random);
    case 9:
      return make<InSequence<Deque<Field<Vertex>>>>(id, size);
    case 10:
      return make<InHashSets>(id, size);
    default:
      return make_table_vertex(id, size);
  }
}

}  // namespace tenure::model
