#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "gclog/event.hpp"

namespace tenure::gclog {

// A line that -Xlog wrote about a collection, in the parts around its "GC(7)".
struct NumberedLine {
  std::string_view front;
  std::uint32_t gc_id;
  std::string_view message;
};

std::optional<NumberedLine> as_numbered_line(std::string_view line);

Message parse_numbered_line(const NumberedLine& line);

// The meaning of any other line that stands alone: a banner, a stall, a safepoint in either format.
Message parse_unnumbered_line(std::string_view line);

}  // namespace tenure::gclog
