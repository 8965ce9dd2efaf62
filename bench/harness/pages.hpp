#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>

namespace bench {

// Has the kernel supply the pages now, even those that are only reserved so far. What they hold does not
// change, so they may be in use.
inline void touch_pages(void* begin, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(begin);
  void* const page =
      reinterpret_cast<void*>(address - (address % static_cast<std::uintptr_t>(getpagesize())));
  if (mprotect(page, bytes, PROT_READ | PROT_WRITE) != 0 || madvise(page, bytes, MADV_POPULATE_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot touch the heap");
  }
}

}  // namespace bench
