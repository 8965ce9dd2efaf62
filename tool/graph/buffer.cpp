#include "graph/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>

namespace tenure::graph {
namespace {

// One block after another, since the first is needed first. And a page at a time, since each call keeps other
// threads from mapping memory.
void touch(std::byte* memory, std::size_t size) {
  static std::mutex turn;
  const std::lock_guard lock(turn);
  for (std::size_t done = 0; done + huge_page_size <= size; done += huge_page_size)
    ::madvise(memory + done, huge_page_size, MADV_POPULATE_WRITE);
}

}  // namespace

ZeroedMemory allocate_zeroed(std::size_t size, std::size_t expected) {
  if (size < huge_page_size) {
    void* memory = std::calloc(size + 1, 1);
    if (!memory) throw std::bad_alloc();
    return {memory, {size}};
  }
  size = (size + huge_page_size - 1) / huge_page_size * huge_page_size;  // so that the kernel aligns it
  void* memory =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  ZeroedMemory owner(memory, {size});
  if (expected == 0) return owner;
  ::madvise(memory, size, MADV_HUGEPAGE);
  owner.get_deleter().touching = std::async(touch, static_cast<std::byte*>(memory), std::min(size, expected));
  return owner;
}

void ReleaseZeroed::operator()(void* memory) {
  touching = {};  // waits, if it has started
  if (size < huge_page_size) {
    std::free(memory);
  } else {
    ::munmap(memory, size);
  }
}

}  // namespace tenure::graph
