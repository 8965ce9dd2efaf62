#include "hprof/strings.hpp"

#include <algorithm>

#include "hprof/encoding.hpp"

namespace tenure::hprof {
namespace {

enum class Coding : std::uint8_t { utf8, latin1, utf16_big_endian, utf16_little_endian };

struct EncodedText {
  std::string_view bytes;
  Coding coding;
};

std::optional<EncodedText> text_in_array(const Contents& contents, const Object& array) {
  if (array.tag != Tag::primitive_array) return std::nullopt;
  Cursor cursor(contents.file, array.values);
  if (array.element == Type::int8) return EncodedText{cursor.text(array.length), Coding::utf8};
  if (array.element != Type::char16) return std::nullopt;
  return EncodedText{cursor.text(std::uint64_t{2} * array.length), Coding::utf16_big_endian};
}

// From JDK 9, wide strings are bytes in the order of the machine that was dumped.
Coding native_utf16(const ClassTable& classes) {
  const bool is_big_endian = classes.static_number("jdk.internal.misc.UnsafeConstants", "BIG_ENDIAN") == 1 ||
                             classes.static_number("java.lang.StringUTF16", "HI_BYTE_SHIFT") == 8;
  return is_big_endian ? Coding::utf16_big_endian : Coding::utf16_little_endian;
}

bool is_builder(const Class& type) {
  return type.super != nullptr && type.super->name == "java.lang.AbstractStringBuilder";
}

std::optional<EncodedText> text_in_string(const Contents& contents, const ClassTable& classes,
                                          const Object& string) {
  const std::optional<Value> value = classes.find_value(string, "value");
  if (!value || value->type != Type::object) return std::nullopt;
  const Node array = contents.objects.find(Cursor(contents.file, value->offset).id());
  std::optional<EncodedText> text =
      array == graph::no_node ? std::nullopt : text_in_array(contents, contents.objects[array]);
  if (!text || classes.producer() == Producer::tenure) return text;

  const auto number = [&](std::string_view name) { return classes.number(classes.find_value(string, name)); };
  if (text->coding == Coding::utf8)
    text->coding = number("coder") == 1 ? native_utf16(classes) : Coding::latin1;
  // Old strings are slices of a shared array, and a builder's array has room to spare.
  const std::optional<std::int64_t> offset = is_builder(classes.of(string)) ? 0 : number("offset");
  if (const std::optional<std::int64_t> count = number("count"); offset && count) {
    const std::size_t width = text->coding == Coding::latin1 ? 1 : 2;
    const auto bytes_in = [&](std::int64_t chars) {
      return width * std::min(static_cast<std::size_t>(chars), text->bytes.size() / width);
    };
    text->bytes = text->bytes.substr(bytes_in(*offset), bytes_in(*count));
  }
  return text;
}

std::string to_utf8(std::string_view bytes, Coding coding) {
  if (coding == Coding::utf8) return std::string(bytes);
  if (coding == Coding::latin1) return from_latin1(bytes);
  return from_utf16(bytes, coding == Coding::utf16_big_endian);
}

}  // namespace

std::optional<std::string> read_text(const Contents& contents, const ClassTable& classes, Node node,
                                     std::size_t limit) {
  const Object object = contents.objects[node];
  const char* string_class = classes.producer() == Producer::tenure ? "tenure::String" : "java.lang.String";
  const bool is_string = object.tag == Tag::instance &&
                         (classes.of(object).name == string_class || is_builder(classes.of(object)));
  const std::optional<EncodedText> encoded =
      is_string ? text_in_string(contents, classes, object) : text_in_array(contents, object);
  if (!encoded) return std::nullopt;

  // Two bytes give at least one of UTF-8, so this is enough to pass the limit by a whole character.
  const std::size_t enough = (2 * std::min(limit, encoded->bytes.size())) + 4;
  std::string text = to_utf8(encoded->bytes.substr(0, enough), encoded->coding);
  if (text.size() <= limit) return text;
  while (limit > 0 && (text[limit] & 0xc0) == 0x80) --limit;
  return text.substr(0, limit) + "...";
}

}  // namespace tenure::hprof
