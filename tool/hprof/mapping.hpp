// The mapping file of ProGuard or R8, which says what each class, field and method was called in the source:
//
//   app.Cart -> a.b:
//       java.util.List items -> a
//       4:6:void add(app.Item):31:33 -> b
//
// An application has far more members than a dump needs, so they are read a class at a time, on demand.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "format/hprof.hpp"

namespace tenure::hprof {

struct CodePlace {
  std::string class_name;
  std::string method;
  std::string file;
  std::int32_t line;
};

class MappedFields {
 public:
  // The name itself if it is not listed, or is given to several fields that a dump cannot tell apart.
  [[nodiscard]] std::string_view original_of(std::string_view name, Type type) const;

 private:
  friend struct MappedClass;

  std::map<std::pair<std::string_view, Type>, std::string_view> originals_;
};

struct MappedClass {
  [[nodiscard]] MappedFields fields() const;
  // Of code that was inlined, the innermost method.
  [[nodiscard]] CodePlace original_of(const CodePlace& place) const;

  std::string_view original;
  std::string_view members;  // their lines
};

class Mapping {
 public:
  Mapping() = default;
  // Throws io::InputError, with the line if one is malformed.
  explicit Mapping(const std::string& path);

  [[nodiscard]] bool is_given() const { return text_ != nullptr; }
  [[nodiscard]] std::string_view text() const { return text_ ? *text_ : std::string_view(); }
  [[nodiscard]] const MappedClass* find(std::string_view class_name) const;
  // Also of an array, and of a class that the JVM generated for a lambda.
  [[nodiscard]] std::string original_of(std::string_view class_name) const;

 private:
  std::unique_ptr<const std::string> text_;  // what the views point into
  std::unordered_map<std::string_view, MappedClass> classes_;
};

}  // namespace tenure::hprof
