#pragma once

#include <cstdint>
#include <vector>

#include "hprof/class_table.hpp"
#include "hprof/contents.hpp"
#include "hprof/instance_index.hpp"

namespace tenure::hprof {

// How the dumping VM laid objects out.
struct Layout {
  std::uint64_t header;
  std::uint64_t reference;
  std::uint64_t array_header;  // before the padding that aligns the first element
  std::uint64_t alignment = 8;
  bool pads_superclasses = false;   // HotSpot before JDK 15 put no field in a superclass's gaps
  bool has_inline_strings = false;  // ART, whose dumper makes up an array for each string
};

// The sizes that objects had in memory, which a dump does not state.
class ObjectSizes {
 public:
  ObjectSizes(const Contents& contents, const ClassTable& classes, const InstanceIndex& instances);

  [[nodiscard]] std::uint64_t of(Node node) const;

 private:
  void size_instances();
  void size_class_objects();
  [[nodiscard]] bool is_inside_string(Node node, const Object& array) const;

  const Contents& contents_;
  const ClassTable& classes_;
  const InstanceIndex& instances_;
  Layout layout_;
  std::vector<std::uint64_t> instance_sizes_;      // by class
  std::vector<std::uint64_t> class_object_sizes_;  // by class
};

}  // namespace tenure::hprof
