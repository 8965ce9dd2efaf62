#include "page/page_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include "io/input_error.hpp"
#include "page/templates.hpp"

namespace tenure::page {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, std::string_view cause) {
  throw io::InputError(fmt::format("cannot write the page to {}: {}", path, cause));
}

// In `tenure leaks --html *.hprof`, the page's place goes to a dump that may be the only one of its kind.
bool holds_something_else(const fs::path& file) {
  char first = '<';  // which an empty file leaves
  std::ifstream(file).get(first);
  return first != '<' && file.extension() != ".html";
}

// Only "<" can end a script element or change how it is read, and JSON has it only inside strings.
std::string fill(std::string_view page_template, std::string_view json) {
  constexpr std::string_view marker = "REPORT_JSON";
  const std::size_t place = page_template.find(marker);
  std::string html(page_template.substr(0, place));
  for (const char character : json) {
    if (character == '<') {
      html += "\\u003c";
    } else {
      html += character;
    }
  }
  return html.append(page_template.substr(place + marker.size()));
}

}  // namespace

PageFile::PageFile(const std::string& path, const std::string& input_path) {
  std::error_code error;
  if (fs::equivalent(path, input_path, error)) refuse(path, "that is the input file");
  path_ = fs::weakly_canonical(fs::current_path() / path, error);
  if (error) refuse(path, error.message());
  if (fs::exists(path_, error) && !fs::is_regular_file(path_, error)) refuse(path, "not a regular file");
  if (holds_something_else(path_)) refuse(path, "that would replace a file that is not a page");
  if (::access(path_.parent_path().c_str(), W_OK) != 0) refuse(path, std::strerror(errno));
  input_permissions_ = fs::status(input_path, error).permissions();
}

void PageFile::write_leaks(const io::Json& report, bool quotes_contents) const {
  replace_with(fill(leaks_template, io::json_text(report, io::JsonLayout::compact)),
               quotes_contents ? input_permissions_ | fs::perms::owner_all : fs::perms::all);
}

void PageFile::write_gclog(std::string_view json) const {
  replace_with(fill(gclog_template, json), fs::perms::all);
}

void PageFile::replace_with(std::string_view html, fs::perms most) const {
  const fs::path draft = path_.parent_path() / fmt::format(".tenure-{}.html", ::getpid());
  const mode_t mode = static_cast<mode_t>(most) & DEFFILEMODE;
  const int number = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  std::FILE* const file = number < 0 ? nullptr : ::fdopen(number, "w");
  if (file == nullptr) refuse(path_, std::strerror(errno));

  const bool is_written = std::fwrite(html.data(), 1, html.size(), file) == html.size() &&
                          std::fflush(file) == 0 && ::fsync(::fileno(file)) == 0;
  const bool is_closed = std::fclose(file) == 0;
  if (is_written && is_closed && std::rename(draft.c_str(), path_.c_str()) == 0) return;
  const int cause = errno;
  std::remove(draft.c_str());
  refuse(path_, std::strerror(cause));
}

}  // namespace tenure::page
