#include "leaks/signature.hpp"

#include <fnmatch.h>

#include <algorithm>

#include <fmt/core.h>

#include "hprof/stable_name.hpp"
#include "hprof/text_file.hpp"
#include "io/text.hpp"

namespace tenure::leaks {
namespace {

// "rows[12].label" becomes "rows[].label", and "lambda$main$3" becomes "lambda$main".
std::string without_positions(std::string text) {
  constexpr std::string_view digits = "0123456789";
  for (std::size_t open = text.find('['); open != std::string::npos; open = text.find('[', open + 1)) {
    const std::size_t close = text.find_first_not_of(digits, open + 1);
    if (close != std::string::npos && text[close] == ']') text.erase(open + 1, close - open - 1);
  }
  if (text.find(".lambda$") != std::string::npos) text.erase(text.find_last_not_of("$0123456789") + 1);
  return text;
}

std::string_view without_place(std::string_view reference) {
  reference = reference.substr(0, reference.find(" at 0x"));
  return reference.ends_with(')') ? reference.substr(0, reference.rfind('(')) : reference;
}

// For fnmatch, with only `*` special.
std::string pattern_for(std::string_view line) {
  std::string pattern;
  for (const char character : line) {
    if (character == ' ' && pattern.ends_with(' ')) continue;
    if (character == '[' || character == '?' || character == '\\') pattern += '\\';
    pattern += character;
  }
  return pattern;
}

}  // namespace

std::string signature_of(std::string_view rule, std::string_view subject, std::string_view reference) {
  std::string text = fmt::format("{} {}", rule, subject);
  if (!reference.empty()) text += " in " + without_positions(std::string(without_place(reference)));
  // In a list, a run of spaces reads as one, and " #" starts a comment.
  text.erase(
      std::ranges::unique(text, [](char a, char b) { return a == ' ' && (b == ' ' || b == '#'); }).begin(),
      text.end());
  return io::printable(hprof::trimmed(hprof::stable_name(text)));
}

KnownSuspects::KnownSuspects(const std::string& path) {
  const std::string text = hprof::read_text_file(path);
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = hprof::take_line(rest);
    line = hprof::trimmed(line.substr(0, line.find(" #")));
    if (!line.empty() && !line.starts_with('#')) lines_.push_back({std::string(line), pattern_for(line)});
  }
}

bool KnownSuspects::match(const std::string& signature) {
  bool is_known = false;
  for (Line& line : lines_) {
    if (::fnmatch(line.pattern.c_str(), signature.c_str(), 0) == 0) is_known = line.is_used = true;
  }
  return is_known;
}

std::vector<std::string> KnownSuspects::unused_lines() const {
  std::vector<std::string> unused;
  for (const Line& line : lines_) {
    if (!line.is_used) unused.push_back(line.text);
  }
  return unused;
}

}  // namespace tenure::leaks
