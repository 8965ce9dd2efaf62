#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::os {

// What the process holds just now.
struct Footprint {
  // It takes a few microseconds. Without /proc it finds nothing.
  static Footprint measure();

  // `heap_resident` is known only roughly, so the result may be negative.
  [[nodiscard]] std::int64_t bytes_outside(std::size_t heap_resident) const;

  std::size_t private_bytes;  // that are resident, whichever allocator they came from
  std::size_t descriptors;    // before Linux 6.2, only those below the lowest that is free
  std::size_t descriptor_limit;
};

}  // namespace tenure::os
