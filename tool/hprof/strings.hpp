#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "hprof/class_table.hpp"
#include "hprof/contents.hpp"

namespace tenure::hprof {

// The text of a String of any VM or of Tenure, of a StringBuilder, or of an array of chars or of UTF-8 bytes.
// Text of more than `limit` bytes is cut between characters and ends in "...".
std::optional<std::string> read_text(const Contents& contents, const ClassTable& classes, Node node,
                                     std::size_t limit);

}  // namespace tenure::hprof
