#pragma once

#include <cstddef>
#include <string>

#include "cli/dump_input.hpp"
#include "cli/exit_status.hpp"

namespace tenure::cli {

struct ShowArguments {
  DumpArgument dump;
  std::string target;
  std::size_t top = 20;
  std::size_t skip = 0;
  bool json = false;
};

ExitStatus run_show(const ShowArguments& arguments);

}  // namespace tenure::cli
