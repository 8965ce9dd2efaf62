// std::stable_sort, stable_partition and inplace_merge, and their forms in std::ranges, move elements into
// memory from `new`, where no Field may be. In libstdc++, the one standard library that Tenure supports, all
// get that memory from one class template. For elements that hold Fields, this puts it in the heap.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include <tenure/detail/vector_store.hpp>

// NOLINTBEGIN(readability-identifier-naming): the names are libstdc++'s
template <class Iterator, tenure::detail::HoldsFields T>
class std::_Temporary_buffer<Iterator, T> {
 public:
  using value_type = T;
  using pointer = T*;
  using iterator = T*;
  using size_type = std::ptrdiff_t;

  // Its elements are all moved from. T need have no default constructor, so `*seed` passes through them.
  _Temporary_buffer(Iterator seed, size_type size) : requested_size_(size) {
    if (size <= 0) return;
    try {
      elements_ = tenure::detail::Scratch<T>(static_cast<std::size_t>(size));
    } catch (const std::bad_alloc&) {
      return;  // the algorithms then work in place
    }
    if constexpr (tenure::detail::is_field<T>) {
      elements_->repeat_in_bulk(static_cast<std::size_t>(size));
    } else {
      T* carrier = std::addressof(*seed);
      for (size_type built = 0; built < size; ++built)
        carrier = std::addressof(elements_->emplace_back(std::move(*carrier)));
      *seed = std::move(*carrier);
    }
  }

  [[nodiscard]] T* begin() const { return elements_ ? elements_->begin() : nullptr; }
  [[nodiscard]] T* end() const { return begin() + size(); }
  [[nodiscard]] size_type size() const { return elements_ ? requested_size_ : 0; }
  [[nodiscard]] size_type requested_size() const { return requested_size_; }
  [[nodiscard]] size_type _M_requested_size() const { return requested_size_; }  // its name in later versions

 private:
  tenure::detail::Scratch<T> elements_;
  size_type requested_size_;
};
// NOLINTEND(readability-identifier-naming)
