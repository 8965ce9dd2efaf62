#include "hprof/text_file.hpp"

#include <algorithm>

#include "hprof/encoding.hpp"
#include "io/input_error.hpp"
#include "io/input_stream.hpp"

namespace tenure::hprof {
namespace {

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  constexpr std::string_view non_breaking_space = "\xc2\xa0";
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with(byte_order_mark)) {
      text.remove_prefix(byte_order_mark.size());
    } else if (text.starts_with(non_breaking_space) || text.starts_with("\r\n")) {
      plain += text.front() == '\r' ? '\n' : ' ';
      text.remove_prefix(2);
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  std::ranges::replace(plain, '\r', '\n');
  std::ranges::replace(plain, '\t', ' ');
  return plain;
}

}  // namespace

std::string read_text_file(const std::string& path) {
  constexpr std::size_t largest = std::size_t{1} << 30;
  io::InputStream input(path);
  std::string bytes;
  for (std::string_view block = input.next_block(); !block.empty(); block = input.next_block()) {
    bytes += block;
    if (!is_utf16(bytes) && block.find('\0') != std::string_view::npos)
      throw io::InputError(path + " is not text in UTF-8, or in UTF-16 with a byte order mark");
    if (bytes.size() > largest) throw io::InputError(path + " passes the limit of 1 GiB");
  }
  if (input.is_cut_short()) throw io::InputError(path + " is cut short");
  if (is_utf16(bytes)) bytes = from_utf16(bytes, /*is_big_endian=*/bytes.front() == '\xfe');
  return with_plain_spaces(bytes);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return trimmed(line);
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace tenure::hprof
