#pragma once

#include <cstddef>

namespace tenure::os {

// What the process holds just now.
struct Footprint {
  // It takes a few microseconds. Without /proc it finds nothing.
  static Footprint measure();

  std::size_t private_bytes;  // that are resident, whichever allocator they came from
  std::size_t descriptors;    // before Linux 6.2, only those below the lowest that is free
  std::size_t descriptor_limit;
};

}  // namespace tenure::os
