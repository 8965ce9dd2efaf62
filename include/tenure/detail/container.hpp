// The members of a standard container that follow from begin(), end(), size() and [].
#pragma once

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <type_traits>

namespace tenure::detail {

// A Vector, Deque, HashMap or HashSet.
template <class Container>
concept Growable = requires { requires Container::tenure_is_growable; };

template <class Self, class T, class Iterator, class ConstIterator>
class Indexable;

// T may be incomplete, and is const if the elements cannot be changed.
template <class Self, class T, class Iterator, class ConstIterator>
class Iterable {
 public:
  using value_type = std::remove_const_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using reference = T&;
  using const_reference = const T&;
  using pointer = T*;
  using const_pointer = const T*;
  using iterator = Iterator;
  using const_iterator = ConstIterator;

  [[nodiscard]] bool empty() const { return self().size() == 0; }
  [[nodiscard]] ConstIterator cbegin() const { return self().begin(); }
  [[nodiscard]] ConstIterator cend() const { return self().end(); }

 private:
  friend Self;
  friend Indexable<Self, T, Iterator, ConstIterator>;
  Iterable() = default;

  [[nodiscard]] Self& self() { return static_cast<Self&>(*this); }
  [[nodiscard]] const Self& self() const { return static_cast<const Self&>(*this); }
};

// By <=>, or else by <, as the standard containers compare their elements.
struct CompareElements {
  template <std::three_way_comparable T>
  std::compare_three_way_result_t<T> operator()(const T& left, const T& right) const {
    return left <=> right;
  }

  template <class T>
    requires(!std::three_way_comparable<T> && requires(const T& element) { element < element; })
  std::weak_ordering operator()(const T& left, const T& right) const {
    if (left < right) return std::weak_ordering::less;
    return right < left ? std::weak_ordering::greater : std::weak_ordering::equivalent;
  }
};

template <class Self, class T, class Iterator, class ConstIterator>
class Indexable : public Iterable<Self, T, Iterator, ConstIterator> {
 public:
  using reverse_iterator = std::reverse_iterator<Iterator>;
  using const_reverse_iterator = std::reverse_iterator<ConstIterator>;

  [[nodiscard]] reverse_iterator rbegin() { return reverse_iterator(this->self().end()); }
  [[nodiscard]] reverse_iterator rend() { return reverse_iterator(this->self().begin()); }
  [[nodiscard]] const_reverse_iterator rbegin() const { return const_reverse_iterator(this->cend()); }
  [[nodiscard]] const_reverse_iterator rend() const { return const_reverse_iterator(this->cbegin()); }
  [[nodiscard]] const_reverse_iterator crbegin() const { return rbegin(); }
  [[nodiscard]] const_reverse_iterator crend() const { return rend(); }

  T& at(std::size_t index) { return this->self()[checked(index)]; }
  [[nodiscard]] const T& at(std::size_t index) const { return this->self()[checked(index)]; }

  [[nodiscard]] T& front() { return this->self()[0]; }
  [[nodiscard]] T& back() { return this->self()[this->self().size() - 1]; }
  [[nodiscard]] const T& front() const { return this->self()[0]; }
  [[nodiscard]] const T& back() const { return this->self()[this->self().size() - 1]; }

  friend bool operator==(const Indexable& left, const Indexable& right) {
    return std::equal(left.cbegin(), left.cend(), right.cbegin(), right.cend());
  }

  template <class Element = T>
  friend std::invoke_result_t<CompareElements, const Element&, const Element&> operator<=>(
      const Indexable& left, const Indexable& right) {
    return std::lexicographical_compare_three_way(left.cbegin(), left.cend(), right.cbegin(), right.cend(),
                                                  CompareElements());
  }

 private:
  friend Self;
  Indexable() = default;

  [[nodiscard]] std::size_t checked(std::size_t index) const {
    if (index >= this->self().size()) throw std::out_of_range("tenure: index out of range");
    return index;
  }
};

// Clang 14 cannot compile libstdc++'s std::ranges::subrange.
template <class Iterator>
struct IteratorRange {
  Iterator first, last;

  [[nodiscard]] Iterator begin() const { return first; }
  [[nodiscard]] Iterator end() const { return last; }
};

}  // namespace tenure::detail
