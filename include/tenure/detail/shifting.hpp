// Moving elements along a sequence, to open a gap or to close one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include <tenure/detail/sequence.hpp>
#include <tenure/detail/vector_store.hpp>

namespace tenure::detail {

// Moves a range by `distance` places, up or down. What it leaves behind is to be overwritten or removed.
template <class Iterator>
void shift(const Iterator& first, const Iterator& last, std::ptrdiff_t distance) {
  if constexpr (std::is_pointer_v<Iterator> && Bitwise<std::iter_value_t<Iterator>>) {
    copy_bits(first + distance, first, static_cast<std::size_t>(last - first));
  } else if (distance < 0) {
    std::move(first, last, first + distance);
  } else {
    std::move_backward(first, last, last + distance);
  }
}

// As std::rotate, for the few elements from `middle` on. It may throw OutOfMemory, before anything moves.
template <class Iterator>
void bring_forward(const Iterator& first, const Iterator& middle, const Iterator& last) {
  using T = std::iter_value_t<Iterator>;
  if (first == middle || middle == last) return;
  if constexpr (is_field<T> || !HoldsFields<T>) {
    if (last - middle == 1) {
      typename OutsideHeap<T>::type waiting(std::move(*middle));
      shift(first, middle, 1);
      *first = std::move(waiting);
      return;
    }
  }
  if constexpr (HoldsFields<T>) {  // not on the stack: a class with a destructor moves by copying its Fields
    const Scratch<T> waiting(static_cast<std::size_t>(last - middle));
    waiting->append_moved(middle, last);
    shift(first, middle, last - middle);
    std::move(waiting->begin(), waiting->end(), first);
  } else {
    std::rotate(first, middle, last);
  }
}

}  // namespace tenure::detail
