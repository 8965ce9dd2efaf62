// The body of a benchmark program: runs one workload and prints one line of `name value` pairs.
#pragma once

#include <span>
#include <string_view>

#include "harness/checksum.hpp"
#include "harness/meter.hpp"

namespace bench {

struct Workload {
  std::string_view name;
  Checksum (*run)(Meter&);
  bool scales = false;  // heeds Meter::scale()
};

// Returns the exit status.
int run_program(int argc, char** argv, std::span<const Workload> workloads);

}  // namespace bench
