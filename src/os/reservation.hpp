#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::os {

// Address space whose first part is *committed*: memory that reads as zero at first. The rest faults. Unlike
// an untouched Mapping, that rest does not count toward `ulimit -d` or the commit limit, and mlockall skips
// it.
class Reservation {
 public:
  Reservation() = default;
  explicit Reservation(std::size_t size);  // throws std::bad_alloc
  ~Reservation() { truncate(0); }
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  [[nodiscard]] std::uintptr_t address() const { return address_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t committed() const { return committed_; }

  // In place of what it had. False if anything else is there, or the system refuses.
  [[nodiscard]] bool reserve_at(std::uintptr_t address, std::size_t size);

  // To a whole number of pages, at the same address.
  void truncate(std::size_t size);

  // These round up to whole pages, and stay within the reservation. What is given up keeps its contents.
  [[nodiscard]] bool commit_at_least(std::size_t size);
  void commit_at_most(std::size_t size);

  // Beyond the first, so that a small heap does not pay for a huge page in each of its tables.
  void prefer_huge_pages() const;

 private:
  [[nodiscard]] std::size_t in_whole_pages(std::size_t size) const;

  std::uintptr_t address_ = 0;
  std::size_t size_ = 0;
  std::size_t committed_ = 0;
};

}  // namespace tenure::os
