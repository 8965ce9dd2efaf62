#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "hprof/contents.hpp"
#include "hprof/dump.hpp"
#include "hprof/mapping.hpp"

namespace tenure::hprof {

enum class Strength : std::uint8_t { strong, bookkeeping, weak };

struct Field {
  std::string_view name;
  Type type;
  Strength strength;
  std::uint64_t offset;  // within the declaring class's values, or for a static within the file
};

// What the reader knows of a class beyond its public face.
struct ClassDetails {
  std::vector<Field> fields;  // its own; an instance's values are these, then each superclass's
  std::vector<Field> statics;
  std::vector<std::pair<std::string_view, Id>> implicit_references;
  std::uint64_t own_bytes = 0;
  std::uint64_t all_bytes = 0;              // with the superclasses'
  std::uint64_t declared_size = 0;          // of an instance, according to the dump
  const Class* next_with_fields = nullptr;  // among its superclasses
  const MappedClass* mapped = nullptr;
};

// Where a field's value lies in the file.
struct Value {
  Type type;
  std::uint64_t offset;
};

// Holds the dumped classes first, and then stand-ins, without fields, for any that objects may name in vain.
class ClassTable {
 public:
  // The mapping must outlive this.
  ClassTable(const Contents& contents, const Mapping& mapping);

  [[nodiscard]] Producer producer() const { return producer_; }
  [[nodiscard]] std::span<const Class> all() const { return classes_; }
  [[nodiscard]] std::span<const Class> dumped() const { return all().first(dumped_count_); }
  [[nodiscard]] std::span<const Class* const> supers_first() const { return supers_first_; }
  [[nodiscard]] const ClassDetails& details(const Class& type) const { return details_[type.index]; }

  [[nodiscard]] std::span<const Class* const> named(std::string_view name) const;  // dumped ones first
  [[nodiscard]] const Class& with_id(Id id) const {
    const std::uint32_t* index = indexes_.find(id);
    return index ? classes_[*index] : classes_.back();
  }
  [[nodiscard]] const Class& of(const Object& object) const {
    if (object.element == Type::object) return with_id(object.class_id);
    return *primitive_arrays_[primitive_index(object.element)];
  }

  // Calls visit(field, declarer, value) for each field of an instance, or each static of a class.
  template <class Visitor>
  void for_each_value(const Object& object, const Class& type, Visitor visit) const {
    if (object.tag == Tag::class_dump) {
      for (const Field& field : details(type).statics) visit(field, type, Value{field.type, field.offset});
    }
    if (object.tag != Tag::instance) return;
    std::uint64_t values = object.values;
    for (const Class* declarer = &type; declarer; declarer = details(*declarer).next_with_fields) {
      for (const Field& field : details(*declarer).fields)
        visit(field, *declarer, Value{field.type, values + field.offset});
      values += details(*declarer).own_bytes;
    }
  }

  [[nodiscard]] bool declares(std::string_view class_name, std::string_view field) const;
  // A field of an instance, or a static of a class.
  [[nodiscard]] std::optional<Value> find_value(const Object& object, std::string_view name,
                                                std::string_view declarer = {}) const;
  [[nodiscard]] std::optional<std::int64_t> static_number(std::string_view class_name,
                                                          std::string_view name) const;
  [[nodiscard]] std::optional<std::int64_t> number(const std::optional<Value>& value) const;

 private:
  void add(Node node, std::string name);
  void add_classes(const Contents& contents, const Mapping& mapping);
  void describe(Class& type, const Contents& contents);
  void order_hierarchy(const Contents& contents);

  File file_;
  Producer producer_;
  std::vector<Class> classes_;
  std::vector<ClassDetails> details_;
  std::size_t dumped_count_ = 0;
  IdMap<std::uint32_t> indexes_;
  std::vector<const Class*> by_name_;
  std::vector<const Class*> supers_first_;
  std::array<const Class*, primitives.size()> primitive_arrays_{};
};

}  // namespace tenure::hprof
