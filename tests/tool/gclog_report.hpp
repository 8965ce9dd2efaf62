#pragma once

#include <string>
#include <string_view>

#include "io/json.hpp"

namespace tenure::test {

// What `tenure gclog --json` gives for this text, which is read in small pieces.
io::Json gclog_report(std::string_view text);

// Of a log that has one run and causes no warning.
io::Json only_run_in(std::string_view text);

// The text of a real log in tests/tool/logs.
std::string real_log(const std::string& name);

}  // namespace tenure::test
