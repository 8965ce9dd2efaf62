// How much of the machine this process may use.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

namespace tenure::os {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

struct Limits {
  std::size_t memory = unlimited;
  std::size_t address_space = unlimited;
  std::size_t cpus = unlimited;
};

// The limits to look up in control groups. Each costs a few file reads, which is much of a heap's start-up.
struct CgroupQuery {
  bool memory = true;
  bool cpus = true;
};

// Physical memory or RLIMIT_DATA, RLIMIT_AS and the process's CPUs, lowered to the limits of the control
// groups.
Limits process_limits(CgroupQuery query);

// How much more `ulimit -d` lets the process map just now. Safe in a pause.
std::size_t room_under_data_limit();

// The tightest limits of the process's control groups and their ancestors, in version 1 or 2. A CPU quota is
// rounded up to whole CPUs. `root` is the directory that holds proc/ and sys/.
Limits cgroup_limits(CgroupQuery query, const std::string& root = "");

}  // namespace tenure::os
