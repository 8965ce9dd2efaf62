// A heap dump, indexed. Field values stay in the file and are read on demand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "graph/bits.hpp"
#include "graph/graph.hpp"
#include "hprof/kind.hpp"
#include "hprof/mapping.hpp"
#include "hprof/root.hpp"

namespace tenure::graph {
class Store;
}  // namespace tenure::graph

namespace tenure::hprof {

enum class Producer : std::uint8_t { jvm, android, tenure };

struct Class {
  Node node;         // graph::no_node if the class itself was not dumped
  std::string name;  // as in source: java.util.HashMap$Node, byte[]
  const Class* super;
  std::optional<Node> loader;
  std::uint32_t index;  // below Dump::class_count
};

// One strong reference, as people would name it.
struct Link {
  enum class Kind : std::uint8_t { field, static_field, element, implicit };
  Kind kind;
  std::string name;       // "listeners", "[3]", "<class>"
  const Class* declarer;  // of a field or a static field
  bool is_bookkeeping;    // Reference.next and the like, which make misleading paths
};

// What a field or an element holds: null, an object, or a primitive. The string is a char, in UTF-8.
using Datum = std::variant<std::monostate, Node, bool, std::int64_t, double, std::string>;

struct FieldDatum {
  std::string name;
  const Class* declarer;
  Datum datum;
};

class Dump {
 public:
  // Throws io::InputError. A file may hold several dumps, numbered from 1.
  // The index of a large one is kept in `index_folder`, if there is one.
  explicit Dump(const std::filesystem::path& file, unsigned number = 1, Mapping mapping = {},
                const std::filesystem::path& index_folder = {});
  // The bytes must outlive the Dump.
  explicit Dump(std::span<const std::uint8_t> bytes, unsigned number = 1);
  Dump(Dump&&) noexcept;
  ~Dump();

  [[nodiscard]] Producer producer() const;
  [[nodiscard]] std::span<const std::string> warnings() const;
  [[nodiscard]] bool is_partial() const;
  [[nodiscard]] graph::Store& store() const;  // which a Retention completes

  // Strong references only. That of an object to its class is left out if the class is a root anyway.
  [[nodiscard]] const graph::Graph& graph() const;
  [[nodiscard]] const graph::Bits& bookkeeping_edges() const;
  [[nodiscard]] std::span<const Root> roots() const;  // ordered by node
  [[nodiscard]] Link link(Node from, Node to) const;

  [[nodiscard]] std::span<const Class> classes() const;  // those that were dumped
  [[nodiscard]] std::size_t class_count() const;         // with those known only by their instances
  [[nodiscard]] std::size_t kind_count() const { return class_count() * Kind::shapes; }
  [[nodiscard]] std::vector<const Class*> classes_named(std::string_view name) const;
  [[nodiscard]] std::vector<Node> instances_of(std::string_view class_name) const;  // subclasses included
  [[nodiscard]] bool is_a(Node node, std::string_view class_name) const;

  [[nodiscard]] std::optional<Node> find(std::uint64_t id) const;
  [[nodiscard]] std::uint64_t id_of(Node node) const;
  [[nodiscard]] Kind kind_of(Node node) const { return kinds_[node]; }
  void prefetch_kind(Node node) const { graph::prefetch(&kinds_[node]); }
  [[nodiscard]] Shape shape_of(Node node) const { return kind_of(node).shape(); }
  // Two steps, each some way ahead, for a node whose fields will be read.
  void prefetch_fields(Node later, Node sooner) const;
  // For a class object, the class that it stands for.
  [[nodiscard]] const Class& class_of(Node node) const { return classes_[kind_of(node).class_index()]; }
  [[nodiscard]] std::uint64_t size_of(Node node) const;

  // Empty if there is no such field, or it is null or names an object that was not dumped. Of a class object
  // these read the statics. `declarer` picks between fields that shadow each other.
  [[nodiscard]] std::optional<Node> object_field(Node node, std::string_view name,
                                                 std::string_view declarer = {}) const;
  [[nodiscard]] std::optional<std::int64_t> number_field(Node node, std::string_view name,
                                                         std::string_view declarer = {}) const;
  [[nodiscard]] bool has_field(Node node, std::string_view name, std::string_view declarer = {}) const;
  // Whether there is such a field and it names no object, dumped or not.
  [[nodiscard]] bool is_null(Node node, std::string_view name, std::string_view declarer = {}) const;
  // An instance's own and then each superclass's, or a class's statics.
  [[nodiscard]] std::vector<FieldDatum> fields_of(Node node) const;

  [[nodiscard]] std::uint64_t length_of(Node array) const;
  [[nodiscard]] std::optional<Node> element(Node array, std::uint64_t index) const;
  // Null past the end, and in an array that was dumped without its data.
  [[nodiscard]] Datum datum_at(Node array, std::uint64_t index) const;
  // A string, or an array of bytes or chars, as UTF-8 of at most about `limit` bytes.
  [[nodiscard]] std::optional<std::string> text_of(Node node, std::size_t limit = 200) const;
  // From the innermost frame.
  [[nodiscard]] std::vector<std::string> stack_of(Node thread, std::size_t most = SIZE_MAX) const;

 private:
  struct Parts;
  explicit Dump(std::unique_ptr<const Parts> parts);

  std::unique_ptr<const Parts> parts_;
  std::span<const Kind> kinds_;
  std::span<const Class> classes_;
};

}  // namespace tenure::hprof
