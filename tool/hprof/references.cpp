#include "hprof/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "graph/parallel.hpp"
#include "hprof/encoding.hpp"
#include "hprof/limits.hpp"
#include "io/progress.hpp"

namespace tenure::hprof {

// Visits the strong fields of an instance, or the statics of a class.
template <class Visitor>
void References::for_each_field(const Object& object, const Class& type, Visitor visit) const {
  classes_.for_each_value(object, type, [&](const Field& field, const Class& declarer, Value value) {
    if (field.type == Type::object && field.strength != Strength::weak)
      visit(id_at(value.offset), field, declarer);
  });
}

// The edges of some consecutive nodes. Most of the time goes to looking up their targets, so that is done in
// batches.
class alignas(128) References::Run {
 public:
  Run(const References& references, std::span<const Kind> kinds, const std::vector<bool>& is_sticky)
      : references_(references),
        objects_(references.contents_.objects),
        kinds_(kinds),
        is_sticky_(is_sticky) {}

  [[gnu::flatten]] void read(Node begin, Node end) {
    targets.clear();
    bookkeeping.clear();
    ends.assign(end - begin, 0);
    first_ = begin;
    for (Node node = begin; node < end; ++node) {
      objects_.prefetch_ahead_of(node);
      if (const Kind kind = kinds_[node]; kind.shape() != Shape::primitive_array)
        add_edges(node, objects_[node], references_.classes_.all()[kind.class_index()]);
    }
    resolve_pending();
    std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
  }

  std::vector<Node> targets;
  std::vector<graph::Edge> ends;         // by node
  std::vector<std::size_t> bookkeeping;  // places among the targets

 private:
  struct Pending {
    ObjectIndex::Search search;
    Node from;
    Strength strength;
  };

  void add_edges(Node node, const Object& object, const Class& type) {
    const ClassDetails& details = references_.classes_.details(type);
    if (object.tag == Tag::instance && object.length < details.all_bytes) {
      throw FormatError{fmt::format("an instance of {} has {} bytes of values, but its fields need {}",
                                    type.name, object.length, details.all_bytes),
                        objects_.offset_of(node)};
    }
    if (type.node != graph::no_node && !is_sticky_[type.index]) add_edge(node, object.class_id);
    references_.for_each_field(
        object, type, [&](Id id, const Field& field, const Class&) { add_edge(node, id, field.strength); });
    if (object.tag == Tag::object_array) {
      Cursor elements(references_.contents_.file, object.values);
      for (std::uint32_t i = 0; i < object.length; ++i) add_edge(node, elements.id());
    } else if (object.tag == Tag::class_dump) {
      for (const auto& [name, id] : details.implicit_references) add_edge(node, id);
    }
  }

  void add_edge(Node from, Id target, Strength strength = Strength::strong) {
    if (target == 0) return;
    pending_[pending_count_++] = {objects_.start_search(target), from, strength};
    if (pending_count_ == pending_.size()) resolve_pending();
  }

  [[gnu::noinline, gnu::flatten]] void resolve_pending() {
    const auto batch = std::span(pending_).first(std::exchange(pending_count_, 0));
    for (const auto& [search, from, strength] : batch) {
      const Node to = objects_.finish(search);
      if (to == graph::no_node || to == from) continue;
      if (strength == Strength::bookkeeping) bookkeeping.push_back(targets.size());
      targets.push_back(to);
      ++ends[from - first_];
    }
  }

