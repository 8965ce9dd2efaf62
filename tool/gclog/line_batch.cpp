#include "gclog/line_batch.hpp"

namespace tenure::gclog {

LineBatch::Meaning::Meaning(std::string_view line) : Meaning(line, as_numbered_line(line)) {}

LineBatch::Meaning::Meaning(std::string_view line, const std::optional<NumberedLine>& numbered)
    : message(numbered ? parse_numbered_line(*numbered) : parse_unnumbered_line(line)),
      is_numbered(numbered) {}

void LineBatch::take_from(LineSplitter& splitter) {
  const auto position = [&] { return Position{splitter.line_number(), splitter.bytes_taken()}; };
  text_.clear();
  lines_.clear();
  while (const std::optional<std::string_view> line = splitter.next()) {
    lines_.push_back({text_.size(), line->size(), position()});
    text_ += *line;
  }
  end_ = position();
}

void LineBatch::parse() {
  meanings_.clear();
  for (const Line& line : lines_) meanings_.emplace_back(text_of(line));
}

}  // namespace tenure::gclog
