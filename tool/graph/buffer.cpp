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

std::size_t whole_huge_pages(std::size_t size) {
  return (size + huge_page_size - 1) / huge_page_size * huge_page_size;
}

}  // namespace

ZeroedMemory allocate_zeroed(std::size_t size, std::size_t expected) {
  if (size < huge_page_size) {
    void* memory = std::calloc(size + 1, 1);
    if (!memory) throw std::bad_alloc();
    return {memory, {size}};
  }
  size = whole_huge_pages(size);  // so that the kernel aligns it
  void* memory =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  ZeroedMemory owner(memory, {size});
  if (expected == 0) return owner;
  ::madvise(memory, size, MADV_HUGEPAGE);
  owner.get_deleter().touching = std::async(touch, static_cast<std::byte*>(memory), std::min(size, expected));
  return owner;
}

void give_back_after(const ZeroedMemory& memory, std::size_t size) {
  const std::size_t kept = whole_huge_pages(size);
  if (const std::size_t all = memory.get_deleter().size; all >= huge_page_size && kept < all)
    ::madvise(static_cast<std::byte*>(memory.get()) + kept, all - kept, MADV_DONTNEED);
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
