#pragma once

#include <cassert>
#include <cstddef>
#include <future>
#include <memory>
#include <type_traits>

#include "graph/prefetch.hpp"

namespace tenure::graph {

inline constexpr std::size_t huge_page_size = 2 << 20;

struct ReleaseZeroed {
  std::size_t size = 0;
  std::future<void> touching = {};
  void operator()(void* memory);
};
using ZeroedMemory = std::unique_ptr<void, ReleaseZeroed>;

// A block of a huge page or more is a mapping of its own. Another thread touches the first `expected` bytes
// ahead of their use, since in a virtual machine that can take longer than filling them. The rest takes
// memory only where it is written: in huge pages, unless none is expected.
ZeroedMemory allocate_zeroed(std::size_t size, std::size_t expected);

// Returns to the system the whole huge pages after the first `size` bytes.
void give_back_after(const ZeroedMemory& memory, std::size_t size);

// A zeroed array of fixed capacity.
template <class T>
  requires std::is_trivial_v<T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : Buffer(size, size) {}
  Buffer(std::size_t size, std::size_t expected)
      : memory_(allocate_zeroed(size * sizeof(T), expected * sizeof(T))), size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] T* end() { return begin() + size(); }
  [[nodiscard]] const T* begin() const { return static_cast<const T*>(memory_.get()); }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  T& operator[](std::size_t index) { return begin()[index]; }
  const T& operator[](std::size_t index) const { return begin()[index]; }

  // Up to the size that it was made with.
  void resize(std::size_t size) {
    assert(size * sizeof(T) <= memory_.get_deleter().size);
    size_ = size;
  }
  // Also frees what lies past the new end.
  void shrink(std::size_t size) {
    resize(size);
    give_back_after(memory_, size * sizeof(T));
  }
  void push_back(T value) {
    resize(size_ + 1);
    end()[-1] = value;
  }

  void prefetch(std::size_t index) const { graph::prefetch(begin() + index); }

 private:
  friend class Store;

  ZeroedMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace tenure::graph
