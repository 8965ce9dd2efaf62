#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "io/descriptor.hpp"

namespace tenure::io {

// A file's contents, mapped into memory. Gzip and pipes first go to a nameless temporary file, so that they
// take no more private memory than a plain file does.
class InputFile {
 public:
  // Throws InputError. Gzip or a pipe that does not begin with `magic` is not read beyond its first block.
  InputFile(const std::filesystem::path& path, std::string_view magic);
  // A plain file, as it is.
  explicit InputFile(const Descriptor& file);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_; }
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes_.data()), bytes_.size()};
  }
  // Whether it is gzip that ends too early.
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

 private:
  std::span<const std::uint8_t> bytes_;
  bool is_cut_short_ = false;
};

}  // namespace tenure::io
