#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <string_view>

namespace tenure::os {

// A file of /proc that is one line of fields, or empty if it cannot be read. It allocates nothing, so it
// works in a pause and when memory is short.
class ProcFile {
 public:
  explicit ProcFile(const char* path) {
    const int file = ::open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    length_ = static_cast<std::size_t>(std::max<ssize_t>(::read(file, text_.data(), text_.size()), 0));
    ::close(file);
  }

  // They count from zero, and from after the name in parentheses if there is one: it may hold any character.
  [[nodiscard]] std::string_view field(std::size_t index) const {
    std::string_view rest(text_.data(), length_);
    if (const std::size_t name_end = rest.rfind(") "); name_end != std::string_view::npos)
      rest.remove_prefix(name_end + 2);
    for (; index != 0; --index) rest.remove_prefix(rest.find(' ') + 1);
    return rest.substr(0, rest.find(' '));
  }

  // Zero unless the field is one.
  [[nodiscard]] std::size_t number(std::size_t index) const {
    const std::string_view digits = field(index);
    std::size_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

 private:
  std::array<char, 1024> text_{};
  std::size_t length_ = 0;
};

}  // namespace tenure::os
