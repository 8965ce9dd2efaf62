#pragma once

#include <concepts>
#include <utility>

#include <tenure/algorithm.hpp>
#include <tenure/detail/deque_storage.hpp>
#include <tenure/detail/growable_sequence.hpp>

namespace tenure {

// A std::deque whose elements are traced. It lives inside the heap, and takes its elements as a Vector does.
//
// Adding or removing at either end leaves the other elements where they are. Iterators borrow, as raw
// pointers do, and are invalidated as std::deque's are.
template <class T>
class Deque : public detail::GrowableSequence<T, detail::DequeStorage<T>> {
  static_assert(!detail::is_root<T>, "A Root cannot be inside the heap. Write Deque<Field<T>>.");

 public:
  using detail::GrowableSequence<T, detail::DequeStorage<T>>::GrowableSequence;

  Deque() = default;
  explicit Deque(const Deque&) = default;
  template <std::same_as<Deque> Copied>
  Deque(const Copied&) = delete;  // It cannot leave the heap. Write a reference: `auto& x = node->items;`.
  Deque(Deque&&) noexcept = default;
  ~Deque() = default;

  Deque& operator=(const Deque&) = default;
  Deque& operator=(Deque&&) noexcept = default;
  Deque& operator=(detail::ElementList<T> elements) {
    this->assign(elements);
    return *this;
  }

  template <class... Args>
  T& emplace_front(Args&&... args) {
    return this->storage().emplace_front(std::forward<Args>(args)...);
  }

  template <class Value = T>
  void push_front(Value&& value) {
    emplace_front(std::forward<Value>(value));
  }

  template <std::ranges::input_range Range = detail::ElementList<T>>
  void prepend_range(Range&& elements) {
    this->insert_range(this->begin(), elements);
  }

  void pop_front() noexcept { this->storage().pop_front(); }

  friend void swap(Deque& left, Deque& right) noexcept { left.swap(right); }
};

}  // namespace tenure
