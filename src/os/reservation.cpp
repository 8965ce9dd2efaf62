#include "os/reservation.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "os/mapping.hpp"

namespace tenure::os {
namespace {

void* reserve(std::uintptr_t hint, std::size_t size) {
  return ::mmap(reinterpret_cast<void*>(hint), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                -1, 0);
}

bool protect(std::uintptr_t begin, std::size_t size, int protection) {
  return ::mprotect(reinterpret_cast<void*>(begin), size, protection) == 0;
}

}  // namespace

Reservation::Reservation(std::size_t size) : size_(size) {
  void* const data = reserve(0, size);
  if (data == MAP_FAILED) throw std::bad_alloc();
  address_ = reinterpret_cast<std::uintptr_t>(data);
}

bool Reservation::reserve_at(std::uintptr_t address, std::size_t size) {
  truncate(0);
  void* const data = reserve(address, size);
  if (data == MAP_FAILED) return false;
  address_ = reinterpret_cast<std::uintptr_t>(data);
  size_ = size;
  if (address_ != address) truncate(0);
  return address_ == address;
}

void Reservation::truncate(std::size_t size) {
  if (size >= size_) return;
  ::munmap(reinterpret_cast<void*>(address_ + size), size_ - size);
  size_ = size;
  committed_ = std::min(committed_, size);
}

std::size_t Reservation::in_whole_pages(std::size_t size) const {
  const auto page_mask = static_cast<std::size_t>(::getpagesize()) - 1;
  return std::min(size_, (size + page_mask) & ~page_mask);
}

bool Reservation::commit_at_least(std::size_t size) {
  if (size = in_whole_pages(size); size <= committed_) return true;
  if (!protect(address_ + committed_, size - committed_, PROT_READ | PROT_WRITE)) return false;
  committed_ = size;
  return true;
}

void Reservation::commit_at_most(std::size_t size) {
  if (size = in_whole_pages(size); size >= committed_) return;
  protect(address_ + size, committed_ - size, PROT_NONE);
  committed_ = size;
}

void Reservation::prefer_huge_pages() const {
  if (size_ > huge_page_size) os::prefer_huge_pages(address_ + huge_page_size, size_ - huge_page_size);
}

}  // namespace tenure::os
