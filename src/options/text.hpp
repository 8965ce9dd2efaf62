// The words and numbers that flags are made of, and what it takes to complain about them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::internal {

inline constexpr std::string_view size_syntax =
    "a whole number with at most one suffix k, m, g or t, such as 1536m";

// Cuts `text` at each of the `separators` that is outside double quotes. Keeps empty pieces and the quotes.
// Throws std::invalid_argument if a quote is left open.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// A decimal or 0x integer with an optional suffix k, m, g or t. Empty if malformed or too large.
std::optional<std::size_t> parse_size(std::string_view text);

// The inverse of parse_size, with the largest suffix that is exact.
std::string format_size(std::size_t bytes);

// Of ASCII only.
std::string in_lower_case(std::string_view text);

// Writes control characters as \xNN, so that a message that echoes `text` stays one harmless line.
std::string escape(std::string_view text);

// Escaped, and in single quotes.
std::string in_quotes(std::string_view text);

// ". Did you mean 'x'?" with the candidate nearest to `word`, or nothing if none is near.
std::string suggest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace tenure::internal
