// The files of lines that come with a dump, as editors and shells save them.
#pragma once

#include <string>
#include <string_view>

namespace tenure::hprof {

// As UTF-8, with plain spaces for tabs and non-breaking spaces, and "\n" for each end of a line. Throws
// io::InputError.
std::string read_text_file(const std::string& path);

// Removes the first line from `text`, and returns it without the spaces around it.
std::string_view take_line(std::string_view& text);

std::string_view trimmed(std::string_view text);

}  // namespace tenure::hprof
