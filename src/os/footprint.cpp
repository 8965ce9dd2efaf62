#include "os/footprint.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "os/proc_file.hpp"
#include "os/race_detector.hpp"

namespace tenure::os {

Footprint Footprint::measure() {
  constexpr std::size_t resident_pages = 1;
  constexpr std::size_t shared_pages = 2;
  const ProcFile memory("/proc/thread-self/statm");
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  struct stat descriptors{};
  ::stat("/proc/thread-self/fd", &descriptors);
  const std::size_t lowest_free = memory.descriptor().value_or(memory.field(0).empty() ? 0 : limit.rlim_cur);
  return Footprint{.private_bytes = (memory.number(resident_pages) - memory.number(shared_pages)) *
                                    static_cast<std::size_t>(::getpagesize()),
                   .descriptors = std::max(lowest_free, static_cast<std::size_t>(descriptors.st_size)),
                   .descriptor_limit = limit.rlim_cur};
}

// The detector's shadow of the heap is resident too. It would start collections, which hide races.
std::int64_t Footprint::bytes_outside(std::size_t heap_resident) const {
  if (has_race_detector()) return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
  return static_cast<std::int64_t>(private_bytes) - static_cast<std::int64_t>(heap_resident);
}

}  // namespace tenure::os