  const References& references_;
  const ObjectIndex& objects_;
  std::span<const Kind> kinds_;
  const std::vector<bool>& is_sticky_;  // by class
  Node first_ = 0;
  std::array<Pending, 128> pending_{};
  std::size_t pending_count_ = 0;
};

References::References(const Contents& contents, const ClassTable& classes, std::span<const Kind> kinds,
                       std::span<const Root> roots, graph::Store& store)
    : contents_(contents), classes_(classes) {
  const auto [first_edges, targets] = graph_.buffers();
  store.provide("references", [&] { build(kinds, roots); }, first_edges, targets, bookkeeping_edges_.words);
}

// Threads read a wave of runs, which then join the graph in order.
void References::build(std::span<const Kind> kinds, std::span<const Root> roots) {
  constexpr std::size_t run_length = 1 << 14;
  constexpr std::size_t runs_in_a_wave = 64;
  const ObjectIndex& objects = contents_.objects;
  const std::uint64_t most_edges = std::min(contents_.most_references, limits::references);
  graph_ = graph::Graph(objects.size(), most_edges);
  bookkeeping_edges_ = graph::Bits(most_edges);

  std::vector<bool> is_sticky(classes_.all().size());
  for (const Root& root : roots) {
    const Object object = objects[root.node];
    if (root.kind == RootKind::sticky_class && object.tag == Tag::class_dump)
      is_sticky[classes_.of(object).index] = true;
  }

  io::Progress progress("Following references");
  const auto runs_from = [&](std::size_t node) {
    return std::min(runs_in_a_wave, (objects.size() - node + run_length - 1) / run_length);
  };
  std::vector<Run> runs(runs_from(0), Run(*this, kinds, is_sticky));
  for (std::size_t first = 0; first < objects.size(); first = graph_.node_count()) {
    graph::in_parallel(runs_from(first), [&](std::size_t index) {
      const std::size_t begin = first + (index * run_length);
      runs[index].read(static_cast<Node>(begin),
                       static_cast<Node>(std::min(begin + run_length, objects.size())));
    });
    for (const Run& run : std::span(runs).first(runs_from(first))) {
      if (graph_.edge_count() + run.targets.size() > limits::references) {
        throw FormatError{"the dump passes the limit of 4 billion references",
                          objects.offset_of(static_cast<Node>(graph_.node_count()))};
      }
      for (const std::size_t place : run.bookkeeping) bookkeeping_edges_.insert(graph_.edge_count() + place);
      graph_.add_nodes(run.targets, run.ends);
    }
    progress.advance_to(static_cast<double>(first) / static_cast<double>(objects.size()));
  }
}

Link References::link(Node from, Node to) const {
  const Object object = contents_.objects[from];
  const Class& type = classes_.of(object);
  const Id target = contents_.objects[to].id;

  std::optional<Link> best;
  for_each_field(object, type, [&](Id id, const Field& field, const Class& declarer) {
    if (id != target || (best && !best->is_bookkeeping)) return;
    best = Link{object.tag == Tag::class_dump ? Link::Kind::static_field : Link::Kind::field,
                from_modified_utf8(field.name), &declarer, field.strength == Strength::bookkeeping};
  });
  if (best) return *best;
  if (object.tag == Tag::object_array) {
    const std::uint32_t index = index_in(object, target);
    if (index < object.length) return {Link::Kind::element, fmt::format("[{}]", index), nullptr, false};
  } else if (object.tag == Tag::class_dump) {
    for (const auto& [name, id] : classes_.details(type).implicit_references) {
      if (id == target) return {Link::Kind::implicit, std::string(name), nullptr, false};
    }
  }
  return {Link::Kind::implicit, "<class>", nullptr, false};
}

// The first index of the element, or the array's length.
std::uint32_t References::index_in(const Object& array, Id element) const {
  constexpr std::uint32_t long_array = 256;
  constexpr unsigned scans_worth_a_sort = 64;
  const auto at = [&](std::uint32_t index) { return id_at(array.values + (index * contents_.file.id_size)); };
  std::unique_lock lock(searching_, std::defer_lock);
  if (array.length >= long_array) lock.lock();
  if (array.length < long_array || searches_[array.id].scanned / array.length < scans_worth_a_sort) {
    std::uint32_t index = 0;
    while (index < array.length && at(index) != element) ++index;
    if (array.length >= long_array) searches_[array.id].scanned += index;
    return index;
  }
  std::vector<std::uint32_t>& indexes = searches_[array.id].indexes;
  if (indexes.empty()) {
    indexes.resize(array.length);
    std::iota(indexes.begin(), indexes.end(), 0);
    std::ranges::sort(
        indexes, [&](std::uint32_t a, std::uint32_t b) { return std::pair(at(a), a) < std::pair(at(b), b); });
  }
  const auto found =
      std::ranges::partition_point(indexes, [&](std::uint32_t index) { return at(index) < element; });
  return found != indexes.end() && at(*found) == element ? *found : array.length;
}

}  // namespace tenure::hprof
