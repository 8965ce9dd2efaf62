#include "viewer/collections.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "viewer/collection_layouts.hpp"

namespace tenure::viewer {
namespace {

using hprof::Datum;
using hprof::Dump;
using hprof::Shape;

// A collection with its wrappers taken off.
struct Collection {
  Form form;
  std::optional<Node> store;
  std::optional<std::uint64_t> count{};
  Datum extra{};
  std::string_view next = "next";  // from a node to the following one
  std::optional<Node> vacancy{};   // what stands in a slot for no entry
  bool is_key_set = false;
};

std::optional<Node> object_in(const Datum& datum) {
  return std::holds_alternative<Node>(datum) ? std::optional(std::get<Node>(datum)) : std::nullopt;
}

Datum datum_of(std::optional<Node> node) { return node ? Datum(*node) : Datum(); }

// A Tenure container that is a member has no object of its own, so its store must be readable alone.
Collection collection_in_array(const Dump& dump, Node array) {
  const std::string& name = dump.class_of(array).name;
  if (name.starts_with("tenure::detail::VectorStore<")) {
    const bool has_two_fields = name.find("<std::pair<const tenure::Field<") != std::string::npos &&
                                name.find(", tenure::Field<") != std::string::npos;
    return {has_two_fields ? Form::pairs : Form::sparse_array, array};
  }
  if (name.starts_with("tenure::Array<tenure::Field<tenure::") && name.find("Cache<") != std::string::npos)
    return {Form::buckets, array};
  return {Form::array, array, dump.length_of(array)};
}

// The fields that a layout names may be inherited, but never an application's.
class LibraryFields {
 public:
  LibraryFields(const Dump& dump, Node node, const hprof::Class& type)
      : dump_(dump), node_(node), type_(type) {}

  [[nodiscard]] bool has(std::string_view name) const { return declarer_of(name) != nullptr; }
  [[nodiscard]] Datum operator[](std::string_view name) const {
    const hprof::Class* declarer = declarer_of(name);
    if (!declarer) return {};
    if (const auto number = dump_.number_field(node_, name, declarer->name)) return *number;
    return datum_of(dump_.object_field(node_, name, declarer->name));
  }

 private:
  [[nodiscard]] const hprof::Class* declarer_of(std::string_view name) const {
    const hprof::Class* type = &type_;
    while (type && !dump_.has_field(node_, name, type->name)) type = type->super;
    return type;
  }

