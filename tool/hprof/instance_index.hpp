#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "graph/store.hpp"
#include "hprof/class_table.hpp"
#include "hprof/kind.hpp"
#include "hprof/object_index.hpp"

namespace tenure::hprof {

// Each object's kind. It finds the instances of a class without a list of them: it notes only which blocks of
// nodes hold any.
class InstanceIndex {
 public:
  InstanceIndex(const ObjectIndex& objects, const ClassTable& classes, graph::Store& store);

  [[nodiscard]] std::span<const Kind> kinds() const { return kinds_; }  // by node
  // In order, subclasses included. Class objects are instances of nothing.
  [[nodiscard]] std::vector<Node> instances_of(std::string_view class_name) const;

 private:
  static constexpr Node block_size = 4096;

  struct Presence {
    std::uint32_t class_index;
    Node block;  // its first node
    auto operator<=>(const Presence&) const = default;
  };

  void build(const ObjectIndex& objects);

  const ClassTable& classes_;
  graph::Buffer<Kind> kinds_;
  graph::Buffer<Presence> presences_;  // sorted
};

}  // namespace tenure::hprof
