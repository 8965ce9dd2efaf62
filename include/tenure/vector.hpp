#pragma once

#include <concepts>
#include <cstddef>

#include <tenure/algorithm.hpp>
#include <tenure/detail/growable_sequence.hpp>
#include <tenure/detail/vector_storage.hpp>

namespace tenure {

// A std::vector whose elements are traced. Like a Field, it lives inside the heap: as an object of its own,
// make<Vector<Field<Node>>>(), or as a member listed in TENURE_FIELDS, where T may still be incomplete.
//
// T is plain data, a Field, a class with Fields, or a class with a destructor. Elements are constructed in
// place, so wherever one is expected a Field is given as a Root, a raw pointer or another Field. Arguments
// may refer to the Vector's own elements, but an element's constructor or destructor must not change the
// Vector. If adding elements throws, the contents stay as they were.
//
// Iterators are raw pointers, and are invalidated as std::vector's are.
template <class T>
class Vector : public detail::GrowableSequence<T, detail::VectorStorage<T>> {
  static_assert(!detail::is_root<T>, "A Root cannot be inside the heap. Write Vector<Field<T>>.");

 public:
  using detail::GrowableSequence<T, detail::VectorStorage<T>>::GrowableSequence;

  Vector() = default;
  explicit Vector(const Vector&) = default;
  template <std::same_as<Vector> Copied>
  Vector(const Copied&) = delete;  // It cannot leave the heap. Write a reference: `auto& x = node->items;`.
  Vector(Vector&&) noexcept = default;
  ~Vector() = default;

  Vector& operator=(const Vector&) = default;
  Vector& operator=(Vector&&) noexcept = default;
  Vector& operator=(detail::ElementList<T> elements) {
    this->assign(elements);
    return *this;
  }

  [[nodiscard]] T* data() { return this->begin(); }
  [[nodiscard]] const T* data() const { return this->begin(); }

  [[nodiscard]] std::size_t capacity() const { return this->storage().capacity(); }
  void reserve(std::size_t count) { this->storage().reserve(count); }

  friend void swap(Vector& left, Vector& right) noexcept { left.swap(right); }
};

}  // namespace tenure
