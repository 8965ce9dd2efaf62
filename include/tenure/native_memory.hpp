// Memory outside the heap that managed objects own. A small object can hold a great deal of it, so it
// counts toward starting a collection.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>

#include <tenure/cleanup.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>

namespace tenure {

// As a member, declares the native memory that its object holds, until the object is destroyed. Declaring
// more may collect. It sets no limit and never throws OutOfMemory.
class NativeBytes {
 public:
  NativeBytes() = default;
  explicit NativeBytes(std::size_t bytes) { set(bytes); }
  NativeBytes(NativeBytes&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}
  NativeBytes& operator=(NativeBytes&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~NativeBytes() { release(bytes_); }

  void set(std::size_t bytes);
  [[nodiscard]] std::size_t get() const { return bytes_; }

 private:
  static void release(std::size_t bytes) noexcept;

  std::size_t bytes_ = 0;
};

namespace detail {
// Does nothing, but declares the bytes for as long as it exists.
std::function<void()> action_declaring(std::size_t bytes);
}  // namespace detail

// The same for an object of any type, until it dies or the returned Cleaner is run.
template <class Pointer>
Root<Cleaner> declare_native_bytes(const Pointer& object, std::size_t bytes) {
  return Cleaner::create(object, detail::action_declaring(bytes));
}

// The managed owner of a block of zeroed native memory, or a view of a part of one. The block does not
// move, and is freed once the owner and all its slices are dead. A pointer from data() keeps nothing alive.
class DirectBuffer {
 public:
  // All blocks together may not exceed -XX:MaxDirectMemorySize. At the limit this collects, waits for dead
  // buffers to be freed, and throws OutOfMemory only if that does not make room.
  static Root<DirectBuffer> allocate(std::size_t bytes);

  // Null and 0 after the block is released.
  [[nodiscard]] std::byte* data() const;
  [[nodiscard]] std::size_t size() const { return data() != nullptr ? size_ : 0; }
  [[nodiscard]] std::span<std::byte> bytes() const;

  // A view that keeps the whole block alive. Throws std::out_of_range.
  Root<DirectBuffer> slice(std::size_t offset, std::size_t size);
  [[nodiscard]] bool is_slice() const { return static_cast<bool>(owner_); }

  // Frees the block now, if that has not been done. Throws std::logic_error on a slice.
  void release();

  class Key {  // use allocate() and slice()
    friend DirectBuffer;
    Key() = default;
  };
  DirectBuffer(Key key, std::size_t size);
  DirectBuffer(Key key, DirectBuffer* owner, std::size_t offset, std::size_t size);
  ~DirectBuffer();
  DirectBuffer(const DirectBuffer&) = delete;
  DirectBuffer& operator=(const DirectBuffer&) = delete;

 private:
  void free_block() noexcept;

  Field<DirectBuffer> owner_;
  std::atomic<std::byte*> block_{nullptr};
  std::size_t offset_ = 0;
  std::size_t size_;
  TENURE_FIELDS(owner_)
};

}  // namespace tenure
