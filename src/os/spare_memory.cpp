#include "os/spare_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "os/report.hpp"

namespace tenure::os::spare_memory {
namespace {

constexpr std::size_t least_useful_size = std::size_t{64} << 10;

constinit std::mutex spare_mutex;
constinit void* spare = nullptr;
constinit std::atomic<std::size_t> spare_size = 0;
constinit std::atomic<std::size_t> wanted_size = 0;

// A private mapping of an empty file counts toward every limit as memory does. But no page of it can ever be
// resident, not even under mlockall.
void* map_nothing(std::size_t size) {
  const int file = ::memfd_create("tenure-spare", MFD_CLOEXEC);
  if (file < 0) return MAP_FAILED;
  void* const data = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  ::close(file);
  return data;
}

void take_what_is_granted() {
  for (std::size_t size = wanted_size; size > spare_size && size >= least_useful_size; size /= 2) {
    void* const data =
        spare_size == 0 ? map_nothing(size) : ::mremap(spare, spare_size, size, MREMAP_MAYMOVE);
    if (data == MAP_FAILED) continue;
    spare = data;
    spare_size = size;
  }
}

void unmap_spare() {
  if (spare_size != 0) ::munmap(spare, spare_size);
  spare_size = 0;
}

}  // namespace

void set_aside(std::size_t size) {
  const std::lock_guard lock(spare_mutex);
  wanted_size = size;
  take_what_is_granted();
}

void restore() {
  const std::lock_guard lock(spare_mutex);
  take_what_is_granted();
}

void give_up() {
  const std::lock_guard lock(spare_mutex);
  wanted_size = 0;
  unmap_spare();
}

void grow(Mapping& mapping, std::size_t needed, std::size_t wanted) {
  // Once the spare is being used up, one list must not take room to grow that another needs.
  if (mapping.resize(spare_size < wanted_size ? needed : wanted)) return;
  const std::lock_guard lock(spare_mutex);
  unmap_spare();
  if (mapping.resize(needed)) return;
  fatal(
      "out of native memory: the system refused %zu bytes that the collector cannot do without. Lower -Xmx, "
      "or raise `ulimit -v`, `ulimit -d`, the commit limit or vm.max_map_count.",
      needed);
}

std::mutex& mutex() { return spare_mutex; }

}  // namespace tenure::os::spare_memory
