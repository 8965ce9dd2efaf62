#include "gclog/line_batch.hpp"

#include <optional>

#include "gclog/unified_line.hpp"

namespace tenure::gclog {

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
  for (const Line& line : lines_) {
    const std::optional<NumberedLine> numbered = as_numbered_line(text_of(line));
    meanings_.push_back({numbered ? parse_numbered_line(*numbered) : parse_unnumbered_line(text_of(line)),
                         numbered.has_value()});
  }
}

}  // namespace tenure::gclog