  const Dump& dump_;
  Node node_;
  const hprof::Class& type_;
};

std::optional<std::uint64_t> count_in(const Dump& dump, const LibraryFields& fields, std::string_view name) {
  const Datum stated = fields[name];
  const std::optional<Node> atomic = object_in(stated);
  if (!atomic && !std::holds_alternative<std::int64_t>(stated)) return std::nullopt;
  auto count = static_cast<std::uint64_t>(atomic ? dump.number_field(*atomic, "value").value_or(0)
                                                 : std::get<std::int64_t>(stated));
  // Threads that contend for a ConcurrentHashMap count in cells of their own.
  if (const std::optional<Node> cells = object_in(fields["counterCells"])) {
    for (const Node cell : dump.graph().successors(*cells))
      count += static_cast<std::uint64_t>(dump.number_field(cell, "value").value_or(0));
  }
  return count;
}

std::optional<Node> vacancy_of(const Dump& dump, const hprof::Class& type) {
  if (type.name.starts_with("java.util.ImmutableCollections$")) {
    const auto outer = dump.classes_named("java.util.ImmutableCollections");
    return outer.empty() ? std::nullopt : dump.object_field(outer.front()->node, "EMPTY");
  }
  return type.node == graph::no_node ? std::nullopt : dump.object_field(type.node, "DELETED");
}

std::optional<Collection> collection_in(const Dump& dump, Node node, int wrappers = 0);

std::optional<Collection> collection_with(const Dump& dump, const CollectionLayout& layout,
                                          const LibraryFields& fields, int wrappers) {
  const std::optional<Node> store = object_in(fields[layout.store]);
  if (layout.form != Form::wrapper && layout.form != Form::key_set) {
    return Collection{layout.form, store, count_in(dump, fields, layout.count), fields[layout.extra],
                      layout.form == Form::linked ? layout.extra : "next"};
  }
  if (!store) return Collection{Form::array, std::nullopt, 0};
  std::optional<Collection> inner = collection_in(dump, *store, wrappers + 1);
  if (inner && layout.form == Form::key_set) inner->is_key_set = true;
  return inner;
}

std::optional<Collection> collection_in(const Dump& dump, Node node, int wrappers) {
  constexpr int most_wrappers = 16;  // a damaged dump may hold a ring of them
  if (dump.shape_of(node) == Shape::class_object || wrappers > most_wrappers) return std::nullopt;
  if (dump.shape_of(node) != Shape::instance) return collection_in_array(dump, node);
  for (const hprof::Class* type = &dump.class_of(node); type; type = type->super) {
    const std::string_view name = type->name;
    const LibraryFields fields(dump, node, *type);
    for (const CollectionLayout& layout : collection_layouts) {
      if (layout.class_name != name.substr(0, name.find('<')) || !fields.has(layout.store)) continue;
      std::optional<Collection> collection = collection_with(dump, layout, fields, wrappers);
      if (collection && !collection->vacancy) collection->vacancy = vacancy_of(dump, *type);
      return collection;
    }
  }
  return std::nullopt;
}

// Stops at the end of the window if the count is known.
class Walk {
 public:
  Walk(const Dump& dump, Collection collection, Window window)
      : dump_(dump),
        collection_(std::move(collection)),
        window_(window),
        steps_left_(static_cast<std::int64_t>(dump.graph().node_count())) {}

  Entries run() && {
    if (collection_.store) walk(*collection_.store);
    if (collection_.count) entries_.count = *collection_.count;
    return std::move(entries_);
  }

 private:
  void walk(Node store) {
    const std::optional<Node> extra = object_in(collection_.extra);
    switch (collection_.form) {
      case Form::pairs:
        return walk_pairs(store);
      case Form::two_arrays:
        return walk_two_arrays(extra.value_or(store), store);
      case Form::buckets:
        walk_buckets(store);
        if (extra) walk_buckets(*extra);
        return;
      case Form::linked:  // a skip list starts with an index
        return walk_links(dump_.object_field(store, "node").value_or(store));
      case Form::tree:
        return walk_tree(store);
      case Form::fields:
        add({std::nullopt, store});
        if (extra && extra != collection_.vacancy) add({std::nullopt, *extra});
        return;
      case Form::one_pair:
        return add({store, collection_.extra});
      default:
        return walk_array(store);
    }
  }

  [[nodiscard]] bool is_done() const {
    return collection_.count &&
           (entries_.count >= *collection_.count || entries_.shown.size() >= window_.most);
  }
  // The links of a damaged dump may form a ring.
  bool may_step() { return !is_done() && steps_left_-- > 0; }

  void add(Entry entry) {
    if (entries_.count++ < window_.skip || entries_.shown.size() >= window_.most) return;
    if (collection_.is_key_set && entry.key) entry = {std::nullopt, *entry.key};
    entries_.shown.push_back(std::move(entry));
  }

  void walk_array(Node array) {
    const auto* start = std::get_if<std::int64_t>(&collection_.extra);
    const std::uint64_t length = dump_.length_of(array);
    if (collection_.form == Form::array) entries_.count = std::min(window_.skip, length);
    for (std::uint64_t i = entries_.count; i < length && !is_done(); ++i) {
      Datum element = dump_.datum_at(array, (static_cast<std::uint64_t>(start ? *start : 0) + i) % length);
      if (collection_.form == Form::array || element != Datum()) add({std::nullopt, std::move(element)});
    }
  }

