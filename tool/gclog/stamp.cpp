#include "gclog/stamp.hpp"

#include <array>
#include <chrono>
#include <cstddef>

#include "gclog/scanner.hpp"

namespace tenure::gclog {
namespace {

constexpr std::string_view sample_date = "2025-01-31T23:59:59.999+0100";

// strptime and timegm would take longer than all the rest of a line.
std::optional<Date> as_date(std::string_view text) {
  if (text.size() < sample_date.size() - 4 || text[4] != '-') return std::nullopt;
  Scanner scanner(text);
  constexpr std::array<std::string_view, 5> separators = {"-", "-", "T", ":", ":"};
  std::array<int, separators.size()> fields{};
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const std::optional<std::uint64_t> field = scanner.take_integer();
    if (!field || *field > 9999 || !scanner.take(separators[index])) return std::nullopt;
    fields[index] = static_cast<int>(*field);
  }
  const std::optional<double> seconds = scanner.take_decimal();
  const bool is_west = scanner.take("-");
  if (!seconds || *seconds > 61 || !(is_west || scanner.take("+") || scanner.take("Z"))) return std::nullopt;
  std::uint64_t zone = scanner.take_integer().value_or(0);
  if (scanner.take(":")) zone = zone * 100 + scanner.take_integer().value_or(0);
  if (zone > 2400) return std::nullopt;

  const auto [year, month, day, hour, minute] = fields;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  const int offset = static_cast<int>(zone / 100 * 60 + zone % 100) * (is_west ? -1 : 1);
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return Date{.unix_seconds = days * 86400 + (hour * 60 + minute - offset) * 60 + *seconds,
              .utc_offset_minutes = offset};
}

// 0.107s, 107ms, 106832600ns, 1738364399999ms or a date. What `stamp` already has stays, but for a date
// without a zone.
void read_decorator(std::string_view decorator, Stamp& stamp) {
  constexpr double longest_uptime_milliseconds = 1e12;  // a larger number counts from 1970
  Scanner scanner(decorator);
  const std::optional<double> amount = scanner.take_decimal();
  if (!amount) return;
  const std::string_view unit = scanner.rest();
  std::optional<double> uptime;
  if (unit == "s") {
    const bool could_be_a_host_name =
        std::ranges::all_of(decorator.substr(0, decorator.size() - 1), is_digit);
    if (!could_be_a_host_name) uptime = amount;
  } else if (unit == "ns") {
    uptime = *amount / 1e9;
  } else if (unit == "ms" && *amount < longest_uptime_milliseconds) {
    uptime = *amount / 1e3;
  } else if (unit == "ms") {
    if (*amount < 10 * longest_uptime_milliseconds) stamp.date = Date{*amount / 1e3, 0};
  } else if (const std::optional<Date> date = as_date(decorator)) {
    if (!stamp.date || stamp.date->utc_offset_minutes == 0) stamp.date = date;
  }
  if (!stamp.uptime) stamp.uptime = uptime;
}

}  // namespace

// Read from the right, where the finer and steadier clocks are, and away from a program's own output.
Stamp stamp_in_decorators(std::string_view text) {
  Stamp stamp;
  for (text = without_trailing_spaces(text); text.ends_with(']');) {
    const std::size_t opening = text.rfind('[');
    if (opening == std::string_view::npos) break;
    if (is_digit(text[opening + 1]))
      read_decorator(without_trailing_spaces(text.substr(opening + 1, text.size() - opening - 2)), stamp);
    text = text.substr(0, opening);
  }
  return stamp;
}

// Threads write their stamps into one another's, so there may be two of a kind, or two run together.
Stamp stamp_of_java_8(std::string_view text) {
  Stamp stamp;
  while (!stamp.date && (text = without_trailing_spaces(text)).ends_with(':')) {
    text.remove_suffix(1);
    if (text.size() >= sample_date.size())
      stamp.date = as_date(text.substr(text.size() - sample_date.size()));
    const std::string_view number = trailing_number(text);
    text.remove_suffix(number.size());
    if (text.ends_with('#')) {
      text.remove_suffix(1);
    } else if (!stamp.uptime && !text.ends_with('+') && !text.ends_with('-')) {
      Scanner scanner(number);
      const std::optional<double> seconds = scanner.take_decimal();
      if (scanner.rest().empty() && !std::ranges::all_of(number, is_digit)) stamp.uptime = seconds;
    }
  }
  return stamp;
}

}  // namespace tenure::gclog
