// The times in front of a message. Anything may come before them.
#pragma once

#include <optional>
#include <string_view>

#include "gclog/log.hpp"

namespace tenure::gclog {

struct Stamp {
  std::optional<double> uptime;  // in seconds; or the reading of another steady clock
  std::optional<Date> date;
};

// `text` ends with decorators: "[2025-01-31T23:59:59.999+0100][0.107s][info][gc] "
Stamp stamp_in_decorators(std::string_view text);

// `text` ends with Java 8's stamps: "2025-01-31T23:59:59.999+0100: 0.107: #3: "
Stamp stamp_of_java_8(std::string_view text);

}  // namespace tenure::gclog
