#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gclog/event.hpp"
#include "gclog/line_splitter.hpp"
#include "gclog/unified_line.hpp"

namespace tenure::gclog {

// How far a log has been read.
struct Position {
  std::uint64_t line_number = 1;
  std::uint64_t bytes = 0;
};

// The lines that end in one piece of a log. It has its own copy of them, so another thread can parse it while
// the next piece is read. It shares no cache line with what other threads write.
class alignas(128) LineBatch {
 public:
  struct Line {
    std::size_t start;
    std::size_t length;
    Position position;
  };
  // Built in place, as it is large.
  struct Meaning {
    explicit Meaning(std::string_view line);
    Meaning(std::string_view line, const std::optional<NumberedLine>& numbered);

    Message message;
    bool is_numbered;
  };

  // Replaces its lines with all that `splitter` has ready.
  void take_from(LineSplitter& splitter);
  // Gives each line the meaning that it has on its own.
  void parse();

  // Calls visit(text, position, meaning) for each line, once they are parsed.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::size_t index = 0; index < lines_.size(); ++index)
      visit(text_of(lines_[index]), lines_[index].position, meanings_[index]);
  }
  Position end() const { return end_; }

 private:
  std::string_view text_of(const Line& line) const { return {text_.data() + line.start, line.length}; }

  std::string text_;
  std::vector<Line> lines_;
  std::vector<Meaning> meanings_;
  Position end_;
};

}  // namespace tenure::gclog
