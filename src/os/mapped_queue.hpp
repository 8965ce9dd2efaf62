#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "os/mapped_vector.hpp"

namespace tenure::os {

// First in, first out, and like MappedVector without malloc.
template <class T>
class MappedQueue {
 public:
  [[nodiscard]] std::size_t size() const { return items_.size() - front_; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] std::span<T> items() const { return {items_.begin() + front_, size()}; }
  [[nodiscard]] T& front() const { return items_[front_]; }

  void push(const T& item) { items_.push_back(item); }
  void take_all(MappedVector<T>& items) { items_.take_all(items); }

  T pop() {
    const T item = front();
    drop(1);
    return item;
  }

  void drop(std::size_t count) {
    front_ += count;
    if (front_ <= size()) return;
    std::ranges::copy(items(), items_.begin());
    empty() ? items_.reset() : items_.truncate(size());
    front_ = 0;
  }

 private:
  MappedVector<T> items_;
  std::size_t front_ = 0;
};

}  // namespace tenure::os
