#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tenure::gclog {

inline constexpr auto is_digit = [](char character) { return character >= '0' && character <= '9'; };

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string_view without_trailing_spaces(std::string_view text) {
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// The digits and decimal marks that `text` ends with.
inline std::string_view trailing_number(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && (is_digit(text[start - 1]) || text[start - 1] == '.' || text[start - 1] == ','))
    --start;
  while (start < text.size() && !is_digit(text[start])) ++start;
  return text.substr(start);
}

// Takes words and numbers from the front of a text. Inlined, a word is compared without a call and a number
// stays in a register, which halves the time to read a log.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  [[gnu::always_inline]] bool take(std::string_view word) {
    if (rest_.size() < word.size() || !std::equal(word.begin(), word.end(), rest_.begin())) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  [[gnu::always_inline]] bool is_at(std::string_view word) const { return Scanner(*this).take(word); }

  // Takes nothing unless `word` comes somewhere.
  bool take_through(std::string_view word) {
    const std::size_t place = rest_.find(word);
    if (place == std::string_view::npos) return false;
    rest_.remove_prefix(place + word.size());
    return true;
  }

  template <class Predicate>
  std::string_view take_while(Predicate accepts) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, accepts));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_spaces() {
    take_while([](char character) { return character == ' '; });
  }

  [[gnu::always_inline]] std::optional<std::uint64_t> take_integer() {
    constexpr std::size_t most_digits_that_fit = 19;
    std::uint64_t value = 0;
    std::size_t digits = 0;
    for (; digits < rest_.size() && is_digit(rest_[digits]); ++digits)
      value = value * 10 + (rest_[digits] - '0');
    rest_.remove_prefix(digits);
    if (digits == 0 || digits > most_digits_that_fit) return std::nullopt;
    return value;
  }

  // HotSpot prints the decimal mark of its locale, and never groups digits.
  [[gnu::always_inline]] std::optional<double> take_decimal() {
    const std::optional<std::uint64_t> whole = take_integer();
    if (!whole) return std::nullopt;
    if (!take(".") && !take(",")) return static_cast<double>(*whole);
    const std::size_t length = rest_.size();
    const std::optional<std::uint64_t> fraction = take_integer();
    if (!fraction) return std::nullopt;
    double scale = 1;
    for (std::size_t place = rest_.size(); place < length; ++place) scale *= 10;
    return (static_cast<double>(*whole) * scale + static_cast<double>(*fraction)) / scale;
  }

 private:
  std::string_view rest_;
};

}  // namespace tenure::gclog
