#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::gclog {

// Makes lines of plain ASCII out of pieces that may end anywhere.
//
// All that matters in a log is ASCII. So zero bytes are dropped, which makes UTF-16 read as UTF-8 does, even
// where PowerShell appended one to the other. A run of tabs and other characters, such as the non-breaking
// spaces of a web page, becomes one space. A terminal's colour codes are dropped.
class LineSplitter {
 public:
  // `piece` must last until next() comes back empty.
  void feed(std::string_view piece);

  // The next whole line that is not blank, without trailing spaces; only its end, if it is very long. Valid
  // until the next call.
  std::optional<std::string_view> next();

  // Of the line that next() gave last, or else of the unfinished one.
  std::uint64_t line_number() const { return line_number_; }
  std::uint64_t bytes_taken() const { return bytes_fed_ - rest_.size(); }

 private:
  std::size_t find_line_end();
  void hold(std::string_view text);
  std::string_view as_ascii(std::string_view text);

  std::string_view rest_;
  bool is_plain_ = true;  // the piece needs no cleaning
  // What is left of the piece from its next line feed and its next carriage return on.
  std::size_t left_at_feed_ = 0;
  std::size_t left_at_return_ = 0;
  std::string held_;  // the start of a line from earlier pieces
  std::string ascii_;
  std::uint64_t bytes_fed_ = 0;
  std::uint64_t line_number_ = 1;
  bool follows_line_feed_ = false;
};

}  // namespace tenure::gclog
