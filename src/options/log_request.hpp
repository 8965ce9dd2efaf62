// The meaning of one flag -Xlog:[selectors][:[output][:[decorators][:file options]]].
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenure::internal {

// A line's tags are "gc" alone, or "gc" and one more. A topic is such a set, named for its last tag.
enum class LogTopic : std::uint8_t { gc, init, ergo, start, heap, age, promotion, ref, phases, marking };
inline constexpr auto log_tag_names = std::to_array<std::string_view>(
    {"gc", "init", "ergo", "start", "heap", "age", "promotion", "ref", "phases", "marking"});

// An output set to a level gets the lines of that level and of later ones.
enum class LogLevel : std::uint8_t { trace, debug, info, warning, error, off };
inline constexpr auto log_level_names =
    std::to_array<std::string_view>({"trace", "debug", "info", "warning", "error", "off"});

// In the order they are printed, whatever the order in the flag.
enum class LogDecorator : std::uint8_t {
  time,
  utctime,
  uptime,
  timemillis,
  uptimemillis,
  timenanos,
  uptimenanos,
  hostname,
  pid,
  tid,
  level,
  tags,
};
inline constexpr std::size_t log_decorator_count = static_cast<std::size_t>(LogDecorator::tags) + 1;
using LogDecorators = std::bitset<log_decorator_count>;

struct LogDestination {
  enum class Kind : std::uint8_t { standard_output, standard_error, file };

  Kind kind = Kind::standard_output;
  std::string path;  // of a file, with %p, %t and %hn not yet expanded

  bool operator==(const LogDestination&) const = default;
};

struct LogRotation {
  std::size_t file_count = 5;                     // old files to keep; 0 overwrites
  std::size_t file_size = std::size_t{20} << 20;  // at which a new file starts; 0 for never
};

struct LogRequest {
  bool disables_all = false;  // -Xlog:disable, which cancels the requests before it and has no other part
  std::array<std::optional<LogLevel>, log_tag_names.size()> levels;  // by topic; empty where not selected
  LogDestination destination;
  LogDecorators decorators;
  LogRotation rotation;
};

// `text` is what follows "-Xlog:". Throws std::invalid_argument.
LogRequest parse_log_request(std::string_view text);

}  // namespace tenure::internal
