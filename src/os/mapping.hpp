#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::os {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20;

// Anonymous memory that reads as zero and costs nothing until it is touched. It does not come from malloc,
// whose locks a parked thread may hold during a pause.
class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(std::size_t size);  // throws std::bad_alloc
  constexpr ~Mapping() {
    if (data_ != nullptr) unmap();
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(data_);
  }
  [[nodiscard]] std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(data_); }
  [[nodiscard]] std::size_t size() const { return size_; }

  // Keeps the contents, perhaps at a new address. False if the system refuses.
  [[nodiscard]] bool resize(std::size_t size);

  void swap(Mapping& other) noexcept;

 private:
  void unmap();

  void* data_ = nullptr;
  std::size_t size_ = 0;
};

// Only advice: a kernel without transparent huge pages refuses, and nothing else changes.
void prefer_huge_pages(std::uintptr_t begin, std::size_t size);

// Touches whole pages without changing them. Only advice: kernels before 5.14 ignore it.
void populate(std::uintptr_t begin, std::size_t size);

// Zeroes a range, and gives the whole pages in it back to the system.
void discard(std::uintptr_t begin, std::size_t size);

// The same, but leaves alone what is not a whole page, and what the system will not take.
void discard_whole_pages(std::uintptr_t begin, std::size_t size);

}  // namespace tenure::os
