#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "os/mapping.hpp"
#include "os/spare_memory.hpp"

namespace tenure::os {

// A vector of plain data that can grow inside a pause, where malloc is off limits.
template <class T>
class MappedVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - begin()); }
  [[nodiscard]] bool empty() const { return end_ == begin(); }
  [[nodiscard]] T* begin() const { return storage_.as<T>(); }
  [[nodiscard]] T* end() const { return end_; }
  [[nodiscard]] T& back() const { return end_[-1]; }
  T& operator[](std::size_t index) const { return begin()[index]; }

  void push_back(const T& value) {
    if (end_ == limit_) [[unlikely]]
      grow(1);
    *end_++ = value;
  }

  // Stands in for the vector in a hot loop, where it can stay in registers.
  class Cursor {
   public:
    explicit Cursor(MappedVector& vector) : vector_(vector), end_(vector.end_) {}
    ~Cursor() { vector_.end_ = end_; }
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;

    [[nodiscard]] bool empty() const { return end_ == vector_.begin(); }
    T pop() { return *--end_; }
    void push(T value) {
      if (end_ == vector_.limit_) [[unlikely]] {
        vector_.end_ = end_;
        vector_.grow(1);
        end_ = vector_.end_;
      }
      *end_++ = value;
    }

   private:
    MappedVector& vector_;
    T* end_;
  };

  T pop_back() { return *--end_; }

  void append(std::span<const T> values) {
    if (values.size() > static_cast<std::size_t>(limit_ - end_)) grow(values.size());
    end_ = std::copy(values.begin(), values.end(), end_);
  }

  // Appends the elements of `other` and leaves it empty.
  void take_all(MappedVector& other) {
    empty() && !other.empty() ? swap(other) : append(other);
    other.reset();
  }

  void truncate(std::size_t size) { end_ = begin() + size; }
  void clear() { end_ = begin(); }

  template <class Predicate>
  void erase_if(Predicate predicate) {
    end_ = std::remove_if(begin(), end_, predicate);
  }

  // Empties the vector and, if one unusual collection made it large, gives the memory back.
  void reset() {
    if (storage_.size() > retained_bytes && storage_.resize(retained_bytes)) adopt_storage(0);
    clear();
  }

  void swap(MappedVector& other) noexcept {
    storage_.swap(other.storage_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
  }

 private:
  static constexpr std::size_t initial_bytes = std::size_t{16} << 10;
  static constexpr std::size_t retained_bytes = std::size_t{1} << 20;

  __attribute__((noinline)) void grow(std::size_t extra) {
    const std::size_t count = size();
    const std::size_t needed = std::max(initial_bytes, (count + count / 8 + extra) * sizeof(T));
    spare_memory::grow(storage_, needed, std::max(needed, 2 * storage_.size()));
    if (storage_.size() >= 4 * huge_page_size) prefer_huge_pages(storage_.address(), storage_.size());
    adopt_storage(count);
  }

  void adopt_storage(std::size_t count) {
    end_ = begin() + count;
    limit_ = begin() + storage_.size() / sizeof(T);
  }

  Mapping storage_;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

}  // namespace tenure::os
