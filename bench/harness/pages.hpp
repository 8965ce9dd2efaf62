#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>

namespace bench {

// Has the kernel supply the pages now. What they hold does not change, so they may be in use.
inline void touch_pages(void* begin, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(begin);
  const std::uintptr_t page = address - (address % static_cast<std::uintptr_t>(getpagesize()));
  if (madvise(reinterpret_cast<void*>(page), bytes, MADV_POPULATE_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot touch the heap");
  }
}

}  // namespace bench
