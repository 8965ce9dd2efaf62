#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "graph/bits.hpp"
#include "graph/graph.hpp"
#include "graph/store.hpp"
#include "hprof/class_table.hpp"
#include "hprof/contents.hpp"

namespace tenure::hprof {

// The strong references of a dump, as a graph. Their names are looked up in the file when asked for.
class References {
 public:
  // Throws FormatError if an instance has fewer values than its class has fields.
  References(const Contents& contents, const ClassTable& classes, std::span<const Kind> kinds,
             std::span<const Root> roots, graph::Store& store);

  [[nodiscard]] const graph::Graph& graph() const { return graph_; }
  [[nodiscard]] const graph::Bits& bookkeeping_edges() const { return bookkeeping_edges_; }
  [[nodiscard]] Link link(Node from, Node to) const;

 private:
  // A long array that is searched again and again gets its indexes sorted by element.
  struct Searches {
    std::uint64_t scanned = 0;  // elements
    std::vector<std::uint32_t> indexes;
  };

  class Run;

  template <class Visitor>
  void for_each_field(const Object& object, const Class& type, Visitor visit) const;
  void build(std::span<const Kind> kinds, std::span<const Root> roots);
  [[nodiscard]] Id id_at(std::uint64_t offset) const { return Cursor(contents_.file, offset).id(); }
  [[nodiscard]] std::uint32_t index_in(const Object& array, Id element) const;

  const Contents& contents_;
  const ClassTable& classes_;
  graph::Graph graph_;
  graph::Bits bookkeeping_edges_;
  mutable std::mutex searching_;
  mutable std::map<Id, Searches> searches_;
};

}  // namespace tenure::hprof
