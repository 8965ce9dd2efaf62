// Managed objects in HPROF's terms. An object's id is the address that the program knows.
//
// - An object is an instance, with a field for each slot that any instance of its type uses.
// - One with slots in its elements, or with too many, is an object array.
// - Elements without slots, such as a String's, are a byte array in the field `value`.
// - A Reference extends one of Java's. Other weak slots are left out.
// - An ephemeron's value hangs from its key, as one more field or element. Several share an array.
//
// The byte arrays and the shared arrays are stand-ins. Their ids lie in the object's header, and their size
// is 0.
#pragma once

#include <cstddef>
#include <span>

#include "inspect/dump_classes.hpp"
#include "inspect/edges.hpp"
#include "inspect/heap_graph.hpp"
#include "inspect/hprof_output.hpp"
#include "inspect/text_buffer.hpp"
#include "os/mapped_vector.hpp"

namespace tenure::internal {

inline HprofId id_of(const Object* object) { return object != nullptr ? address_of(object->payload()) : 0; }

class DumpObjects {
 public:
  // Walks the heap to add the classes and their fields.
  DumpObjects(const HeapGraph& graph, HprofOutput& output, DumpClasses& classes);

  // The records that precede the segments, and the items in them.
  void write_sizes();
  void write_items();

 private:
  struct Entry {
    const Object* key;
    const Object* value;
  };

  [[nodiscard]] ClassId class_of(const Object* object) const {
    return class_by_type_[static_cast<std::size_t>(object->header().type_index())];
  }
  [[nodiscard]] bool has_bytes(const Object* object) const;
  [[nodiscard]] std::span<const Entry> entries_of(const Object* key) const;

  void add_class(const Object* object);
  void survey(const Object* holder, const Edge& edge);
  void add_slot(const Object* holder, Address slot);

  HprofId write_values_of(const Object* key);
  void write_instance(const Object* object, HprofId values);
  void write_array(const Object* object, HprofId values);

  const Space& space_;
  const ObjectIndex& index_;
  HprofOutput& output_;
  DumpClasses& classes_;
  os::MappedVector<ClassId> class_by_type_;
  os::MappedVector<Entry> entries_;  // of all ephemerons, by key

  // Reused for each object.
  TextBuffer name_;
  os::MappedVector<HprofId> ids_;
  os::MappedVector<Edge> edges_;
};

}  // namespace tenure::internal
