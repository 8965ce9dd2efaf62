// Messages start with HotSpot's words for the same mistake, so that a search for them finds its cure.
#include "options/parse.hpp"

#include <algorithm>
#include <charconv>
#include <concepts>
#include <stdexcept>
#include <string>
#include <utility>

#include "options/flags.hpp"
#include "options/jvm_flags.hpp"
#include "options/text.hpp"
#include "options/validate.hpp"

namespace tenure::internal {
namespace {

constexpr std::string_view whitespace = " \t\n\v\f\r";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";  // as in TENURE_OPTIONS="$(cat flags.txt)"
constexpr std::size_t most_flag_bytes = std::size_t{128} * 1024;

// The flag as far as it can be written without choosing a value.
std::string spelling(const Flag& flag) {
  return (flag.is_switch() ? "-XX:+" : "-XX:") + std::string(flag.name);
}

std::string suggest_flag(std::string_view word) {
  std::vector<std::string> spellings = {"-Xmx", "-Xms", "-Xmn", "-Xlog:gc"};
  for (const Flag& flag : flag_table) spellings.push_back(spelling(flag));
  const std::string_view without_value = word.substr(0, word.find_first_of("=0123456789"));
  return suggest(without_value, std::vector<std::string_view>(spellings.begin(), spellings.end()));
}

// Each read_value says what it expected, or nothing if `text` was that.
template <std::integral T>
std::string read_value(std::string_view text, T& value) {
  constexpr auto largest = static_cast<std::size_t>(std::numeric_limits<T>::max());
  const std::optional<std::size_t> number = parse_size(text);
  if (!number) return std::string(std::same_as<T, std::size_t> ? size_syntax : "a whole number, 0 or more");
  if (*number > largest) return "a smaller number";
  value = static_cast<T>(*number);
  return {};
}

std::string read_value(std::string_view text, double& value) {
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, value);
  return error == std::errc{} && rest == end ? "" : "a number such as 12.5";
}

std::string read_value(std::string_view sign, bool& value) {
  value = sign == "+";
  return {};
}

std::string read_value(std::string_view text, std::string& value) {
  value = text;
  std::erase(value, '"');
  return {};
}

template <class T>
std::string read_value(std::string_view text, std::optional<T>& value) {
  return read_value(text, value.emplace());
}

void apply_table_flag(std::string_view word, Options& options) {
  const auto [text, has_sign, has_value, sign, name, given] = FlagText(word);
  const auto reject = [text = text](const char* problem, const std::string& advice) {
    return std::invalid_argument(problem + (" VM option " + in_quotes(text)) + advice);
  };

  const auto* const flag = std::ranges::find(flag_table, name, &Flag::name);
  if (flag == flag_table.end()) throw reject("Unrecognized", suggest_flag(word));

  if (flag->is_switch() && (!has_sign || has_value)) {
    throw reject(has_sign ? "Improperly specified" : "Missing +/- setting for",
                 ": write " + spelling(*flag) + " or -XX:-" + std::string(name));
  }
  if (!flag->is_switch() && (has_sign || !has_value)) {
    throw reject(has_sign ? "Unexpected +/- setting in" : "Improperly specified",
                 ": write " + spelling(*flag) + "=<value>");
  }
  const std::string_view value = has_sign ? sign : given;
  const std::string expected =
      std::visit([&](auto member) { return read_value(value, options.*member); }, flag->member);
  if (!expected.empty()) throw reject("Improperly specified", ": expected " + expected);
}

// -Xms<size>, -Xmx<size> or -Xmn<size>.
std::size_t size_in(std::string_view word, const std::string& meaning) {
  if (const auto size = parse_size(word.substr(std::string_view("-Xmx").size()))) return *size;
  throw std::invalid_argument("Invalid " + meaning + " size: " + escape(word) + " (expected " +
                              std::string(size_syntax) + ")");
}

void apply_flag(std::string_view word, Options& options) {
  if (word.starts_with("-XX:")) {
    apply_table_flag(word, options);
  } else if (word.starts_with("-Xms")) {
    options.initial_heap_size = size_in(word, "initial heap");
  } else if (word.starts_with("-Xmx")) {
    options.max_heap_size = size_in(word, "maximum heap");
  } else if (word.starts_with("-Xmn")) {
    options.new_size = options.max_new_size = size_in(word, "initial young generation");
  } else if (word.starts_with("-Xlog:")) {
    options.log.emplace_back(word.substr(word.find(':') + 1));
  } else if (word == "-Xlog") {
    options.log.emplace_back("all");
  } else {
    throw std::invalid_argument("Unrecognized option " + in_quotes(word) + suggest_flag(word));
  }
}

}  // namespace

void apply_flags(std::string_view flags, Options& options) {
  if (flags.size() > most_flag_bytes)
    throw std::invalid_argument("The flags are longer than " + format_size(most_flag_bytes) + " bytes");
  if (flags.starts_with(byte_order_mark)) flags.remove_prefix(byte_order_mark.size());
  for (const std::string& word : translate_jvm_flags(split(flags, whitespace))) apply_flag(word, options);
}

}  // namespace tenure::internal

tenure::Options tenure::Options::parse(std::string_view flags) {
  Options options;
  internal::apply_flags(flags, options);
  internal::validate(options);
  return options;
}
