#pragma once

#include <unistd.h>

#include <array>
#include <climits>

namespace tenure::os {

inline std::array<char, HOST_NAME_MAX + 1> host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size());
  return name;
}

}  // namespace tenure::os
