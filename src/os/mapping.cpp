#include "os/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <tuple>
#include <utility>

#include "os/race_detector.hpp"

namespace tenure::os {
namespace {

void zero(std::uintptr_t begin, std::uintptr_t end) {
  if (begin < end) std::memset(reinterpret_cast<void*>(begin), 0, end - begin);
}

std::pair<std::uintptr_t, std::uintptr_t> whole_pages(std::uintptr_t begin, std::uintptr_t end) {
  const auto page_mask = static_cast<std::uintptr_t>(::getpagesize()) - 1;
  const std::uintptr_t pages_begin = std::min(end, (begin + page_mask) & ~page_mask);
  return {pages_begin, std::max(pages_begin, end & ~page_mask)};
}

// The kernel refuses for memory that the host has locked with mlockall.
bool try_discard(std::uintptr_t begin, std::uintptr_t end) {
  return begin == end || ::madvise(reinterpret_cast<void*>(begin), end - begin, MADV_DONTNEED) == 0;
}

void* map(std::size_t size) {
  return ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void* remap(void* data, std::size_t size, std::size_t new_size) {
  if (!has_race_detector()) return ::mremap(data, size, new_size, MREMAP_MAYMOVE);
  // The detector does not see mremap, and would report races with whoever had the new address before.
  void* const copy = map(new_size);
  if (copy == MAP_FAILED) return copy;
  std::memcpy(copy, data, std::min(size, new_size));
  ::munmap(data, size);
  return copy;
}

}  // namespace

Mapping::Mapping(std::size_t size) {
  if (!resize(size)) throw std::bad_alloc();
}

void Mapping::unmap() { ::munmap(data_, size_); }

bool Mapping::resize(std::size_t size) {
  void* const data = data_ == nullptr ? map(size) : remap(data_, size_, size);
  if (data == MAP_FAILED) return false;
  data_ = data;
  size_ = size;
  return true;
}

void Mapping::swap(Mapping& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
}

void prefer_huge_pages(std::uintptr_t begin, std::size_t size) {
  ::madvise(reinterpret_cast<void*>(begin), size, MADV_HUGEPAGE);
}

void populate(std::uintptr_t begin, std::size_t size) {
  ::madvise(reinterpret_cast<void*>(begin), size, MADV_POPULATE_WRITE);
}

void discard(std::uintptr_t begin, std::size_t size) {
  const auto [pages_begin, pages_end] = whole_pages(begin, begin + size);
  zero(begin, pages_begin);
  zero(pages_end, begin + size);
  if (!try_discard(pages_begin, pages_end)) zero(pages_begin, pages_end);
}

void discard_whole_pages(std::uintptr_t begin, std::size_t size) {
  std::apply(try_discard, whole_pages(begin, begin + size));
}

}  // namespace tenure::os
