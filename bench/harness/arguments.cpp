#include "harness/arguments.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>

namespace bench {
namespace {

std::size_t parse_positive(std::string_view option, std::string_view text) {
  std::size_t value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc{} || stop != end || value == 0) {
    throw std::invalid_argument(std::string(option) + " needs a positive number");
  }
  return value;
}

template <class Number>
Number parse_up_to(Number most, std::string_view option, std::string_view text) {
  const std::size_t value = parse_positive(option, text);
  if (value > most) throw std::invalid_argument(std::string(option) + " is at most " + std::to_string(most));
  return static_cast<Number>(value);
}

}  // namespace

Arguments Arguments::parse(std::span<char* const> words) {
  Arguments arguments;
  arguments.threads = std::max(1U, std::thread::hardware_concurrency());

  std::size_t position = 0;
  const auto next_word = [&]() -> std::string_view {
    return position < words.size() ? words[position++] : "";
  };
  while (position < words.size()) {
    const std::string_view word = next_word();
    if (word == "--heap-mib") {
      arguments.heap_mib = parse_positive(word, next_word());
    } else if (word == "--threads") {
      arguments.threads = parse_positive(word, next_word());
    } else if (word == "--scale") {
      arguments.scale = parse_up_to(max_scale, word, next_word());
    } else if (word == "--live-mib") {
      arguments.live_mib = parse_up_to(max_live_mib, word, next_word());
    } else if (word == "--live-size") {
      arguments.live_size = true;
    } else if (word == "--version") {
      arguments.version = true;
    } else if (arguments.workload.empty() && !word.starts_with('-')) {
      arguments.workload = word;
    } else {
      throw std::invalid_argument("unexpected argument '" + std::string(word) + "'");
    }
  }
  return arguments;
}

}  // namespace bench
