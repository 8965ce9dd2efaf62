#pragma once

#include <cstddef>
#include <future>
#include <memory>
#include <type_traits>

#include "graph/prefetch.hpp"

namespace tenure::graph {

struct ReleaseZeroed {
  std::size_t size = 0;
  std::future<void> touching = {};
  void operator()(void* memory);
};
using ZeroedMemory = std::unique_ptr<void, ReleaseZeroed>;

// A large block lies in huge pages, and returns them all on release. Another thread touches the first
// `expected` bytes ahead of their use, since in a virtual machine that can take longer than filling them. The
// rest takes memory only where it is written.
ZeroedMemory allocate_zeroed(std::size_t size, std::size_t expected);

// A zeroed array of fixed size.
template <class T>
  requires std::is_trivial_v<T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : Buffer(size, size) {}
  Buffer(std::size_t size, std::size_t expected)
      : memory_(allocate_zeroed(size * sizeof(T), expected * sizeof(T))) {}

  [[nodiscard]] std::size_t size() const { return memory_.get_deleter().size / sizeof(T); }
  [[nodiscard]] T* begin() { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] T* end() { return begin() + size(); }
  [[nodiscard]] const T* begin() const { return static_cast<const T*>(memory_.get()); }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  T& operator[](std::size_t index) { return begin()[index]; }
  const T& operator[](std::size_t index) const { return begin()[index]; }

  void prefetch(std::size_t index) const { graph::prefetch(begin() + index); }

 private:
  ZeroedMemory memory_;
};

}  // namespace tenure::graph
