#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace tenure::os {

// A short file of /proc, or nothing if it cannot be read. It takes no lock and needs neither memory nor a
// free descriptor, so it works in a pause and when the process has run out of either.
class ProcFile {
 public:
  explicit ProcFile(const char* path);

  [[nodiscard]] const char* text() const { return text_.data(); }

  // Empty if there is no such label.
  [[nodiscard]] const char* after(const char* label) const;

  // Of a file that is one line. They count from zero, and from after the name in parentheses if there is one:
  // it may hold any character.
  [[nodiscard]] std::string_view field(std::size_t index) const;

  // Zero unless the field is one.
  [[nodiscard]] std::size_t number(std::size_t index) const;

  // The descriptor that the file was given, which is the lowest that is free. Empty if it could have none.
  [[nodiscard]] std::optional<std::size_t> descriptor() const { return descriptor_; }

 private:
  bool read(const char* path);
  void read_with_own_descriptors(const char* path);

  std::array<char, 4096> text_{};
  std::optional<std::size_t> descriptor_;
};

}  // namespace tenure::os
