// What the commands that read a heap dump share.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "hprof/dump.hpp"
#include "hprof/retention.hpp"
#include "io/json.hpp"

namespace tenure::cli {

struct DumpArgument {
  std::string file;
  unsigned number = 1;  // among the dumps in the file
  std::optional<std::string> mapping;
  bool keeps_no_index = false;
};

// The earlier of two dumps, which has the later one's mapping unless it was given its own.
DumpArgument earlier_dump(DumpArgument earlier, const DumpArgument& later);

// A dump, with what holds each of its objects. Its warnings go to standard error.
class OpenDump {
 public:
  explicit OpenDump(const DumpArgument& argument);
  ~OpenDump();

  // The file's name, whether the dump is partial, and its warnings.
  [[nodiscard]] io::Json json() const;
  // The file's name, marked if the dump is partial.
  [[nodiscard]] std::string title() const;

  const std::string file;
  const hprof::Dump dump;
  const hprof::Retention retention{dump};
};

void print_warning(std::string_view text);

// Says how many of `count` things were not shown, if any.
void print_remainder(std::size_t count, std::size_t top, std::string_view things);

}  // namespace tenure::cli
