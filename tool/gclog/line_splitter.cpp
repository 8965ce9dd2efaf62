#include "gclog/line_splitter.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "gclog/scanner.hpp"

namespace tenure::gclog {
namespace {

constexpr std::size_t kept_line_bytes = 1 << 16;
constexpr char escape = '\033';

std::string_view kept_end(std::string_view text) {
  return text.substr(text.size() - std::min(text.size(), kept_line_bytes));
}

bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080'8080'8080'8080) == 0;
}

bool is_plain(std::string_view text) {
  const auto lacks = [text](char byte) { return text.find(byte) == std::string_view::npos; };
  return lacks('\0') && lacks('\t') && lacks(escape) && is_ascii(text);
}

// What follows the escape in a terminal's code for a colour, as in "[1;32m", before the last letter.
bool is_inside_colour_code(char byte) { return byte == '[' || byte == ';' || (byte >= '0' && byte <= '9'); }

}  // namespace

void LineSplitter::feed(std::string_view piece) {
  rest_ = piece;
  bytes_fed_ += piece.size();
  is_plain_ = is_plain(piece);
  left_at_feed_ = left_at_return_ = piece.size() + 1;
}

std::optional<std::string_view> LineSplitter::next() {
  while (true) {
    if (std::exchange(follows_line_feed_, false)) ++line_number_;
    const std::size_t end = find_line_end();
    std::string_view line = rest_.substr(0, end);
    if (end == rest_.size()) {
      hold(line);
      rest_ = {};
      return std::nullopt;
    }
    follows_line_feed_ = rest_[end] == '\n';
    rest_.remove_prefix(end + 1);

    if (!held_.empty()) {
      hold(line);
      line = as_ascii(kept_end(held_));
      held_.clear();
    } else {
      line = kept_end(line);
      if (!is_plain_ && !is_plain(line)) line = as_ascii(line);
    }
    line = without_trailing_spaces(line);
    if (!line.empty()) return line;
  }
}

// Each kind of line end is searched for again only once it has been passed, as a file may have none of it.
std::size_t LineSplitter::find_line_end() {
  const auto update = [this](std::size_t& left, char end) {
    if (left > rest_.size()) left = rest_.size() - std::min(rest_.find(end), rest_.size());
  };
  update(left_at_feed_, '\n');
  update(left_at_return_, '\r');
  return rest_.size() - std::max(left_at_feed_, left_at_return_);
}

void LineSplitter::hold(std::string_view text) {
  held_ += kept_end(text);
  if (held_.size() > 2 * kept_line_bytes) held_.erase(0, held_.size() - kept_line_bytes);
}

std::string_view LineSplitter::as_ascii(std::string_view text) {
  ascii_.resize(text.size());
  std::size_t length = 0;
  bool is_in_run = false;
  bool is_in_code = false;
  for (const char byte : text) {
    if (byte == '\0') continue;
    if (is_in_code || byte == escape) {
      is_in_code = byte == escape || is_inside_colour_code(byte);
      continue;
    }
    const bool is_foreign = byte == '\t' || static_cast<unsigned char>(byte) > 0x7f;
    if (!is_foreign || !is_in_run) ascii_[length++] = is_foreign ? ' ' : byte;
    is_in_run = is_foreign;
  }
  return {ascii_.data(), length};
}

}  // namespace tenure::gclog
