#include "options/text.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "os/escape.hpp"

namespace tenure::internal {
namespace {

constexpr std::string_view size_suffixes = "kmgt";

// std::tolower would depend on the locale.
char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Levenshtein's, ignoring case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t by_replacing = diagonal + (to_lower(c) == to_lower(to[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({by_replacing, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') is_quoted = !is_quoted;
    if (is_quoted || separators.find(text[i]) == std::string_view::npos) continue;
    pieces.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  if (is_quoted) throw std::invalid_argument("Missing closing quote in " + in_quotes(text.substr(start)));
  pieces.push_back(text.substr(start));
  return pieces;
}

std::optional<std::size_t> parse_size(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);

  std::size_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number, is_hex ? 16 : 10);
  if (error != std::errc{}) return std::nullopt;
  if (rest == end) return number;

  const std::size_t suffix = size_suffixes.find(to_lower(*rest));
  if (suffix == std::string_view::npos || rest + 1 != end) return std::nullopt;
  const std::size_t shift = 10 * (suffix + 1);
  if (number > std::numeric_limits<std::size_t>::max() >> shift) return std::nullopt;
  return number << shift;
}

std::string format_size(std::size_t bytes) {
  std::string suffix;
  for (const char larger : size_suffixes) {
    if (bytes == 0 || bytes % 1024 != 0) break;
    bytes /= 1024;
    suffix = larger;
  }
  return std::to_string(bytes) + suffix;
}

std::string in_lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

std::string escape(std::string_view text) {
  std::string result;
  os::put_escaped(text, [&](char character) { result += character; });
  return result;
}

std::string in_quotes(std::string_view text) { return '\'' + escape(text) + '\''; }

std::string suggest(std::string_view word, std::span<const std::string_view> candidates) {
  std::string_view nearest;
  std::size_t least_distance = std::numeric_limits<std::size_t>::max();
  for (const std::string_view candidate : candidates) {
    if (word.size() > 2 * candidate.size()) continue;  // too far, and costly to measure
    const std::size_t distance = edit_distance(word, candidate);
    const bool is_near = distance <= (2 * candidate.size() + 2) / 5;  // about two edits in five characters
    if (is_near && distance < least_distance) {
      nearest = candidate;
      least_distance = distance;
    }
  }
  return nearest.empty() ? "" : ". Did you mean " + in_quotes(nearest) + "?";
}

}  // namespace tenure::internal
