#include "gclog/json_writer.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

namespace tenure::gclog {
namespace {

char* put_text(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

}  // namespace

void JsonWriter::open(std::string_view key, char bracket) {
  if (depth_ > 0) start_value(key);
  write({&bracket, 1});
  ++depth_;
  is_first_ = true;
}

void JsonWriter::close(char bracket) {
  --depth_;
  start_line();
  write({&bracket, 1});
  is_first_ = false;
  if (depth_ > 0) return;
  write("\n");
  flush();
}

void JsonWriter::add_members(const io::Json& object) {
  for (const auto& [key, value] : object.items()) {
    start_value(key);
    for (const char& character : io::json_text(value, io::JsonLayout::indented)) {
      if (character == '\n') {
        start_line();
      } else {
        write({&character, 1});
      }
    }
  }
}

void JsonWriter::add_null(std::string_view key) {
  start_value(key);
  write("null");
}

char* JsonWriter::put(char* out, bool value) {
  return value ? put_text(out, "true") : put_text(out, "false");
}

char* JsonWriter::put(char* out, std::uint64_t value) {
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

char* JsonWriter::put(char* out, std::optional<std::uint64_t> value) {
  return value ? put(out, *value) : put_text(out, "null");
}

char* JsonWriter::put(char* out, double value) {
  constexpr std::uint64_t million = 1'000'000;
  if (value < 0) *out++ = '-';
  const auto millionths = static_cast<std::uint64_t>(std::llrint(std::abs(value) * million));
  char* const point = put(out, millionths / million);
  char* end = put(point, million + millionths % million);  // the leading 1 keeps the zeros after the point
  *point = '.';
  while (end > point + 2 && end[-1] == '0') --end;
  return end;
}

void JsonWriter::start_value(std::string_view key) {
  if (!std::exchange(is_first_, false)) write(",");
  start_line();
  if (!key.empty()) write(fmt::format("\"{}\": ", key));
}

void JsonWriter::start_line() { write("\n" + std::string(2 * depth_, ' ')); }

// `text` is short.
void JsonWriter::write(std::string_view text) {
  if (used_ + text.size() > buffer_size) flush();
  used_ += text.copy(buffer_.data() + used_, text.size());
}

void JsonWriter::flush() { sink_({buffer_.data(), std::exchange(used_, 0)}); }

}  // namespace tenure::gclog
