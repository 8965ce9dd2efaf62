#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <tenure/algorithm.hpp>
#include <tenure/detail/allocation.hpp>
#include <tenure/detail/container.hpp>
#include <tenure/detail/sequence.hpp>
#include <tenure/field.hpp>
#include <tenure/root.hpp>

namespace tenure {

template <class T>
class Array;

template <class T>
TENURE_INLINE Root<Array<T>> make_array(std::size_t length);

template <class T, std::ranges::sized_range Range = detail::ElementList<T>>
Root<Array<T>> make_array(Range&& elements);

// A managed array of fixed length, made by make_array. T is plain data, a Field, a class with Fields, or a
// class with a destructor. Its iterators are raw pointers.
template <class T>
class Array : public detail::Indexable<Array<T>, T, T*, const T*> {
 public:
  Array() = delete;              // Write make_array<T>(length), and Field<Array<T>> for a member.
  Array(const Array&) = delete;  // Write a reference or a Root, or make_array<T>(array) for a copy.
  Array& operator=(const Array&) = delete;

  // Lets make<Array<T>>(...) stand for make_array<T>(...).
  template <class Source>
  static Root<Array> tenure_make(Source&& length_or_range) {
    return make_array<T>(std::forward<Source>(length_or_range));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t max_size() const { return size_; }

  [[nodiscard]] T* data() { return Layout::elements(this); }
  [[nodiscard]] const T* data() const { return Layout::elements(this); }

  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }

  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

  // Copies `count` elements. As with System.arraycopy, the two ranges may overlap. Both forms throw
  // std::out_of_range.
  void copy_from(const Array& source, std::size_t source_index, std::size_t index, std::size_t count) {
    const T* const from = const_cast<Array&>(source).checked_range(source_index, count);
    T* const to = checked_range(index, count);
    if constexpr (detail::is_field<T>) {
      detail::barrier::copy_range(to, from, count * sizeof(T));
    } else if (&source == this && index > source_index) {
      std::copy_backward(from, from + count, to + count);
    } else if (from != to) {
      std::copy(from, from + count, to);
    }
  }

  // Copies a whole range, such as a std::vector of Roots, to the elements from `index` on.
  template <std::ranges::sized_range Range = detail::ElementList<T>>
  void copy_from(Range&& source, std::size_t index = 0) {
    std::ranges::copy(source, checked_range(index, std::ranges::size(source)));
  }

  template <class Value>
  void fill(const Value& value) {
    std::fill(begin(), end(), value);
  }

 private:
  friend Root<Array> make_array<T>(std::size_t length);

  using Layout = detail::Sequence<Array, T>;
  friend Layout;

  static constexpr bool has_constructors = std::is_class_v<T> && !detail::is_field<T>;
  struct Built {
    std::size_t count;
  };
  struct Uncounted {};

  // A collection cannot trace an unfinished object, and has to read all of it. So a long array counts as
  // finished from the start, and takes in its elements one by one.
  void build_in_steps() {
    const Root<Array> on_stack(this);  // which is where a collection looks for it
    try {
      for (std::size_t index = 0; index < size_; ++index) {
        std::construct_at(data() + index);
        __atomic_store_n(&built_.count, index + 1, __ATOMIC_RELEASE);
      }
    } catch (...) {
      while (built_.count > 0) {
        detail::store_relaxed(built_.count, built_.count - 1);
        std::destroy_at(data() + built_.count);
      }
      throw;
    }
  }

  T* checked_range(std::size_t index, std::size_t count) {
    if (index > size_ || count > size_ - index) throw std::out_of_range("tenure::Array: index out of range");
    return data() + index;
  }

  std::size_t size_;  // written by the allocator
  [[no_unique_address]] std::conditional_t<has_constructors, Built, Uncounted> built_;
};

// `length` value-initialised elements. Throws OutOfMemory.
template <class T>
TENURE_INLINE Root<Array<T>> make_array(std::size_t length) {
  static_assert(!detail::is_root<T>, "A Root cannot be inside the heap. Write Array<Field<T>>.");
  Array<T>* const storage = Array<T>::Layout::allocate(length);
  Root<Array<T>> array(storage, detail::Novelty::about_to_be_built);
  detail::Construction construction(storage);
  if constexpr (Array<T>::has_constructors) {
    constexpr bool needs_finishing = detail::HoldsFields<T> || !std::is_trivially_destructible_v<T>;
    if (needs_finishing && length * sizeof(T) > detail::max_inline_size) {
      construction.finish();
      array->build_in_steps();
      return array;
    }
    array->built_.count = length;
  }
  // New storage is zeroed, which is already the right value for these.
  constexpr bool starts_as_zero = std::is_arithmetic_v<T> || std::is_enum_v<T> || detail::is_field<T>;
  if constexpr (!starts_as_zero) std::uninitialized_value_construct_n(array->data(), length);
  construction.finish();
  return array;
}

// A copy of a range: make_array<Field<Node>>(roots), make_array<int>({1, 2, 3}).
template <class T, std::ranges::sized_range Range>
Root<Array<T>> make_array(Range&& elements) {
  Root<Array<T>> array = make_array<T>(std::ranges::size(elements));
  array->copy_from(elements);
  return array;
}

}  // namespace tenure