  void walk_pairs(Node array) {
    for (std::uint64_t i = 0; i + 1 < dump_.length_of(array) && !is_done(); i += 2) {
      const Entry entry{dump_.datum_at(array, i), dump_.datum_at(array, i + 1)};
      if (entry.key != Datum() || entry.value != Datum()) add(entry);
    }
  }

  // An EnumMap has a slot for every key, and a SparseArray counts the slots that it has emptied.
  void walk_two_arrays(Node keys, Node values) {
    const bool has_every_key = dump_.shape_of(keys) == Shape::object_array;
    const std::uint64_t length = dump_.length_of(values);
    const std::uint64_t used = has_every_key ? length : std::min(length, collection_.count.value_or(length));
    collection_.count.reset();
    for (std::uint64_t i = 0; i < used; ++i) {
      const Datum value = dump_.datum_at(values, i);
      const bool is_vacant = (has_every_key || collection_.vacancy) && value == datum_of(collection_.vacancy);
      if (!is_vacant) add({dump_.datum_at(keys, i), value});
    }
  }

  void walk_buckets(Node table) {
    for (std::uint64_t i = 0; i < dump_.length_of(table) && !is_done(); ++i) {
      if (const std::optional<Node> head = dump_.element(table, i))
        walk_links(dump_.object_field(*head, "first").value_or(*head));  // a bin that has become a tree
    }
  }

  void walk_links(Node first) {
    for (std::optional<Node> node = first; node && may_step();) {
      add_node(*node);
      const std::optional<Node> next = next_after(*node);
      node = next == node ? std::nullopt : next;
    }
  }

  // A weak entry also inherits the `next` of its queue.
  [[nodiscard]] std::optional<Node> next_after(Node node) const {
    if (dump_.is_a(node, "java.lang.ThreadLocal$ThreadLocalMap$Entry")) return std::nullopt;
    return object_in(first_of(node, {"link.next", collection_.next}).value_or(Datum()));
  }

  void walk_tree(Node root) {
    std::vector<Node> ancestors;
    for (std::optional<Node> node = root; (node || !ancestors.empty()) && !is_done();) {
      if (node) {
        if (!may_step()) return;
        ancestors.push_back(*node);
        node = dump_.object_field(*node, "left");
      } else {
        add_node(ancestors.back());
        node = dump_.object_field(ancestors.back(), "right");
        ancestors.pop_back();
      }
    }
  }

  // Concurrent collections have nodes that hold nothing: heads, markers, and what has just been removed.
  void add_node(Node node) {
    if (const std::optional<Datum> item = first_of(node, {"item"})) {
      if (*item != Datum() || dump_.is_a(node, "java.util.LinkedList$Node")) add({std::nullopt, *item});
      return;
    }
    const Entry entry{first_of(node, {"key", "link.key", "referent"}),
                      first_of(node, {"value", "val", "referent"}).value_or(Datum())};
    const bool is_concurrent = dump_.class_of(node).name.starts_with("java.util.concurrent.");
    if (!is_concurrent || (entry.key != Datum() && entry.value != Datum())) add(entry);
  }

  [[nodiscard]] std::optional<Datum> first_of(Node node,
                                              std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      if (dump_.has_field(node, name)) return datum_of(dump_.object_field(node, name));
    }
    return std::nullopt;
  }

  const Dump& dump_;
  Collection collection_;
  Window window_;
  std::int64_t steps_left_;
  Entries entries_;
};

}  // namespace

std::optional<Entries> entries_of(const Dump& dump, Node node, Window window) {
  const std::optional<Collection> collection = collection_in(dump, node);
  return collection ? std::optional(Walk(dump, *collection, window).run()) : std::nullopt;
}

std::optional<std::uint64_t> stated_count(const Dump& dump, Node node) {
  const std::optional<Collection> collection = collection_in(dump, node);
  return collection ? collection->count : std::nullopt;
}

}  // namespace tenure::viewer
