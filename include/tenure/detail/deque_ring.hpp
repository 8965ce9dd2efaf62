// Where a Deque's elements are, and the iterator over them.
//
// Each element has a *position*, which it keeps for life. Positions count up towards the back, and wrap
// around. Each run of block_length() of them is one block, and the blocks lie in a ring that is indexed by
// position. Both sizes are powers of two, so a wrap changes nothing.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>

#include <tenure/array.hpp>
#include <tenure/detail/vector_store.hpp>
#include <tenure/field.hpp>

namespace tenure::detail {

template <class T>
using DequeRing = Array<Field<VectorStore<T>>>;

template <class T>
constexpr std::size_t block_length() {
  constexpr std::size_t usual_bytes = 512;
  constexpr std::size_t fewest = 4;
  return std::max(fewest, std::bit_floor(usual_bytes / sizeof(T)));
}

template <class T>
Field<VectorStore<T>>& block_at(DequeRing<T>& ring, std::size_t position) {
  return ring[position / block_length<T>() & (ring.size() - 1)];
}

// `Element` is T or const T.
template <class Element>
class DequeIterator {
  using T = std::remove_const_t<Element>;

 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = Element*;
  using reference = Element&;

  DequeIterator() = default;
  DequeIterator(DequeRing<T>* ring, std::size_t position) : ring_(ring), position_(position) {
    find_element();
  }

  template <class Other>
    requires(std::is_const_v<Element> && std::is_same_v<Other, T>)
  DequeIterator(const DequeIterator<Other>& other)
      : ring_(other.ring_), position_(other.position_), element_(other.element_) {}

  Element& operator*() const { return *element_; }
  Element* operator->() const { return element_; }
  Element& operator[](std::ptrdiff_t distance) const { return *(*this + distance); }

  DequeIterator& operator++() {
    ++element_;
    if (++position_ % block_length<T>() == 0) find_element();
    return *this;
  }

  DequeIterator& operator--() {
    if (position_-- % block_length<T>() == 0) {
      find_element();
    } else {
      --element_;
    }
    return *this;
  }

  DequeIterator operator++(int) {
    const DequeIterator before = *this;
    ++*this;
    return before;
  }

  DequeIterator operator--(int) {
    const DequeIterator before = *this;
    --*this;
    return before;
  }

  DequeIterator& operator+=(std::ptrdiff_t distance) {
    position_ += static_cast<std::size_t>(distance);
    find_element();
    return *this;
  }
  DequeIterator& operator-=(std::ptrdiff_t distance) { return *this += -distance; }

  friend DequeIterator operator+(DequeIterator iterator, std::ptrdiff_t distance) {
    return iterator += distance;
  }
  friend DequeIterator operator+(std::ptrdiff_t distance, DequeIterator iterator) {
    return iterator += distance;
  }
  friend DequeIterator operator-(DequeIterator iterator, std::ptrdiff_t distance) {
    return iterator -= distance;
  }

  friend std::ptrdiff_t operator-(const DequeIterator& left, const DequeIterator& right) {
    return static_cast<std::ptrdiff_t>(left.position_ - right.position_);
  }
  friend bool operator==(const DequeIterator& left, const DequeIterator& right) {
    return left.position_ == right.position_;
  }
  friend std::strong_ordering operator<=>(const DequeIterator& left, const DequeIterator& right) {
    return left - right <=> 0;
  }

 private:
  friend DequeIterator<const T>;

  // At the end there may be no block.
  void find_element() {
    element_ = nullptr;
    if (ring_ == nullptr) return;
    if (const auto& block = block_at(*ring_, position_))
      element_ = block->data() + position_ % block_length<T>();
  }

  DequeRing<T>* ring_ = nullptr;
  std::size_t position_ = 0;
  Element* element_ = nullptr;
};

}  // namespace tenure::detail
