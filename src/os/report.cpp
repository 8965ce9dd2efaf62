#include "os/report.hpp"

#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "os/escape.hpp"
#include "os/output.hpp"

namespace tenure::os {
namespace {

constexpr std::size_t longest_line = 2048;

__attribute__((format(printf, 1, 0))) void write_line(const char* format, std::va_list arguments) {
  std::array<char, longest_line> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);

  std::array<char, longest_line> line{};
  std::size_t length = std::string_view("tenure: ").copy(line.data(), line.size());
  put_escaped(message.data(), [&](char character) {
    if (length < line.size() - 1) line[length++] = character;
  });
  line[length++] = '\n';
  write_all(STDERR_FILENO, std::as_bytes(std::span(line).first(length)));
}

}  // namespace

void warn(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  write_line(format, arguments);
  va_end(arguments);
}

void fatal(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  write_line(format, arguments);
  va_end(arguments);
  std::abort();
}

const char* describe_error(int error) {
  const char* const text = ::strerrordesc_np(error);
  return text != nullptr ? text : "Unknown error";
}

}  // namespace tenure::os
