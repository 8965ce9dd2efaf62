#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/dump_input.hpp"
#include "cli/exit_status.hpp"

namespace tenure::cli {

struct LeaksArguments {
  DumpArgument dump;
  DumpArgument since;  // without a file unless it was given
  std::optional<std::string> ignore;
  std::size_t top = 10;
  bool json = false;
  std::optional<std::string> html;
  bool omits_contents = false;
  bool fail_on_leak = false;
};

ExitStatus run_leaks(const LeaksArguments& arguments);

}  // namespace tenure::cli
