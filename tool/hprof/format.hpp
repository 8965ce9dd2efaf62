// The values in an HPROF file, and a cursor to read them with. Numbers are big-endian.
#pragma once

#include <endian.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "format/hprof.hpp"

namespace tenure::hprof {

struct Primitive {
  Type type;
  std::uint8_t size;
  char descriptor;
  std::string_view name;
};

inline constexpr std::array<Primitive, 8> primitives{{
    {Type::boolean, 1, 'Z', "boolean"},
    {Type::char16, 2, 'C', "char"},
    {Type::float32, 4, 'F', "float"},
    {Type::float64, 8, 'D', "double"},
    {Type::int8, 1, 'B', "byte"},
    {Type::int16, 2, 'S', "short"},
    {Type::int32, 4, 'I', "int"},
    {Type::int64, 8, 'J', "long"},
}};

constexpr std::size_t primitive_index(Type type) {
  return static_cast<std::size_t>(type) - static_cast<std::size_t>(Type::boolean);
}
constexpr bool is_primitive(Type type) { return primitive_index(type) < primitives.size(); }
constexpr std::size_t value_size(Type type, std::size_t reference_size) {
  return type == Type::object ? reference_size : primitives[primitive_index(type)].size;
}

// A fault in the file. Dump adds the file's name and passes it on as an io::InputError.
struct FormatError {
  std::string cause;
  std::uint64_t offset;
};

// Thrown on reading past the end. Only the caller knows whether the file is cut short or lies.
struct OutOfBytes {};

struct File {
  std::span<const std::uint8_t> bytes;
  std::size_t id_size = 0;
};

class Cursor {
 public:
  Cursor(const File& file, std::uint64_t offset) : file_(file), offset_(offset) {}

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t remaining() const { return file_.bytes.size() - offset_; }
  [[nodiscard]] std::size_t id_size() const { return file_.id_size; }

  [[gnu::always_inline]] void skip(std::uint64_t count) {
    if (count > remaining()) run_out();
    offset_ += count;
  }
  [[gnu::always_inline]] std::string_view text(std::uint64_t count) {
    skip(count);
    return {reinterpret_cast<const char*>(file_.bytes.data()) + (offset_ - count), count};
  }
  [[gnu::always_inline]] std::uint8_t u1() { return raw<std::uint8_t>(); }
  std::uint16_t u2() { return be16toh(raw<std::uint16_t>()); }
  [[gnu::always_inline]] std::uint32_t u4() { return be32toh(raw<std::uint32_t>()); }
  [[gnu::always_inline]] std::uint64_t u8() { return be64toh(raw<std::uint64_t>()); }
  [[gnu::always_inline]] Id id() { return id_size() == 8 ? u8() : u4(); }

  Type type() { return checked_type(/*may_be_object=*/true); }
  [[gnu::always_inline]] Type primitive_type() { return checked_type(/*may_be_object=*/false); }

 private:
  template <class T>
  [[gnu::always_inline]] T raw() {
    T value;
    std::memcpy(&value, text(sizeof value).data(), sizeof value);
    return value;
  }

  [[gnu::always_inline]] Type checked_type(bool may_be_object) {
    const auto type = static_cast<Type>(u1());
    if (!is_primitive(type) && (type != Type::object || !may_be_object)) refuse_type(type, offset_ - 1);
    return type;
  }

  // Out of line, so that the readers stay small enough to inline.
  [[noreturn, gnu::noinline]] static void run_out() { throw OutOfBytes{}; }
  [[noreturn, gnu::noinline]] static void refuse_type(Type type, std::uint64_t offset) {
    throw FormatError{"impossible value type " + std::to_string(static_cast<int>(type)), offset};
  }

  File file_;
  std::uint64_t offset_;
};

}  // namespace tenure::hprof
