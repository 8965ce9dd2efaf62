#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/json.hpp"

namespace tenure::page {

// Where --html goes: one page that needs nothing else, drawn by its script from what --json prints.
// The file is replaced whole or not at all.
class PageFile {
 public:
  // Throws io::InputError if `path` is the input, holds something other than a page or cannot be written, so
  // make it before the long work.
  PageFile(const std::string& path, const std::string& input_path);

  // A page that quotes the dump's contents is open to nobody whom the dump is closed to.
  void write_leaks(const io::Json& report, bool quotes_contents) const;
  void write_gclog(std::string_view json) const;

 private:
  void replace_with(std::string_view html, std::filesystem::perms most) const;

  std::filesystem::path path_;  // with symbolic links followed
  std::filesystem::perms input_permissions_;
};

}  // namespace tenure::page
