#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "io/json.hpp"

namespace tenure::gclog {

using TextSink = std::function<void(std::string_view)>;

// Writes JSON as it is made. A timeline has millions of numbers, and building an io::Json of them takes ten
// times as long as reading the log.
class JsonWriter {
 public:
  explicit JsonWriter(TextSink sink) : sink_(std::move(sink)), buffer_(buffer_size, '\0') {}

  // The key is empty for the outermost value, and for the elements of an array.
  void open(std::string_view key, char bracket);
  void close(char bracket);
  void add_members(const io::Json& object);
  void add_null(std::string_view key);

  // An array on one line, of cell_at(index) for each index. Decimals keep six places.
  template <class CellAt>
  void add_column(std::string_view key, std::span<const std::size_t> indices, CellAt cell_at) {
    start_value(key);
    write("[");
    for (const std::size_t& index : indices) {
      if (used_ + longest_cell > buffer_size) flush();
      char* end = buffer_.data() + used_;
      if (&index != indices.data()) *end++ = ',';
      used_ = static_cast<std::size_t>(put(end, cell_at(index)) - buffer_.data());
    }
    write("]");
  }

 private:
  static constexpr std::size_t buffer_size = 1 << 16;
  static constexpr std::size_t longest_cell = 32;

  // Each returns the end of what it wrote.
  static char* put(char* out, bool value);
  static char* put(char* out, std::uint64_t value);
  static char* put(char* out, std::optional<std::uint64_t> value);
  static char* put(char* out, double value);

  void start_value(std::string_view key);
  void start_line();
  void write(std::string_view text);
  void flush();

  TextSink sink_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::size_t depth_ = 0;
  bool is_first_ = true;
};

}  // namespace tenure::gclog
